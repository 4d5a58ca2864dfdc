"""What is done with each topic's events. Every handler is safe to repeat, and to run beside itself.

A batch may mix tenants, so all ids here are qualified.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from kafka import TopicPartition

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.decoding import as_json, decode
from talentloop.infra.privacy import erasures, scrub
from talentloop.infra.privacy.unlinking import unlink
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.infra.stores.decisions import people
from talentloop.infra.stores.ids import EVERY_TENANT, qualified
from talentloop.infra.stores.state.feedback import FeedbackRecord
from talentloop.infra.stores.state.order import arrived
from talentloop.infra.stores.state.person import Place
from talentloop.schemas.decision import Decision
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.events import (
    CandidateErased,
    CandidateEvent,
    CandidateMerged,
    CandidateRestored,
    Event,
    Feedback,
    JobEvent,
    key_of,
)
from talentloop.streams import bans
from talentloop.streams.alerts import Alerts
from talentloop.streams.indexing.writer import Indexer
from talentloop.streams.outcomes.projector import OutcomeProjector
from talentloop.streams.runtime.runner import Handler, arrival

_Departure = CandidateErased | CandidateMerged | CandidateRestored


class Agents:
    def __init__(
        self,
        stores: Stores,
        indexer: Indexer,
        projector: OutcomeProjector,
        settings: Settings,
        alerts: Alerts | None = None,
    ) -> None:
        self._stores = stores.within(EVERY_TENANT)
        self._indexer = indexer
        self._projector = projector
        self._alerts = alerts
        self._settings = settings

    def by_topic(self) -> dict[str, Handler]:
        topics = self._settings.topics
        return {
            topics.candidates: self.candidates,
            topics.imports: self.imports,
            topics.jobs: self.jobs,
            topics.feedback: self.feedback,
            topics.decisions: self.decisions,
        }

    async def imports(self, batch: Sequence[tuple[Event, Place]]) -> dict[Place, str]:
        topics, handlers = self._settings.topics, self.by_topic()
        by_topic: dict[str, list[tuple[Any, Place]]] = defaultdict(list)
        for event, place in batch:
            by_topic[topics.for_event(event)].append((event, place))
        refused: dict[Place, str] = {}
        for topic, some in by_topic.items():
            refused |= await handlers[topic](some) or {}
        return refused

    async def candidates(self, batch: Sequence[tuple[CandidateEvent, Place]]) -> dict[Place, str]:
        departures = [event for event, _ in batch if isinstance(event, _Departure)]
        if departures:
            await asyncio.to_thread(erasures.record, self._settings, departures)
        applied = await self._stores.profiles.apply(batch)
        if departures:
            await asyncio.to_thread(erasures.record_spread, self._settings, applied.joined.values())
        written = await self._indexer.apply(applied.profiles)
        written = await bans.carry(written, self._stores, self._indexer)
        if named := {*map(_key, departures), *applied.joined}:
            await self._unlink(
                (person, None) for person in await self._stores.profiles.with_duplicates(named)
            )
            await self._projector.now_or_later(partial(self._projector.recount, named))
        if applied.missing and (again := await self._read_again(applied.missing)):
            await self._indexer.apply((await self._stores.profiles.apply(again)).profiles)
        if self._alerts:
            await self._alerts.check(written, applied.before)
        return {
            place: f"The profile is stored, but indexing it raised {kind}, so no search finds it. See the log."
            for event, place in (batch if written.refused else ())
            if (kind := written.refused.get(_key(event)))
        }

    async def jobs(self, batch: Sequence[tuple[JobEvent, Place]]) -> None:
        jobs = await self._stores.jobs.apply(event for event, _ in batch)
        await self._projector.now_or_later(partial(self._projector.name, jobs))

    async def feedback(self, batch: Sequence[tuple[Feedback, Place]]) -> None:
        sent = [FeedbackRecord.of(event).renamed(partial(qualified, event.tenant)) for event, _ in batch]
        records = await self._stores.feedback.add(sent)
        await self._projector.now_or_later(partial(self._projector.add, records))
        if erased := await self._unlink((record.candidate_id, record.at) for record in records):
            # A worker that raced their erasure may have died before it could take its count back.
            await self._projector.now_or_later(partial(self._projector.recount, erased))

    async def decisions(self, batch: Sequence[tuple[Decision, Place]]) -> None:
        pages = [page for page, _ in batch]
        reused, _ = await asyncio.gather(self._stores.searches.add(pages), self._stores.decisions.add(pages))
        searches = {qualified(page.tenant, page.search_id) for page in pages}
        await self._projector.now_or_later(partial(self._projector.searched, searches, reused))
        await self._unlink(
            (qualified(page.tenant, person), page.at) for page in pages for person in people(page)
        )

    async def expire(self) -> None:
        """Delete the searches and the feedback that are past their retention."""
        stores = self._stores
        cutoff = datetime.now(UTC) - timedelta(days=self._settings.retention.decisions_days)
        people = {record.candidate_id async for record in stores.feedback.scan(until=cutoff)}
        for log in (stores.decisions, stores.searches):
            await log.expire(cutoff)
        await self._projector.recount(people, since=cutoff)
        await stores.feedback.expire(cutoff)

    async def _unlink(self, rows: Iterable[tuple[str, datetime | None]]) -> set[str]:
        """Runs after both an erasure's write and a row's, so whichever comes second sees the other."""
        listed = list(rows)
        departures = await self._stores.profiles.departures(person for person, _ in listed)
        erased = {person for person, at in listed if departures.erased(person, at)} if departures else set()
        if erased:
            await unlink(self._stores, erased)
            await scrub.due(self._stores.markers)
        return erased

    async def _read_again(self, places: Iterable[Place]) -> list[tuple[CandidateEvent, Place]]:
        """Those that Kafka still has."""
        found = []
        for place in places:
            topic, partition, offset = place
            wanted = {TopicPartition(topic, partition): range(offset, offset + 1)}
            for record in await asyncio.to_thread(list, kafka.read(self._settings, wanted)):
                # If the topic was made anew, anything may be there.
                with suppress(InvalidInput):
                    value = await as_json(self._settings, record.value, record.headers)
                    if isinstance(event := decode(self._settings.topics, topic, value), CandidateEvent):
                        arrived(event, arrival(record))
                        found.append((event, place))
        return found


def _key(event: Event) -> str:
    return qualified(event.tenant, key_of(event))
