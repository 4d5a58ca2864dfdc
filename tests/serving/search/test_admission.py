import asyncio

from talentloop.schemas.errors import Overloaded
from talentloop.serving.search.admission import Admission


async def served(admission, tenants):
    order = []

    async def search(tenant):
        async with admission.turn(tenant):
            order.append(tenant)
            await asyncio.sleep(0)

    outcomes = await asyncio.gather(*map(search, tenants), return_exceptions=True)
    refused = [tenant for tenant, one in zip(tenants, outcomes, strict=True) if isinstance(one, Overloaded)]
    return "".join(order), "".join(refused)


async def test_a_tenant_does_not_wait_behind_anothers_flood():
    assert await served(Admission(1, 100), "aaaaaabcb") == ("aabcabaaa", "")


async def test_a_full_line_refuses_the_tenant_that_fills_it():
    assert await served(Admission(1, 3), "aaaaaabc") == ("aabc", "aaaa")


async def test_a_search_that_gives_up_frees_its_place():
    admission = Admission(1, 1)

    async def wait():
        async with admission.turn("a"):
            pass

    for granted_first in (False, True):
        async with admission.turn("a"):
            waiting = asyncio.create_task(wait())
            await asyncio.sleep(0)
            if not granted_first:
                waiting.cancel()
                await asyncio.wait([waiting])
        waiting.cancel()
        await asyncio.wait([waiting])
        assert await served(admission, "ab") == ("ab", "")
