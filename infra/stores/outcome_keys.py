"""Where Redis holds the outcomes. People and jobs stand under their qualified ids."""

from hashlib import blake2b
from typing import Any, NamedTuple

from talentloop.infra.opensearch.client import chunks
from talentloop.infra.redis.client import reaching
from talentloop.infra.settings import Settings
from talentloop.infra.stores.ids import qualified

REBUILDING = "rebuilding"


class Keys(NamedTuple):
    built: str
    """Present once the rest is whole. It starts with the last miss that it covers, or is REBUILDING."""
    latest: str
    """A hash from a person to their latest actions on each job. All below follows from it."""
    entries: str
    """A hash from a person to a context and flags for each job, in hexadecimal."""
    hires: str
    """Before a tenant's name: the entries of those who were hired."""
    finalists: str
    """The same, for finalists."""
    job: str
    """Before a job's id: a hash from a person to their verdict."""
    titles: str
    """A hash from a qualified context to its title."""
    versions: str
    """Counts the changes to what readers cache."""
    waiting: str
    """Searches that feedback has named before their own record came."""

    @classmethod
    def of(cls, settings: Settings) -> "Keys":
        # One hash tag, so that a script may touch them all in a cluster too.
        return cls(
            *(f"{settings.namespace}:outcomes:2:{{{settings.namespace}}}:{name}:" for name in cls._fields)
        )


def context(job: str | None, search: str | None = None) -> str:
    """Names a job, or a search that had none, in 16 hexadecimal digits."""
    return blake2b((f"j{job}" if job else f"s{search}").encode(), digest_size=8).hexdigest()


async def erase_tenant(redis: Any, settings: Settings) -> None:
    keys, tenant = Keys.of(settings), settings.tenant
    theirs = qualified(tenant, "*")
    with reaching():
        for key in (keys.latest, keys.entries, keys.titles):
            for some in chunks([field async for field, _ in redis.hscan_iter(key, theirs, 5000)], 5000):
                await redis.hdel(key, *some)
        for some in chunks([search async for search in redis.sscan_iter(keys.waiting, theirs, 5000)], 5000):
            await redis.srem(keys.waiting, *some)
        jobs = [key async for key in redis.scan_iter(keys.job + theirs, 5000)]
        for some in chunks([*jobs, keys.hires + tenant, keys.finalists + tenant], 5000):
            await redis.unlink(*some)
        for counter in ("titles", f"hires:{tenant}", f"finalists:{tenant}"):
            await redis.hincrby(keys.versions, counter)
        await redis.hdel(keys.versions, f"people:{tenant}")
