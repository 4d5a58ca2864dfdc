"""One trainer at a time for a tenant, across machines."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from uuid import uuid4

from talentloop.infra.process.loops import every
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import Unavailable

LEASE_SECONDS = 30
"""How long a killed trainer keeps the next one waiting."""

# The lease ends at a time in the value. A key with a time to live is the first that `volatile-ttl` evicts.
_LEASE = """
local now, token, step = tonumber(redis.call('TIME')[1]), ARGV[1], ARGV[2]
local holder, ends = unpack(redis.call('HMGET', KEYS[1], 'holder', 'ends'))
if holder ~= token and not (step == 'take' and (not holder or tonumber(ends) < now)) then return 0 end
if step == 'release' then redis.call('DEL', KEYS[1])
else redis.call('HSET', KEYS[1], 'holder', token, 'ends', now + ARGV[3]) end
return 1
"""


def lock_key(settings: Settings) -> str:
    return f"{settings.namespace}:trainer:2:{settings.tenant}"


@asynccontextmanager
async def sole_trainer(
    settings: Settings, waiting: Callable[[], object]
) -> AsyncIterator[Callable[[], Awaitable[None]]]:
    """Waits for its turn. Gives a function that raises if the turn was lost: call it before publishing."""
    token = uuid4().hex
    async with redis.connect(settings, timeout=10) as client:
        script = client.register_script(_LEASE)

        async def lease(step: str) -> bool:
            with redis.reaching():
                return bool(await script([lock_key(settings)], [token, step, LEASE_SECONDS]))

        async def confirm() -> None:
            if not await lease("renew"):
                raise Unavailable(
                    "This trainer lost its lock in Redis, so it registered nothing. Train again."
                )

        if not await lease("take"):
            waiting()
            while not await lease("take"):
                await asyncio.sleep(0.5)
        renewing = asyncio.create_task(every(LEASE_SECONDS / 10, confirm))
        try:
            yield confirm
        finally:
            renewing.cancel()
            with suppress(Unavailable):
                await lease("release")
