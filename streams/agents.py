"""What is done with each topic's events. Every handler is safe to repeat, and to run beside itself."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from kafka import TopicPartition

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.decoding import decode
from talentloop.infra.privacy import erasures, rights
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.infra.stores.decisions import people
from talentloop.infra.stores.state.feedback import FeedbackRecord
from talentloop.infra.stores.state.person import Place
from talentloop.schemas.decision import Decision
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.events import (
    CandidateErased,
    CandidateEvent,
    CandidateMerged,
    CandidateRestored,
    Feedback,
    JobEvent,
)
from talentloop.streams.indexing.writer import Indexer
from talentloop.streams.outcomes.projector import OutcomeProjector
from talentloop.streams.runtime.runner import Handler

_Departure = CandidateErased | CandidateMerged | CandidateRestored


class Agents:
    def __init__(
        self, stores: Stores, indexer: Indexer, projector: OutcomeProjector, settings: Settings
    ) -> None:
        self._stores = stores
        self._indexer = indexer
        self._projector = projector
        self._settings = settings

    def by_topic(self) -> dict[str, Handler]:
        topics = self._settings.topics
        return {
            topics.candidates: self.candidates,
            topics.imports: self.candidates,
            topics.jobs: self.jobs,
            topics.feedback: self.feedback,
            topics.decisions: self.decisions,
        }

    async def candidates(self, batch: Sequence[tuple[CandidateEvent, Place]]) -> None:
        departures = [event for event, _ in batch if isinstance(event, _Departure)]
        if departures:
            await asyncio.to_thread(erasures.record, self._settings, departures)
        applied = await self._stores.profiles.apply(batch)
        await self._indexer.apply(applied.profiles)
        if applied.missing:
            again = await asyncio.to_thread(self._read_again, applied.missing)
            await self._indexer.apply((await self._stores.profiles.apply(again)).profiles)
        if departures:
            named = {event.candidate_id for event in departures}
            group = await self._stores.profiles.with_duplicates(named)
            await self._unlink((person, None) for person in group)
            await self._projector.now_or_later(partial(self._projector.recount, named))

    async def jobs(self, batch: Sequence[tuple[JobEvent, Place]]) -> None:
        jobs = await self._stores.jobs.apply(event for event, _ in batch)
        await self._projector.now_or_later(partial(self._projector.name, jobs))

    async def feedback(self, batch: Sequence[tuple[Feedback, Place]]) -> None:
        acts = await self._stores.feedback.add(FeedbackRecord.of(event) for event, _ in batch)
        await self._projector.now_or_later(partial(self._projector.add, acts))
        if erased := await self._unlink((event.candidate_id, event.at) for event, _ in batch):
            # A worker that raced their erasure may have died before it could take its count back.
            await self._projector.now_or_later(partial(self._projector.recount, erased))

    async def decisions(self, batch: Sequence[tuple[Decision, Place]]) -> None:
        pages = [page for page, _ in batch]
        await asyncio.gather(self._stores.searches.add(pages), self._stores.decisions.add(pages))
        await self._projector.now_or_later(
            partial(self._projector.searched, {page.search_id for page in pages})
        )
        await self._unlink((person, page.at) for page in pages for person in people(page))

    async def expire(self) -> None:
        """Delete the searches and the feedback that are past their retention."""
        stores = self._stores
        cutoff = datetime.now(UTC) - timedelta(days=self._settings.retention.decisions_days)
        people = {act.candidate_id async for act in stores.feedback.scan(until=cutoff)}
        for log in (stores.decisions, stores.searches):
            await log.expire(cutoff)
        await self._projector.recount(people, since=cutoff)
        await stores.feedback.expire(cutoff)

    async def _unlink(self, rows: Iterable[tuple[str, datetime | None]]) -> set[str]:
        """Runs after both an erasure's write and a row's, so whichever comes second sees the other."""
        listed = list(rows)
        departures = await self._stores.profiles.departures(person for person, _ in listed)
        erased = {person for person, at in listed if departures.erased(person, at)} if departures else set()
        await rights.unlink(self._stores, erased, departures)
        return erased

    def _read_again(self, places: Iterable[Place]) -> list[tuple[CandidateEvent, Place]]:
        """Those that Kafka still has."""
        found = []
        for place in places:
            topic, partition, offset = place
            for record in kafka.read(
                self._settings, {TopicPartition(topic, partition): range(offset, offset + 1)}
            ):
                # If the topic was made anew, anything may be there.
                with suppress(InvalidInput):
                    found.append((decode(self._settings.topics, topic, record.value), place))
        return [(event, place) for event, place in found if isinstance(event, CandidateEvent)]
