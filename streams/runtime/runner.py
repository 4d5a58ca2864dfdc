"""The one runner behind every agent: decoding, retries, dead letters, and committing only after the write."""

import asyncio
import logging
import time
import traceback
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from aiokafka import ConsumerRecord
from opensearchpy import NotFoundError

from talentloop.infra.kafka.decoding import decode, rightful_topic
from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.process import metrics
from talentloop.infra.settings import Settings
from talentloop.infra.stores.state.person import Place
from talentloop.schemas.dead_letter import DeadLetter
from talentloop.schemas.errors import InvalidInput, TalentloopError, Unavailable

log = logging.getLogger(__name__)
Handler = Callable[[Sequence[tuple[Any, Place]]], Awaitable[None]]
ATTEMPTS = 3
FAILURES = 10
FAILURE_SECONDS = 600
"""FAILURES valid events that fail within this time stop the worker."""
BATCH_BYTES = 8_000_000
AT_ONCE = 2
"""Batches in flight, so that one is prepared while OpenSearch writes the other."""
GATHER_SECONDS = 0.2
"""Served pages wait this long for others: written one at a time, each would cost a fifth of its search."""


class Broken(TalentloopError):
    """The worker must stop. What it had not committed stays in Kafka."""


class Chunk(NamedTuple):
    """Consecutive records of one partition."""

    records: list[ConsumerRecord]
    done: Callable[[], None]
    """Lets their offsets be committed."""


class Runner:
    """Works through one topic. Chunks are done in order, each once all of it is written or set aside."""

    def __init__(self, topic: str, handler: Handler, publisher: Publisher, settings: Settings) -> None:
        self._topic = topic
        self._handler = handler
        self._publisher = publisher
        self._topics = settings.topics
        self._batch = settings.streams.batch
        self._waiting: deque[tuple[Chunk, int]] = deque()
        self._records = self._bytes = 0
        self._flying: deque[tuple[asyncio.Task[None], list[Chunk]]] = deque()
        self._changed = asyncio.Event()
        self._failures: deque[float] = deque()

    @property
    def full(self) -> bool:
        """A whole batch waits: fetch no more of this topic, so that the others flow."""
        return self._records >= self._batch or self._bytes >= BATCH_BYTES

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._flying)

    def put(self, chunk: Chunk) -> None:
        size = sum(len(record.value or b"") for record in chunk.records)
        self._waiting.append((chunk, size))
        self._records += len(chunk.records)
        self._bytes += size
        self._changed.set()

    async def run(self) -> None:
        """Until cancelled, or `Broken`."""
        try:
            while True:
                while self._flying and self._flying[0][0].done():
                    task, chunks = self._flying.popleft()
                    task.result()
                    for chunk in chunks:
                        chunk.done()
                while self._waiting and len(self._flying) < (AT_ONCE if self.full else 1):
                    chunks = self._take()
                    task = asyncio.create_task(self._process([r for chunk in chunks for r in chunk.records]))
                    task.add_done_callback(lambda _: self._changed.set())
                    self._flying.append((task, chunks))
                await self._changed.wait()
                if self._topic == self._topics.decisions and not self.full:
                    await asyncio.sleep(GATHER_SECONDS)
                self._changed.clear()
        finally:
            for task, _ in self._flying:
                task.cancel()

    def _take(self) -> list[Chunk]:
        chunks: list[Chunk] = []
        records = size = 0
        while self._waiting and records < self._batch and size < BATCH_BYTES:
            chunk, chunk_size = self._waiting.popleft()
            chunks.append(chunk)
            records, size = records + len(chunk.records), size + chunk_size
        self._records -= records
        self._bytes -= size
        return chunks

    async def _process(self, records: list[ConsumerRecord]) -> None:
        valid: list[tuple[Any, Place]] = []
        dead: dict[Place, str] = {}
        for record in records:
            try:
                item = decode(self._topics, self._topic, record.value)
                if (right := rightful_topic(self._topics, self._topic, item)) != self._topic:
                    raise InvalidInput(f"This event belongs on {right}. A replay sends it there.")
                valid.append((item, _place(record)))
            except InvalidInput as error:
                dead[_place(record)] = str(error)
        if valid:
            dead |= await self._write(valid)
        if dead:
            letters = [
                DeadLetter.of(_place(r), r.key, r.value or b"", dead[_place(r)])
                for r in records
                if _place(r) in dead
            ]
            await self._bury(letters)
        metrics.EVENTS.labels(self._topic).inc(len(records) - len(dead))
        freshness, now = metrics.FRESHNESS_SECONDS.labels(self._topic), time.time()
        for record in records:
            freshness.observe(now - record.timestamp / 1000)

    async def _write(self, batch: list[tuple[Any, Place]]) -> dict[Place, str]:
        """Write what can be written, halving a batch that fails. Returns the reason for each of the rest."""
        for attempt in range(ATTEMPTS if len(batch) == 1 else 1):
            await asyncio.sleep(0.1 * attempt)
            try:
                await self._patiently(partial(self._handler, batch))
                return {}
            except NotFoundError as error:
                raise Broken("An index has gone from OpenSearch. A restart creates it anew.") from error
            except Exception as error:
                failure = error
        if len(batch) > 1:
            half = len(batch) // 2
            return await self._write(batch[:half]) | await self._write(batch[half:])
        if isinstance(failure, InvalidInput):
            return {batch[0][1]: str(failure)}
        self._count(failure, batch[0][1])
        return {
            batch[0][1]: f"The event is valid, but writing it raised {type(failure).__name__}. See the log."
        }

    def _count(self, failure: Exception, place: Place) -> None:
        # The exception's own words are left out, since they may quote a profile.
        frames = "".join(traceback.format_tb(failure.__traceback__))
        log.error(
            "A valid event failed", extra={"record": place, "error": type(failure).__name__, "at": frames}
        )
        now = time.monotonic()
        self._failures.append(now)
        while self._failures[0] < now - FAILURE_SECONDS:
            self._failures.popleft()
        if len(self._failures) >= FAILURES:
            raise Broken(
                f"{FAILURES} valid events on {self._topic} failed, the last with {type(failure).__name__}. "
                "That points to a bad release: go back to the one before. Kafka keeps the events meanwhile."
            ) from None

    async def _bury(self, letters: list[DeadLetter]) -> None:
        def send() -> Awaitable[None]:
            topic = self._topics.dead_letters
            return self._publisher.publish(
                (topic, d.key or d.id, d.model_dump_json().encode()) for d in letters
            )

        try:
            await self._patiently(send)
        except InvalidInput:
            # A topic made by hand may take less than ours; the reason and the record's place still fit.
            for letter in letters:
                letter.value = letter.value[:100_000]
            await self._patiently(send)
        metrics.DEAD_LETTERS.labels(self._topic).inc(len(letters))
        log.warning("Dead letters", extra={"count": len(letters), "first": letters[0].id})

    async def _patiently(self, write: Callable[[], Awaitable[None]]) -> None:
        """Waits for a service that is away, however long."""
        pause = 0.05
        while True:
            try:
                return await write()
            except Unavailable as error:
                log.warning("Waiting for a service", extra={"topic": self._topic, "cause": str(error)})
            await asyncio.sleep(pause := min(2 * pause, 2))


def _place(record: ConsumerRecord) -> Place:
    return record.topic, record.partition, record.offset
