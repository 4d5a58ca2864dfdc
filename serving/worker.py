"""The search role: answers the queries topic on the results topic, or on the one that a query names."""

import asyncio
import logging
from collections import Counter
from functools import partial

from aiokafka import ConsumerRecord
from prometheus_client import start_http_server
from pydantic import ValidationError
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt

from talentloop.infra.clients import Clients
from talentloop.infra.kafka.consumer import consume
from talentloop.infra.kafka.decoding import as_json
from talentloop.infra.kafka.publisher import Headers, Record
from talentloop.infra.process import interpreter, metrics
from talentloop.infra.process.heartbeats import heartbeat
from talentloop.infra.process.loops import patiently, run_until_signalled
from talentloop.infra.settings import Settings
from talentloop.infra.stores.tenants import unknown
from talentloop.schemas import limits
from talentloop.schemas.base import Id, Lenient, Name
from talentloop.schemas.dead_letter import DeadLetter
from talentloop.schemas.errors import InvalidInput, TalentloopError, Unavailable, reasons
from talentloop.schemas.response import Problem, SearchFailure
from talentloop.schemas.scope import DEFAULT_TENANT, Scope, lowered
from talentloop.schemas.search import Search
from talentloop.serving.search.admission import Admission
from talentloop.serving.search.engine import Engine

log = logging.getLogger(__name__)
READ_AHEAD = 2000
"""Queries held at once from each topic. The rest wait in Kafka."""
LIVE_QUERIES = 100
"""Of one tenant's, held at once. Its others move to the overflow topic, so that other tenants' are read."""
REPLY_ATTEMPTS = 3
_FRAMING = ("__value_schema_id", "__key_schema_id")


def run(settings: Settings) -> None:
    """Answers until SIGTERM."""
    if settings.search.metrics_port:
        start_http_server(settings.search.metrics_port, settings.search.metrics_host)
    run_until_signalled(serve(settings))


async def serve(settings: Settings) -> None:
    """A query's offset is committed only after its answer is in Kafka, so each is answered at least once."""
    async with heartbeat(settings, "search"), Clients(settings) as clients, Engine(clients) as engine:
        await clients.tenants.ensure()
        interpreter.settle()
        topics, worker = settings.topics, Worker(clients, engine)
        async with asyncio.TaskGroup() as both:
            for name, topic in (("search", topics.queries), ("search-overflow", topics.query_overflow)):
                group = f"{settings.namespace}.{name}"
                both.create_task(consume(settings, group, topic, worker.handle, at_once=READ_AHEAD))


class _Address(Lenient):
    """Where the answer goes, also for a query that is otherwise invalid."""

    search_id: Id | None = None
    reply_topic: Name | None = None


class Worker:
    def __init__(self, clients: Clients, engine: Engine) -> None:
        self._clients = clients
        self._engine = engine
        self._topics = clients.settings.topics
        # Queries wait here, and not in the engine, which would refuse them.
        self._line = Admission(engine.concurrency, 2 * READ_AHEAD)
        self._held = Counter[str]()

    async def handle(self, record: ConsumerRecord) -> None:
        records = await patiently(partial(self._outcome, record))
        try:
            await self._deliver(records)
        except (InvalidInput, Unavailable) as error:
            # An answer that is too large, or a reply topic that is closed to us, must not hold up the rest.
            why = InvalidInput(f"The answer could not be delivered. {error}")
            search_id = records[-1][1]
            failure = (self._topics.results, search_id, _failure(search_id, why), _echoed(record))
            await patiently(partial(self._clients.publisher.publish, [failure]))

    async def _deliver(self, records: list[Record]) -> None:
        publish = partial(self._clients.publisher.publish, records)
        if all(one[0] in self._topics for one in records):
            return await patiently(publish)
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Unavailable), stop=stop_after_attempt(REPLY_ATTEMPTS), reraise=True
        )
        await retrying(self._clients.publisher.publish, records)
        return None

    async def _outcome(self, record: ConsumerRecord) -> list[Record]:
        key = record.key.decode(errors="replace")[: limits.ID_CHARACTERS] if record.key else None
        headers = _echoed(record)
        search_id, topic = key, self._topics.results
        try:
            value = await as_json(self._clients.settings, record.value, record.headers)
            search, address, problem = _read(value)
            search_id = address.search_id or key
            topic = await self._reply_topic(address.reply_topic)
            if not search:
                raise InvalidInput(problem)
            if not search_id:
                raise InvalidInput("search_id: a query needs one, or a Kafka key, to be answered under")
            scope = await self._scope(search)
        except InvalidInput as error:
            answers: list[Record] = (
                [(topic, search_id, _failure(search_id, error), headers)] if search_id else []
            )
            return [self._dead_letter(record, str(error)), *answers]
        live = record.topic == self._topics.queries
        if live and self._held[scope.tenant] >= LIVE_QUERIES and await self._clients.tenants.several():
            return [(self._topics.query_overflow, search_id, value, headers)]
        search.search_id = search_id
        self._held[scope.tenant] += live
        try:
            return [(topic, search_id, await self._answer(search, search_id, scope), headers)]
        finally:
            self._held[scope.tenant] -= live

    async def _answer(self, search: Search, search_id: str, scope: Scope) -> bytes:
        try:
            async with self._line.turn(scope.tenant):
                return (await self._engine.search(search, scope)).model_dump_json().encode()
        except TalentloopError as error:
            return _failure(search_id, error)
        except Exception:
            log.exception("A search failed", extra={"search_id": search_id})
            return _failure(search_id, TalentloopError("This is a fault of ours. The worker's log has it."))

    async def _scope(self, search: Search) -> Scope:
        """Whoever may write to Kafka may use any attribute, and sees the groups that the query names."""
        tenant = search.tenant or DEFAULT_TENANT
        if not await self._clients.tenants.among([tenant]):
            raise InvalidInput(str(unknown(tenant)))
        return Scope(tenant, lowered(search.groups or ()))

    async def _reply_topic(self, named: str | None) -> str:
        if not named or named == self._topics.results:
            return self._topics.results
        start = f"{self._clients.settings.namespace}."
        if not named.startswith(start) or named in self._topics:
            raise InvalidInput(f"reply_topic: expected a topic of your own whose name starts with `{start}`")
        if not await self._clients.publisher.has_topic(named):
            raise InvalidInput(f"reply_topic: there is no topic `{named}`. Create it, then ask again")
        return named

    def _dead_letter(self, record: ConsumerRecord, why: str) -> Record:
        place = (record.topic, record.partition, record.offset)
        letter = DeadLetter.of(place, record.key, record.value or b"", why)
        metrics.DEAD_LETTERS.labels(record.topic).inc()
        return self._topics.dead_letters, letter.key or letter.id, letter.model_dump_json().encode()


def _echoed(query: ConsumerRecord) -> Headers:
    """Every answer carries these, so that an asker can tell its own from another with the same `search_id`."""
    return [(name, value) for name, value in query.headers if name not in _FRAMING]


def _read(value: bytes) -> tuple[Search | None, _Address, str]:
    try:
        search = Search.model_validate_json(value)
        return search, _Address(search_id=search.search_id, reply_topic=search.reply_topic), ""
    except ValidationError as error:
        problem = reasons(error)
    try:
        return None, _Address.model_validate_json(value), problem
    except ValidationError:
        return None, _Address(), problem


def _failure(search_id: str, error: TalentloopError) -> bytes:
    failure = SearchFailure(search_id=search_id, error=Problem(code=error.code, message=str(error)))
    return failure.model_dump_json().encode()
