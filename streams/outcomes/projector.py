"""Keeps the outcomes in Redis true to the feedback store.

Redis holds each person's last word on each subject, and what follows from them. Adding is idempotent and
free of order; what takes away (an erasure, a merge, expiry) recounts the person from the store.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable
from datetime import datetime
from typing import Any
from uuid import uuid4

from redis.asyncio import Redis

from talentloop.infra.opensearch.client import chunks
from talentloop.infra.redis.client import RedisAway, reaching
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord, resolved
from talentloop.schemas.events import Job
from talentloop.serving.search.rank.outcomes import Keys, context
from talentloop.streams.outcomes.writer import OutcomeWriter

log = logging.getLogger(__name__)
MISSED = "outcomes-missed"
"""A note that changes whenever Redis misses a write."""
TITLE_CHARACTERS = 200
REST_SECONDS = 3


class OutcomeProjector:
    """Call each method after the write to the store that it follows from. Workers may race."""

    def __init__(self, stores: Stores, redis: Redis, settings: Settings) -> None:
        self._stores = stores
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
        return await self._stores.markers.set({MISSED: uuid4().hex})

    async def add(self, acts: Iterable[FeedbackRecord]) -> None:
        counted = [act for act in acts if act.action != "click"]
        people = {act.candidate_id for act in counted}
        departures = await self._stores.profiles.departures(people)
        await self._writer.add(await self._by_person(counted, departures))
        # Whoever erased or merged one of them meanwhile may have recounted before this write.
        if await self._stores.profiles.departures(people) != departures:
            await self.recount(people)

    async def searched(self, search_ids: Collection[str]) -> None:
        """Count the feedback that came before these searches' own records."""
        with reaching():
            waits = await self._redis.smismember(self._keys.waiting, [*search_ids])
        if awaited := [search for search, waiting in zip(search_ids, waits, strict=True) if waiting]:
            await self.add(await self._stores.feedback.find(searches=awaited))
            with reaching():
                await self._redis.srem(self._keys.waiting, *awaited)

    async def name(self, jobs: Iterable[Job]) -> None:
        titles = {context(job.id): job.title or job.description or "" for job in jobs}
        await self._writer.retitle({key: title[:TITLE_CHARACTERS] for key, title in titles.items()})

    async def recount(self, ids: Iterable[str], since: datetime | None = None) -> None:
        """Count these people afresh, and everyone whom a merge joins them to, or once did."""
        profiles = self._stores.profiles
        for some in chunks(sorted(set(ids)), 1000):
            pending = {*some, *await profiles.merge_targets(some)}
            pending |= set(await profiles.departures(pending))
            pending |= set(map((await profiles.departures(pending)).survivor, pending))
            pending = await profiles.with_duplicates(pending)
            while pending:
                # Read first: if anything is added from here on, the swap fails and this runs again.
                held = await self._writer.read(pending)
                group = await profiles.with_duplicates(pending)
                found = await self._stores.feedback.find(candidates=group)
                acts = [act for act in found if act.action != "click" and not (since and act.at < since)]
                by_person = await self._by_person(acts, await profiles.departures(group))
                pending = await self._writer.replace(held, by_person)

    async def repair(self) -> None:
        """Rebuild if Redis was wiped, restarted or missed a write. Cheap otherwise."""
        with reaching():
            built = await self._redis.get(self._keys.built)
        if built is None or not built.decode().startswith(await self._state()):
            await self.rebuild()

    async def rebuild(self) -> None:
        """Count everything that is stored. Searches go on reading what Redis has, and agents go on adding."""
        token = uuid4().hex
        building = self._keys.built + token
        state = await self._state()
        with reaching():
            await self._redis.set(building, state + token)
        for jobs in chunks([stored.job async for stored in self._stores.jobs.scan()], 1000):
            await self.name(jobs)
        async for page in self._stores.feedback.pages():
            await self.add(page)
        await self.recount(await self._stores.profiles.departures())
        with reaching():
            # Fails if Redis was wiped meanwhile.
            await self._redis.rename(building, self._keys.built)
        log.info("Outcomes rebuilt")

    async def _state(self) -> str:
        # A Redis that restarted or failed over may have lost writes that it confirmed.
        with reaching():
            run = (await self._redis.info("server")).get("run_id")
        return f"{run}:{(await self._stores.markers.among([MISSED])).get(MISSED)}:"

    async def _by_person(
        self, acts: list[FeedbackRecord], departures: Departures
    ) -> dict[str, list[FeedbackRecord]]:
        """The acts under whom they count for, less those that wait for their search to name the job."""
        searches = {act.search_id for act in acts if act.search_id and not act.job_id}
        purposes = await self._stores.searches.get(searches)
        if unknown := searches - purposes.keys():
            with reaching():
                await self._redis.sadd(self._keys.waiting, *unknown)
                # Ask again: a record that came before that mark found nobody waiting.
                purposes |= await self._stores.searches.get(unknown)
        await self._writer.retitle(
            {context(None, key): _title(p.wanted) for key, p in purposes.items() if not p.job_id}
        )
        placed = (act for act in acts if act.job_id or act.search_id in purposes)
        by_person = defaultdict(list)
        for act in resolved(placed, {key: purpose.job_id for key, purpose in purposes.items()}, departures):
            by_person[act.candidate_id].append(act)
        return by_person


def _title(wanted: str) -> str:
    """`wanted` reads "title; skill, skill"."""
    return wanted.partition(";")[0][:TITLE_CHARACTERS]
