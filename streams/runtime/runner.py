"""The one runner behind every agent: decoding, retries and dead letters. Offsets are committed after it."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from aiokafka import ConsumerRecord

from talentloop.infra.kafka.consumer import ConsumerLoop
from talentloop.infra.kafka.dead_letters import bury
from talentloop.infra.kafka.decoding import as_json, decode, rightful_topic
from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.process import metrics
from talentloop.infra.process.loops import patiently
from talentloop.infra.settings import Settings
from talentloop.infra.stores.state.order import arrived
from talentloop.infra.stores.state.person import Place
from talentloop.schemas.dead_letter import DeadLetter
from talentloop.schemas.decision import Decision
from talentloop.schemas.errors import InvalidInput, TalentloopError
from talentloop.schemas.events import FURTHEST_AHEAD, TOO_FAR_AHEAD, Event, check_retained, key_of
from talentloop.streams.failures import trace_of
from talentloop.streams.runtime.tenancy import Arrival, Tenancy

log = logging.getLogger(__name__)
Handler = Callable[[Sequence[tuple[Any, Place]]], Awaitable[Mapping[Place, str] | None]]
"""It may return why some of the batch could not be written."""
AT_ONCE = 2
"""Batches in flight, so that one is prepared while OpenSearch writes the other."""
GATHER_SECONDS = 0.2
"""Served pages wait this long for others: written one at a time, each would cost a fifth of its search."""
_FIRST_ARRIVAL = "talentloop-arrived"
_LAST_MICROSECOND = timedelta(microseconds=999)


class Broken(TalentloopError):
    """The worker must stop. What it had not committed stays in Kafka."""


class Runner(ConsumerLoop):
    """Works through one topic. No record stops it: each is written, or becomes a dead letter."""

    def __init__(
        self, topic: str, handler: Handler, publisher: Publisher, tenancy: Tenancy, settings: Settings
    ) -> None:
        gather = GATHER_SECONDS if topic == settings.topics.decisions else 0
        super().__init__(self._handle, settings.streams.batch, AT_ONCE, gather)
        self._topic = topic
        self._handler = handler
        self._publisher = publisher
        self._tenancy = tenancy
        self._settings = settings
        self._topics = settings.topics

    async def _handle(self, records: list[ConsumerRecord]) -> None:
        values: dict[Place, bytes] = {}
        valid: list[Arrival] = []
        dead: dict[Place, str] = {}
        for record in records:
            place = _place(record)
            values[place] = record.value or b""
            try:
                if values[place][:1] != b"{" or (record.headers and self._topic != self._topics.overflow):
                    values[place] = await patiently(
                        partial(as_json, self._settings, record.value, record.headers)
                    )
                at = arrival(record)
                valid.append(Arrival(self._read(values[place], at), place, at))
            except InvalidInput as error:
                dead[place] = str(error)
        admitted, unknown = await patiently(partial(self._tenancy.admit, valid))
        dead |= unknown
        moved = await self._move_flood(admitted, values)
        if admitted := [one for one in admitted if one.place not in moved]:
            dead |= await self._write([(one.item, one.place) for one in admitted])
            await patiently(partial(self._tenancy.confirm, admitted))
        if dead:
            failed = [(_place(record), record) for record in records if _place(record) in dead]
            letters = [DeadLetter.of(at, r.key, values[at], dead[at], arrival(r)) for at, r in failed]
            await bury(self._publisher, self._topics, letters)
        metrics.EVENTS.labels(self._topic).inc(len(records) - len(dead) - len(moved))
        freshness, now = metrics.FRESHNESS_SECONDS.labels(self._topic), time.time()
        for record in records:
            freshness.observe(now - record.timestamp / 1000)

    async def _move_flood(self, batch: list[Arrival], values: Mapping[Place, bytes]) -> set[Place]:
        """Events are ordered by their own time and first arrival, so a later one may pass those moved."""
        if self._topic in (self._topics.imports, self._topics.overflow):
            return set()
        flood = await self._tenancy.flood(batch)
        records = [
            (self._topics.overflow, key_of(item), values[place], [(_FIRST_ARRIVAL, at.isoformat().encode())])
            for item, place, at in batch
            if place in flood and not isinstance(item, Decision)
        ]
        try:
            if records:
                await patiently(partial(self._publisher.publish, records))
        except InvalidInput:  # One is too large for that topic.
            return set()
        return flood

    def _read(self, value: bytes, at: datetime) -> Event | Decision:
        """Judged by its arrival and never by the present, so that a replay agrees."""
        item = decode(self._topics, self._topic, value)
        if (right := rightful_topic(self._topics, self._topic, item)) != self._topic:
            raise InvalidInput(f"This event belongs on {right}. A replay sends it there.")
        if not isinstance(item, Decision):
            if item.at > at + FURTHEST_AHEAD:
                raise InvalidInput(f"at: {TOO_FAR_AHEAD}")
            check_retained(item, self._settings.retention.decisions_days, at)
            arrived(item, at)
        return item

    async def _write(self, batch: list[tuple[Any, Place]], again: bool = False) -> dict[Place, str]:
        """Write what can be written, halving a batch that fails. Returns the reason for each of the rest."""
        try:
            refused = await patiently(partial(self._handler, batch))
            return dict(refused or {})
        except Exception as error:
            failure = error
        if len(batch) > 1:
            half = len(batch) // 2
            return await self._write(batch[:half], True) | await self._write(batch[half:], True)
        place = batch[0][1]
        if isinstance(failure, InvalidInput):
            return {place: str(failure)}
        if not again:
            await asyncio.sleep(0.1)
            return await self._write(batch, True)
        log.error("A valid event failed", extra={"record": place, **trace_of(failure)})
        return {place: f"The event is valid, but writing it raised {type(failure).__name__}. See the log."}


def arrival(record: Any) -> datetime:
    """The end of the millisecond in which the broker first took it. Our topics go by the broker's clock."""
    if record.headers and (first := dict(record.headers).get(_FIRST_ARRIVAL)):
        with suppress(ValueError):
            return datetime.fromisoformat(first.decode()).astimezone(UTC)
    seconds = record.timestamp / 1000 if record.timestamp and record.timestamp > 0 else time.time()
    # On a topic made by hand it may be the sender's own time.
    own = seconds if record.timestamp_type == 1 else min(seconds, time.time())
    return datetime.fromtimestamp(own, UTC) + _LAST_MICROSECOND


def _place(record: ConsumerRecord) -> Place:
    return record.topic, record.partition, record.offset
