"""Each role says in Redis that it is at work, so that one that is paused, stuck or gone can be named."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress

from redis.asyncio import Redis

from talentloop.infra.process import metrics
from talentloop.infra.process.loops import every
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import Settings

ROLES = ("api", "streams", "search", "retrain")
BEAT_SECONDS = 3
SILENT_SECONDS = 30
"""A role none of whose processes has beaten for this long is paused or gone."""
REMEMBERED_SECONDS = 7 * 86_400
"""After this, a role that was retired is no longer missed."""


@asynccontextmanager
async def heartbeat(settings: Settings, role: str) -> AsyncIterator[None]:
    """Beats from the caller's event loop for the length of the block, so a stuck loop falls silent too."""
    async with redis.connect(settings, timeout=BEAT_SECONDS) as client:

        async def beat() -> None:
            with redis.reaching():
                await client.set(_key(settings, role), 1, ex=REMEMBERED_SECONDS)
            for name, seconds in (await silences(client, settings)).items():
                metrics.ROLE_SILENT_SECONDS.labels(name).set(
                    REMEMBERED_SECONDS if seconds is None else seconds
                )

        beating = asyncio.create_task(every(BEAT_SECONDS, beat))
        try:
            yield
        finally:
            beating.cancel()
            with suppress(asyncio.CancelledError):
                await beating


async def silences(
    client: Redis, settings: Settings, expected: Collection[str] = ("streams",)
) -> dict[str, float | None]:
    """Seconds since each role last beat, or None for an expected one that never has."""
    with redis.reaching():
        reads = client.pipeline(transaction=False)
        for role in ROLES:
            # What is left of a key's life tells its age by Redis's clock, so no other clock matters.
            reads.pttl(_key(settings, role))
        left = dict(zip(ROLES, await reads.execute(), strict=True))
    return {
        role: REMEMBERED_SECONDS - ms / 1000 if ms >= 0 else None
        for role, ms in left.items()
        if ms >= 0 or role in expected
    }


def complaint(role: str, silence: float | None) -> str | None:
    """What is wrong with a role, if anything is."""
    if silence is not None and silence < SILENT_SECONDS:
        return None
    since = "no heartbeat" if silence is None else f"no heartbeat for {silence:,.0f} s"
    return (
        f"The `{role}` role has sent {since}, so it is paused or gone. Resume or start it, and see its log."
    )


def _key(settings: Settings, role: str) -> str:
    return f"{settings.namespace}:heartbeat:1:{role}"
