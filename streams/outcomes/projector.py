"""Keeps the outcomes in Redis true to the feedback store. All ids here are qualified.

Adding feedback is idempotent and free of order. What takes away (an erasure, a merge, expiry) recounts the
person from the store.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from redis.asyncio import Redis

from talentloop.infra.opensearch.client import chunks
from talentloop.infra.redis.client import RedisAway, reaching
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.infra.stores.ids import EVERY_TENANT, qualified, split
from talentloop.infra.stores.jobs import StoredJob
from talentloop.infra.stores.outcome_keys import REBUILDING, Keys, context
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord, resolved
from talentloop.infra.stores.state.outcome import UNCOUNTED
from talentloop.streams.outcomes.writer import OutcomeWriter

log = logging.getLogger(__name__)
TITLE_CHARACTERS = 200
REST_SECONDS = 3
# As a script, so that in a cluster the node that holds the outcomes answers.
_RUN_ID = "return string.match(redis.call('INFO', 'server'), 'run_id:(%w+)')"


class OutcomeProjector:
    """Call each method after the write to the store that it follows from. Workers may race."""

    def __init__(self, stores: Stores, redis: Redis, settings: Settings) -> None:
        self._stores = stores.within(EVERY_TENANT)
        self._redis: Any = redis
        self._keys = Keys.of(settings)
        self._writer = OutcomeWriter(redis, self._keys)
        self._resting_until = 0.0

    async def now_or_later(self, write: Callable[[], Awaitable[None]]) -> None:
        """Run a write or, if Redis is away, leave it to `repair`: no erasure waits for Redis."""
        if time.monotonic() > self._resting_until:
            try:
                return await write()
            except RedisAway:
                log.warning("Redis is away; outcomes will be rebuilt when it returns")
                self._resting_until = time.monotonic() + REST_SECONDS
        return await self._stores.markers.outcomes_missed()

    async def add(self, records: Iterable[FeedbackRecord]) -> None:
        counted = [record for record in records if record.action not in UNCOUNTED]
        people = {record.candidate_id for record in counted}
        departures = await self._stores.profiles.departures(people)
        await self._writer.add(await self._by_person(counted, departures))
        # Whoever erased or merged one of them meanwhile may have recounted before this write.
        if await self._stores.profiles.departures(people) != departures:
            await self.recount(people)

    async def searched(self, search_ids: Collection[str], reused: Collection[str]) -> None:
        """Count the feedback that came before these searches' own records, or that a reused id may move."""
        with reaching():
            waits = await self._redis.smismember(self._keys.waiting, [*search_ids])
        if awaited := [search for search, waiting in zip(search_ids, waits, strict=True) if waiting]:
            await self.add(await self._stores.feedback.find(searches=awaited))
            with reaching():
                await self._redis.srem(self._keys.waiting, *awaited)
        if reused:
            await self.recount(one.candidate_id for one in await self._stores.feedback.find(searches=reused))

    async def name(self, jobs: Mapping[str, StoredJob]) -> None:
        titles = {key: job.title or job.description or "" for key, (job, _) in jobs.items()}
        await self._retitle((key, context(key), title) for key, title in titles.items())

    async def recount(self, ids: Iterable[str], since: datetime | None = None) -> None:
        """Count these people afresh, and everyone whom a merge joins them to, or once did."""
        profiles = self._stores.profiles
        for some in chunks(sorted(set(ids)), 1000):
            pending = await profiles.same_person({*some, *await profiles.merge_targets(some)})
            while pending:
                # Read first: if anything is added from here on, the swap fails and this runs again.
                held = await self._writer.read(pending)
                group = await profiles.with_duplicates(pending)
                found = await self._stores.feedback.find(candidates=group)
                kept = [
                    one for one in found if one.action not in UNCOUNTED and not (since and one.at < since)
                ]
                by_person = await self._by_person(kept, await profiles.departures(group))
                pending = await self._writer.replace(held, by_person)

    async def repair(self) -> None:
        """Rebuild if Redis was wiped, restarted or missed a write. Cheap otherwise."""
        with reaching():
            built = await self._redis.get(self._keys.built)
        if built is None or not built.decode().startswith(await self._state()):
            await self.rebuild()

    async def rebuild(self) -> None:
        """Count everything that is stored. Searches go on reading what Redis has, and agents go on adding."""
        keys, token, started = self._keys, uuid4().hex, datetime.now(UTC)
        state = await self._state()
        with reaching():
            await self._redis.set(keys.built + token, state + token, ex=86_400)
            if not await self._redis.set(keys.built, REBUILDING, xx=True):
                # Nothing is built under these keys yet. Delete those of format 1, which no erasure reaches.
                async for key in self._redis.scan_iter(
                    f"{self._stores.settings.namespace}:outcomes:1:*", 5000
                ):
                    await self._redis.unlink(key)
        async for jobs in self._stores.jobs.pages():
            gone = await self._erased_since(started, jobs)
            await self.name({key: job for key, job in jobs.items() if split(key)[0] not in gone})
        async for page in self._stores.feedback.pages():
            gone = await self._erased_since(started, (record.candidate_id for record in page))
            await self.add(record for record in page if split(record.candidate_id)[0] not in gone)
        await self.recount(await self._stores.profiles.departures())
        with reaching():
            # Fails if Redis was wiped meanwhile.
            await self._redis.rename(keys.built + token, keys.built)
            await self._redis.persist(keys.built)
        log.info("Outcomes rebuilt")

    async def _state(self) -> str:
        # A Redis that restarted or failed over may have lost writes that it confirmed.
        with reaching():
            run = await self._redis.eval(_RUN_ID, 1, self._keys.built)
        return f"{await self._stores.markers.last_miss()}:{run and run.decode()}:"

    async def _erased_since(self, start: datetime, keys: Iterable[str]) -> set[str]:
        erased = await self._stores.markers.erased_tenants({split(key)[0] for key in keys})
        return {tenant for tenant, at in erased.items() if at > start}

    async def _by_person(
        self, records: list[FeedbackRecord], departures: Departures
    ) -> dict[str, list[FeedbackRecord]]:
        """The records under whom they count for, less those that wait for their search to name the job."""
        placed, purposes = await self._stores.feedback.with_jobs(records)
        if unknown := {one.search_id for one in placed if not one.job_id} - purposes.keys():
            with reaching():
                await self._redis.sadd(self._keys.waiting, *unknown)
            # Ask again: a record that came before that mark found nobody waiting.
            placed, purposes = await self._stores.feedback.with_jobs(records)
        # `wanted` reads "title; skill, skill".
        await self._retitle(
            (key, context(None, key), one.wanted.partition(";")[0])
            for key, one in purposes.items()
            if not one.job_id
        )
        by_person = defaultdict(list)
        for record in resolved(
            (one for one in placed if one.job_id or one.search_id in purposes), {}, departures
        ):
            by_person[record.candidate_id].append(record)
        return by_person

    async def _retitle(self, rows: Iterable[tuple[str, str, str]]) -> None:
        """Each row has a job or a search, its context and its title."""
        await self._writer.retitle(
            {qualified(split(key)[0], name): title[:TITLE_CHARACTERS] for key, name, title in rows}
        )
