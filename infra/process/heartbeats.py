"""Each role says in Redis that it is at work, so that one that is paused, stuck or gone can be named."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress

from pydantic import BaseModel, Field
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


class Pulse(BaseModel):
    silent_seconds: float | None = Field(description="Since the role's last heartbeat; null if it sent none.")
    problem: str | None = Field(description="Null while any of the role's processes is at work.")


@asynccontextmanager
async def heartbeat(settings: Settings, role: str) -> AsyncIterator[None]:
    """Beats from the caller's event loop for the length of the block, so a stuck loop falls silent too."""
    async with redis.connect(settings, timeout=BEAT_SECONDS) as client:

        async def beat() -> None:
            with redis.reaching():
                await client.set(_key(settings, role), 1, ex=REMEMBERED_SECONDS)
            for name, pulse in (await pulses(client, settings)).items():
                silence = REMEMBERED_SECONDS if pulse.silent_seconds is None else pulse.silent_seconds
                metrics.ROLE_SILENT_SECONDS.labels(name).set(silence)

        beating = asyncio.create_task(every(BEAT_SECONDS, beat))
        try:
            yield
        finally:
            beating.cancel()
            with suppress(asyncio.CancelledError):
                await beating


async def pulses(
    client: Redis, settings: Settings, expected: Collection[str] = ("streams",)
) -> dict[str, Pulse]:
    """Of the roles that are expected, and of any other that has run."""
    with redis.reaching():
        reads = client.pipeline(transaction=False)
        for role in ROLES:
            # What is left of a key's life tells its age by Redis's clock, so no other clock matters.
            reads.pttl(_key(settings, role))
        left = dict(zip(ROLES, await reads.execute(), strict=True))
    return {
        role: _pulse(role, round(REMEMBERED_SECONDS - ms / 1000, 3) if ms >= 0 else None)
        for role, ms in left.items()
        if ms >= 0 or role in expected
    }


def _pulse(role: str, silence: float | None) -> Pulse:
    if silence is not None and silence < SILENT_SECONDS:
        return Pulse(silent_seconds=silence, problem=None)
    since = "" if silence is None else f" for {silence:,.0f} s"
    problem = (
        f"The `{role}` role has sent no heartbeat{since}, so it is paused or gone. Start it, or see its log."
    )
    return Pulse(silent_seconds=silence, problem=problem)


def _key(settings: Settings, role: str) -> str:
    return f"{settings.namespace}:heartbeat:1:{role}"
