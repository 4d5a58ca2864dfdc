import asyncio
from contextlib import suppress

from talentloop.infra.process.loops import every


async def test_periodic_work_ends_although_a_library_swallowed_its_cancellation():
    async def work():
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(1)

    task = asyncio.create_task(every(0, work))
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task], timeout=5)
    assert task.cancelled()
