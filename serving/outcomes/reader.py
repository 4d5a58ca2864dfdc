"""Reads outcomes from Redis, and a job's decisions from the feedback store where Redis cannot be trusted."""

import asyncio
import time
from binascii import unhexlify
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from redis.asyncio import Redis

from talentloop.infra.redis.client import RedisAway, reaching
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.infra.stores.ids import qualified, split
from talentloop.infra.stores.outcome_keys import Keys, context
from talentloop.infra.stores.state.outcome import CONTACTED, FINALIST, HIRED, REJECTED, REPLIED, outcome
from talentloop.schemas.errors import Unavailable
from talentloop.schemas.scope import Scope
from talentloop.serving.outcomes.titles import Titles
from talentloop.serving.search.rank.outcomes import Column, History, Marks, Verdicts
from talentloop.serving.text.encoder import Vectors

MOST_HIRES = 20
MOST_FINALISTS = 10_000
SIMILAR = 0.5
"""The weight from which a job counts as similar, for its finalists."""
CACHED_PEOPLE = 500_000
ENTRY = np.dtype([("context", "<u8"), ("flags", "u1")])


class _Listed(NamedTuple):
    """A tenant's hires or finalists."""

    version: object
    read_at: float
    people: list[str]
    owners: NDArray[np.intp]
    entries: NDArray[Any]


class Outcomes:
    """One for a process. All but `for_job` raise `Unavailable` while Redis is away, or wiped and not rebuilt.

    A title's vector comes from the shipped encoder, whichever one retrieves.
    """

    def __init__(self, redis: Redis, settings: Settings) -> None:
        self._redis: Any = redis
        self._keys = Keys.of(settings)
        self._titles = Titles(redis, self._keys.titles)
        self._lists: LRUCache[str, _Listed] = LRUCache(
            CACHED_PEOPLE, lambda listed: min(len(listed.people) + 20, CACHED_PEOPLE)
        )
        self._with_feedback: set[str] = set()

    async def for_job(self, stores: Stores, job_id: str) -> Verdicts:
        (built, found), miss = await asyncio.gather(self._held(stores, job_id), stores.markers.last_miss())
        # Redis is complete only if it was rebuilt after the last write that it missed.
        if not built.startswith(f"{miss}:"):
            by_person = defaultdict(list)
            for record in await stores.within(Scope(stores.scope.tenant)).on_job(job_id):
                by_person[record.candidate_id].append(record)
            found = {person: outcome(records).verdict for person, records in by_person.items()}
        verdicts = sorted(((verdict, person) for person, verdict in found.items() if verdict), reverse=True)
        return Verdicts(
            [person for verdict, person in verdicts if verdict != REJECTED],
            [person for verdict, person in verdicts if verdict == REJECTED],
        )

    async def exist(self, tenant: str) -> bool:
        """Whether the tenant has had any. Once it has, this asks Redis no more."""
        with reaching():
            return tenant in self._with_feedback or await self._read(tenant, []) is not None

    async def history(self, tenant: str, title: Vectors, ids: Sequence[str]) -> History | None:
        """Each person's outcomes, and past hires, weighted by how like this title each job's was.

        None for a tenant without any outcome.
        """
        with reaching():
            if (read := await self._read(tenant, ids)) is None:
                return None
            versions, (owners, entries) = read
            hires = await self._listed("hires", tenant, versions)
            contexts = np.concatenate([entries["context"], hires.entries["context"]])
            weights, hire_weights = np.split(
                await self._titles.weights(tenant, contexts, title), [len(entries)]
            )
        contacts, replies = (
            np.bincount(owners, weights * (entries["flags"] & flag > 0), len(ids)).astype(np.float32)
            for flag in (CONTACTED, REPLIED)
        )
        return History(contacts, replies, *_best(hires, hire_weights, MOST_HIRES))

    async def marks(self, tenant: str, ids: Sequence[str], other_than: str | None = None) -> dict[str, Marks]:
        """Of those who were hired for any job, or a finalist for one that is not the job `other_than`."""
        with reaching():
            if (read := await self._read(tenant, ids)) is None:
                return {}
        owners, entries = read[1]
        flags = np.zeros(len(ids), np.uint8)
        counted = np.where(
            _elsewhere(entries, tenant, other_than), entries["flags"], entries["flags"] & HIRED
        )
        np.bitwise_or.at(flags, owners, counted)
        return {
            ids[row]: Marks(bool(flags[row] & FINALIST), bool(flags[row] & HIRED))
            for row in np.flatnonzero(flags & (FINALIST | HIRED)).tolist()
        }

    async def finalists(self, tenant: str, title: Vectors, other_than: str | None = None) -> list[str]:
        """Those who were interviewed and not hired for another job like this title, the most alike first."""
        with reaching():
            if (read := await self._read(tenant, [])) is None:
                return []
            listed = await self._listed("finalists", tenant, read[0])
            weights = await self._titles.weights(tenant, listed.entries["context"], title)
        counted = (weights >= SIMILAR) & _elsewhere(listed.entries, tenant, other_than)
        return _best(listed, weights * counted, MOST_FINALISTS)[0]

    async def _held(self, stores: Stores, job_id: str) -> tuple[str, dict[str, str]]:
        with suppress(RedisAway), reaching():
            reads = self._redis.pipeline(transaction=False).get(self._keys.built)
            built, found = await reads.hgetall(self._keys.job + stores.jobs.qualified(job_id)).execute()
            return (built or b"").decode(), {split(key.decode())[1]: v.decode() for key, v in found.items()}
        return "", {}

    async def _read(
        self, tenant: str, ids: Sequence[str]
    ) -> tuple[dict[str, object], tuple[NDArray[np.intp], NDArray[Any]]] | None:
        """The versions of the tenant's lists, and these people's entries."""
        keys, known = self._keys, tenant in self._with_feedback
        reads = self._redis.pipeline(transaction=False).get(keys.built)
        reads.hmget(
            keys.versions, ["titles", *(f"{name}:{tenant}" for name in ("people", "hires", "finalists"))]
        )
        reads.hmget(keys.entries, [qualified(tenant, one) for one in ids] if known and ids else [""])
        built, (titles, people, hires, finalists), held = await reads.execute()
        if built is None:
            raise Unavailable(
                "Redis holds no outcomes yet. The `streams` role builds them: check that it runs."
            )
        if not people:
            return None
        if not known:
            self._with_feedback.add(tenant)
            return await self._read(tenant, ids)
        if self._titles.version != (built, titles) or self._titles.full:
            self._titles = Titles(self._redis, keys.titles, (built, titles))
        return {"hires": (built, hires), "finalists": (built, finalists)}, _unpack(held[: len(ids)])

    async def _listed(self, name: str, tenant: str, versions: Mapping[str, object]) -> _Listed:
        key = getattr(self._keys, name) + tenant
        listed = self._lists.get(key)
        # A long list may lag a second for each 10,000 people, so that reading it never dominates.
        if not listed or (
            listed.version != versions[name]
            and time.monotonic() > listed.read_at + len(listed.people) // 10_000
        ):
            found = await self._redis.hgetall(key)
            people = sorted(found)
            plain = [split(person.decode())[1] for person in people]
            listed = _Listed(
                versions[name], time.monotonic(), plain, *_unpack([found[one] for one in people])
            )
            self._lists[key] = listed
        return listed


def _elsewhere(entries: NDArray[Any], tenant: str, job_id: str | None) -> NDArray[np.bool_]:
    if not job_id:
        return np.ones(len(entries), bool)
    own = np.frombuffer(unhexlify(context(qualified(tenant, job_id))), ENTRY["context"])
    return np.asarray(entries["context"] != own[0])


def _best(listed: _Listed, weights: Column, most: int) -> tuple[list[str], Column]:
    best = np.zeros(len(listed.people), np.float32)
    np.maximum.at(best, listed.owners, weights)
    top = np.flatnonzero(best)
    top = top[np.argsort(-best[top], kind="stable")[:most]]
    return [listed.people[row] for row in top], best[top]


def _unpack(held: Sequence[bytes | None]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """All entries in one array, and the position in `held` that each came from."""
    counts = np.array([len(packed) if packed else 0 for packed in held], np.intp) // (2 * ENTRY.itemsize)
    entries = np.frombuffer(unhexlify(b"".join(filter(None, held))), ENTRY)
    return np.repeat(np.arange(len(held)), counts), entries
