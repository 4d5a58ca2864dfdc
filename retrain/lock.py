"""One trainer at a time in a namespace, across machines."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from redis.exceptions import LockError, RedisError

from talentloop.infra.redis import client as redis
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import Unavailable

LEASE_SECONDS = 30
"""How long a killed trainer keeps the next one waiting."""


@asynccontextmanager
async def sole_trainer(
    settings: Settings, waiting: Callable[[], object]
) -> AsyncIterator[Callable[[], Awaitable[None]]]:
    """Waits for its turn. Gives a function that raises if the turn was lost: call it before publishing."""
    async with redis.connect(settings, timeout=10) as client:
        lock = client.lock(f"{settings.namespace}:trainer", LEASE_SECONDS, sleep=0.5, thread_local=False)
        with redis.reaching():
            if not await lock.acquire(blocking=False):
                waiting()
                await lock.acquire()

        async def confirm() -> None:
            with redis.reaching():
                try:
                    await lock.reacquire()
                except LockError:
                    raise Unavailable(
                        "This trainer lost its lock in Redis, so it registered nothing. Train again."
                    ) from None

        async def renew() -> None:
            while True:
                await asyncio.sleep(LEASE_SECONDS / 10)
                with suppress(Unavailable):
                    await confirm()

        renewing = asyncio.create_task(renew())
        try:
            yield confirm
        finally:
            renewing.cancel()
            with suppress(RedisError, OSError):
                await lock.release()
