"""The search role: answers the queries topic on the results topic."""

import asyncio
import logging
import signal
import time
from collections import defaultdict, deque
from contextlib import suppress

import uvloop
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError
from prometheus_client import start_http_server
from pydantic import ValidationError

from talentloop.infra.kafka.admin import connection
from talentloop.infra.process import interpreter, metrics
from talentloop.infra.settings import Settings
from talentloop.schemas import limits
from talentloop.schemas.base import Id, Lenient
from talentloop.schemas.dead_letter import DeadLetter
from talentloop.schemas.errors import InvalidInput, TalentloopError, Unavailable, reasons
from talentloop.schemas.response import Problem, SearchFailure
from talentloop.schemas.search import Search
from talentloop.serving.search.engine import Engine

log = logging.getLogger(__name__)
COMMIT_SECONDS = 0.5


def run(settings: Settings) -> None:
    """Answers until SIGTERM."""
    if settings.search.metrics_port:
        start_http_server(settings.search.metrics_port, settings.search.metrics_host)
    uvloop.run(_until_signalled(settings))


async def _until_signalled(settings: Settings) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with Engine(settings) as engine:
        interpreter.settle()
        await Worker(engine).serve(stop)


class Worker:
    """A query's offset is committed only after its answer is in Kafka, so each is answered at least once."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._topics = engine.settings.topics
        self._uncommitted: dict[TopicPartition, deque[tuple[int, asyncio.Task[None]]]] = defaultdict(deque)
        self._running: set[asyncio.Task[None]] = set()

    async def serve(self, stop: asyncio.Event) -> None:
        settings = self._engine.settings
        # The rest wait in Kafka, where a second worker can take them.
        most = self._engine.concurrency + min(self._engine.concurrency, settings.funnel.queue)
        consumer = AIOKafkaConsumer(
            self._topics.queries,
            **connection(settings),
            group_id=f"{settings.namespace}.search",
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            session_timeout_ms=10_000,
            heartbeat_interval_ms=1000,
            request_timeout_ms=15_000,
        )
        async with consumer:
            committed_at = time.monotonic()
            while not stop.is_set():
                if len(self._running) >= most:
                    await asyncio.wait(self._running, timeout=1, return_when=asyncio.FIRST_COMPLETED)
                    continue
                batches = await consumer.getmany(timeout_ms=250, max_records=most - len(self._running))
                for partition, records in batches.items():
                    for record in records:
                        task = asyncio.create_task(self._handle(record))
                        self._running.add(task)
                        task.add_done_callback(self._running.discard)
                        self._uncommitted[partition].append((record.offset, task))
                if time.monotonic() > committed_at + COMMIT_SECONDS:
                    await self._commit(consumer)
                    committed_at = time.monotonic()
            if self._running:
                await asyncio.wait(self._running, timeout=5)
            await self._commit(consumer)

    async def _commit(self, consumer: AIOKafkaConsumer) -> None:
        offsets = {}
        for partition, line in self._uncommitted.items():
            while line and line[0][1].done():
                offset, task = line.popleft()
                task.result()
                offsets[partition] = offset + 1
        if held := {key: offset for key, offset in offsets.items() if key in consumer.assignment()}:
            # After a failed commit the queries are only answered twice.
            with suppress(KafkaError, TimeoutError):
                await asyncio.wait_for(consumer.commit(held), 5)

    async def _handle(self, record: ConsumerRecord) -> None:
        records = await self._outcome(record)
        while True:
            try:
                return await self._engine.publisher.publish(records)
            except Unavailable:
                await asyncio.sleep(1)

    async def _outcome(self, record: ConsumerRecord) -> list[tuple[str, str, bytes]]:
        key = record.key.decode(errors="replace")[: limits.ID_CHARACTERS] if record.key else None
        value = record.value or b""
        try:
            search = Search.model_validate_json(value)
        except ValidationError as error:
            return self._refusal(record, _named_in(value) or key, reasons(error))
        search_id = search.search_id = search.search_id or key
        if not search_id:
            return self._refusal(
                record, None, "search_id: a query needs one, or a Kafka key, to be answered under"
            )
        try:
            answer = (await self._engine.search(search)).model_dump_json().encode()
            return [(self._topics.results, search_id, answer)]
        except TalentloopError as error:
            return [self._failure(search_id, error)]
        except Exception:
            log.exception("A search failed", extra={"search_id": search_id})
            return [
                self._failure(search_id, TalentloopError("This is a fault of ours. The worker's log has it."))
            ]

    def _refusal(
        self, record: ConsumerRecord, search_id: str | None, why: str
    ) -> list[tuple[str, str, bytes]]:
        letter = DeadLetter.of(
            (record.topic, record.partition, record.offset), record.key, record.value or b"", why
        )
        metrics.DEAD_LETTERS.labels(record.topic).inc()
        answers = [self._failure(search_id, InvalidInput(why))] if search_id else []
        return [
            (self._topics.dead_letters, letter.key or letter.id, letter.model_dump_json().encode()),
            *answers,
        ]

    def _failure(self, search_id: str, error: TalentloopError) -> tuple[str, str, bytes]:
        failure = SearchFailure(search_id=search_id, error=Problem(code=error.code, message=str(error)))
        return self._topics.results, search_id, failure.model_dump_json().encode()


class _Named(Lenient):
    search_id: Id


def _named_in(value: bytes) -> str | None:
    """The id of a query that is otherwise invalid."""
    try:
        return _Named.model_validate_json(value).search_id
    except ValidationError:
        return None
