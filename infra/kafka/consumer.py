"""The one consumer loop: records are worked on side by side, and acknowledged in order once they are done.

Faust feeds it for the agents, and `consume` does for the search workers.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from talentloop.infra.kafka.connection import METADATA_MS, connection
from talentloop.infra.settings import Settings

AHEAD = 20_000
"""The most batches that may pass a slow one. After a crash they are all processed again."""
BATCH_BYTES = 8_000_000
COMMIT_SECONDS = 0.5
LONGEST_GATHER = 5
SESSION_SECONDS = 8
"""How long a killed worker's partitions wait for another."""
STOP_SECONDS = 4


class Chunk(NamedTuple):
    """Consecutive records of one partition."""

    records: list[ConsumerRecord]
    done: Callable[[], None]
    """Lets their offsets be committed."""


class ConsumerLoop:
    """Gives `process` about `batch` records at a time. A chunk is done only once all before it are.

    Up to `at_once` batches run while whole ones wait. A lone record waits `gather` seconds for company, and
    records that keep coming wait that long for each one in the last batch, up to `LONGEST_GATHER` times as long.
    """

    def __init__(
        self,
        process: Callable[[list[ConsumerRecord]], Awaitable[None]],
        batch: int = 1,
        at_once: int = 1,
        gather: float = 0,
    ) -> None:
        self._process = process
        self._batch = batch
        self._at_once = at_once
        self._gather = gather
        self._waiting: deque[tuple[Chunk, int]] = deque()
        self._records = self._bytes = self._running = self._last_batch = 0
        self._started: deque[tuple[asyncio.Future[None], list[Callable[[], None]]]] = deque()
        self._changed = asyncio.Event()
        self._moved = asyncio.Event()

    @property
    def full(self) -> bool:
        """A whole batch waits: fetch no more, so that other topics flow and other workers can take it."""
        return self._records >= self._batch or self._bytes >= BATCH_BYTES

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._started)

    def put(self, chunk: Chunk) -> None:
        size = sum(len(record.value or b"") for record in chunk.records)
        self._waiting.append((chunk, size))
        self._records += len(chunk.records)
        self._bytes += size
        self._changed.set()

    async def until(self, condition: Callable[[], bool], seconds: float) -> None:
        """Waits at most that long for `run` to make the condition true."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    self._moved.clear()
                    await self._moved.wait()

    async def run(self) -> None:
        """Until cancelled, or until `process` raises. Nothing from that batch on is then done."""
        try:
            while True:
                while self._started and self._started[0][0].done():
                    task, acknowledgements = self._started.popleft()
                    task.result()
                    for acknowledge in acknowledgements:
                        acknowledge()
                while self._waiting and self._may_start():
                    self._start(self._take())
                self._moved.set()
                await self._changed.wait()
                if self._gather and not self.full:
                    await asyncio.sleep(self._gather * min(max(self._last_batch, 1), LONGEST_GATHER))
                self._changed.clear()
        finally:
            for task, _ in self._started:
                task.cancel()

    def _may_start(self) -> bool:
        room = self._at_once if self.full else 1
        return self._running < room and len(self._started) < min(self._at_once**2, self._at_once + AHEAD)

    def _start(self, chunks: list[Chunk]) -> None:
        def ended(_: object) -> None:
            self._running -= 1
            self._changed.set()

        task = asyncio.ensure_future(self._process([record for chunk in chunks for record in chunk.records]))
        task.add_done_callback(ended)
        self._running += 1
        self._started.append((task, [chunk.done for chunk in chunks]))

    def _take(self) -> list[Chunk]:
        chunks: list[Chunk] = []
        records = size = 0
        while self._waiting and records < self._batch and size < BATCH_BYTES:
            chunk, chunk_size = self._waiting.popleft()
            chunks.append(chunk)
            records, size = records + len(chunk.records), size + chunk_size
        self._last_batch = records
        self._records -= records
        self._bytes -= size
        return chunks


def member(settings: Settings, group: str, *topics: str, **options: Any) -> AIOKafkaConsumer:
    """A group's consumer, which commits nothing by itself and sees no aborted transaction."""
    return AIOKafkaConsumer(
        *topics,
        **connection(settings),
        group_id=group,
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        isolation_level="read_committed",
        session_timeout_ms=SESSION_SECONDS * 1000,
        heartbeat_interval_ms=1000,
        rebalance_timeout_ms=15_000,
        request_timeout_ms=20_000,
        metadata_max_age_ms=METADATA_MS,
        **options,
    )


async def consume(
    settings: Settings,
    group: str,
    topic: str,
    handle: Callable[[ConsumerRecord], Awaitable[None]],
    at_once: int,
) -> None:
    """Handles each record at least once, until cancelled or until `handle` raises.

    When it is cancelled, the records in hand get STOP_SECONDS to finish.
    """
    loop = ConsumerLoop(lambda records: handle(records[0]), at_once=at_once)
    done: dict[TopicPartition, int] = {}

    async def commit() -> None:
        ours = {partition: offset for partition, offset in done.items() if partition in consumer.assignment()}
        done.clear()
        if ours:
            with suppress(KafkaError, TimeoutError):  # Those records are then only handled twice.
                await asyncio.wait_for(consumer.commit(ours), STOP_SECONDS)

    async with member(settings, group, topic) as consumer:
        running = asyncio.create_task(loop.run())
        try:
            committed_at = time.monotonic()
            while not running.done():
                if loop.full:
                    await loop.until(lambda: not loop.full, COMMIT_SECONDS)
                else:
                    for partition, records in (
                        await consumer.getmany(timeout_ms=250, max_records=at_once)
                    ).items():
                        for record in records:
                            loop.put(Chunk([record], partial(done.__setitem__, partition, record.offset + 1)))
                if time.monotonic() > committed_at + COMMIT_SECONDS:
                    await commit()
                    committed_at = time.monotonic()
            running.result()
        finally:
            await loop.until(lambda: running.done() or not loop.busy, STOP_SECONDS)
            running.cancel()
            await commit()
