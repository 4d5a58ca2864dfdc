"""Send events to talentloop and search it, over Kafka. Needs only the base install."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, Self

from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from kafka.errors import KafkaError
from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.connection import METADATA_MS, TIMEOUT_MS, client_config, unavailable
from talentloop.infra.kafka.tenant_lag import overflow_ends
from talentloop.infra.settings import Settings, load_settings
from talentloop.infra.settings.local import signpost
from talentloop.schemas import errors, limits
from talentloop.schemas.errors import InvalidInput, TalentloopError, Unavailable, reasons
from talentloop.schemas.events import EVENT, Event, encode, key_of, new_id
from talentloop.schemas.response import SearchFailure, SearchResponse
from talentloop.schemas.scope import DEFAULT_TENANT, Tenant
from talentloop.schemas.search import Search

UNSENT_BYTES = 32_000_000
"""Past this much in memory, `send` waits for Kafka."""
_TENANT: TypeAdapter[str] = TypeAdapter(Tenant)
_ASKED = "talentloop-asked"
"""A header that comes back with the answer: two tenants may choose the same `search_id`."""
_FAILURES = {
    kind.code: kind
    for kind in (InvalidInput, errors.NotFound, errors.Expired, Unavailable, errors.Overloaded)
}


class NotDelivered(Unavailable):
    """Kafka did not confirm `events`. Sending them again is safe."""

    def __init__(self, events: list[Event], cause: str) -> None:
        some = ", ".join(event.id for event in events[:3])
        super().__init__(
            f"Kafka did not confirm {len(events)} event(s), starting with {some}: {cause}. "
            "Check that it is up, then send them again."
        )
        self.events = events


class _Sent(NamedTuple):
    value: bytes
    future: Any


class Client:
    """Use it in a `with` block, whose end delivers what is left or raises. Threads may share it.

    `Client("host:9092")` names the brokers; `Client()` reads the `TALENTLOOP_*` settings. It acts for
    `tenant`, or else the setting of that name, wherever an event or a search names none.
    """

    def __init__(
        self,
        target: Settings | str | None = None,
        *,
        namespace: str | None = None,
        tenant: str | None = None,
        timeout: float = 30,
    ) -> None:
        if not isinstance(target, Settings):
            flags = {"kafka.servers": target, "namespace": namespace}
            target = _with_local_password(
                load_settings({key: value for key, value in flags.items() if value})
            )
        self._settings = target
        try:
            tenant = _TENANT.validate_python(target.tenant if tenant is None else tenant)
        except ValidationError as error:
            raise InvalidInput(f"Bad tenant: {reasons(error)}") from None
        self._tenant = {} if tenant == DEFAULT_TENANT else {"tenant": tenant}
        self._topics = target.topics
        self._timeout = timeout
        self._sending, self._searching = threading.RLock(), threading.Lock()
        self._unconfirmed: list[_Sent] = []
        self._unconfirmed_bytes = 0
        self._ends: dict[TopicPartition, int] = {}
        self._live_tenants: set[str] = set()
        self._results: KafkaConsumer | None = None
        self._open = ExitStack()
        try:
            self._producer = KafkaProducer(
                **client_config(target),
                compression_type="lz4",
                batch_size=262_144,
                linger_ms=20,
                allow_auto_create_topics=False,
                metrics_enabled=False,
                metadata_max_age_ms=METADATA_MS,
                max_block_ms=TIMEOUT_MS,
                request_timeout_ms=int(timeout * 500),
                delivery_timeout_ms=int(timeout * 1000),
            )
        except KafkaError as error:
            raise unavailable(target, error) from error
        self._open.callback(self._producer.close, timeout=1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._open:
            self.flush()

    def send(self, event: Event | Mapping[str, Any], *, bulk: bool = False) -> str:
        """Check an event, queue it and return its id. A mapping without `id` or `at` gets a new id, and now.

        With `bulk`, the event takes the imports topic, where it delays no live update.
        """
        checked = _checked(event)
        if self._tenant and "tenant" not in checked.model_fields_set:
            checked = checked.model_copy(update=self._tenant)
        value = encode(checked)
        if len(value) > limits.EVENT_BYTES:
            raise InvalidInput(f"The event has {len(value):,} bytes; shorten it to {limits.EVENT_BYTES:,}.")
        topic = self._topics.for_event(checked, bulk=bulk)
        with self._sending:
            try:
                future = self._producer.send(topic, value, key_of(checked).encode())
            except KafkaError as error:
                raise NotDelivered([checked], f"{type(error).__name__} for the topic {topic}") from error
            if not bulk:
                self._live_tenants.add(checked.tenant)
            self._unconfirmed.append(_Sent(value, future))
            self._unconfirmed_bytes += len(value) + 500
            if self._unconfirmed_bytes > UNSENT_BYTES or future.failed():
                self.flush()
        return checked.id

    def send_all(self, events: Iterable[Event | Mapping[str, Any]], *, bulk: bool = False) -> int:
        """Send each event, flush, and return how many there were."""
        count = sum(1 for event in events if self.send(event, bulk=bulk))
        self.flush()
        return count

    def flush(self) -> None:
        """Return once Kafka has everything that was sent. `NotDelivered` lists what it may not have."""
        with self._sending:
            sent, self._unconfirmed, self._unconfirmed_bytes = self._unconfirmed, [], 0
            cause = "no answer in time"
            try:
                self._producer.flush(self._timeout + 1)
            except KafkaError as error:
                cause = type(error).__name__
            lost = []
            for value, future in sent:
                if future.succeeded():
                    place = future.value
                    self._ends[place.topic_partition] = place.offset + 1
                else:
                    cause = type(future.exception).__name__ if future.failed() else cause
                    lost.append(EVENT.validate_json(value))
        if lost:
            raise NotDelivered(lost, cause)

    def wait(
        self, patience: float = 120, progress: Callable[[int], object] | None = None, behind: int = 0
    ) -> None:
        """Flush, then return once the agents have processed all that this client sent, but for `behind` records.

        Searches show it within a second more. `progress` is told how many records are left. Raises
        `Unavailable` after `patience` seconds in which none was processed.
        """
        self.flush()
        with self._sending:
            ends, tenants = dict(self._ends), set(self._live_tenants)
        self._reach(ends, patience, progress, behind)
        if tenants and not behind and (moved := overflow_ends(self._settings, tenants)):
            self._reach(moved, patience, progress, 0)

    def _reach(
        self,
        ends: Mapping[TopicPartition, int],
        patience: float,
        progress: Callable[[int], object] | None,
        behind: int,
    ) -> None:
        least, deadline = None, 0.0
        with kafka.admin(self._settings) as admin:
            while True:
                done = kafka.committed(admin, kafka.group(self._settings))
                left = sum(max(0, end - max(0, done.get(key, 0))) for key, end in ends.items())
                if progress:
                    progress(left)
                if left <= behind:
                    return
                if least is None or left < least:
                    least, deadline = left, time.monotonic() + patience
                elif time.monotonic() > deadline:
                    raise Unavailable(
                        f"Kafka has the events, but none of the last {left:,} moved in {patience:g} s. "
                        "They will once the `streams` role and OpenSearch run: see `talentloop status`."
                    )
                time.sleep(0.1)

    def search(self, text: str | None = None, **fields: Any) -> SearchResponse:
        """Ask on the queries topic and wait for the answer. `fields` are those of a search."""
        expires = datetime.now(UTC) + timedelta(seconds=self._timeout)
        try:
            search = Search.model_validate({"text": text, "expires_at": expires} | self._tenant | fields)
        except ValidationError as error:
            raise InvalidInput(f"Bad search: {reasons(error)}") from None
        search.search_id = search.search_id or new_id()
        with self._searching:
            try:
                answer = self._ask(
                    search.search_id.encode(), search.model_dump_json(exclude_unset=True).encode()
                )
            except KafkaError as error:
                raise unavailable(self._settings, error) from error
        if "error" in answer:
            problem = SearchFailure.model_validate(answer).error
            raise _FAILURES.get(problem.code, TalentloopError)(problem.message)
        return SearchResponse.model_validate(answer)

    def _ask(self, key: bytes, query: bytes) -> Any:
        topic = self._topics.results
        partitions = [TopicPartition(topic, number) for number in self._producer.partitions_for(topic)]
        if self._results is None:
            self._results = self._open.enter_context(kafka.reader(self._settings))
        self._results.assign(partitions)
        for partition, end in self._results.end_offsets(partitions).items():
            self._results.seek(partition, end)
        asked = new_id().encode()
        sent = self._producer.send(self._topics.queries, query, key, headers=[(_ASKED, asked)])
        self._producer.flush(self._timeout)
        sent.get(self._timeout)
        deadline = time.monotonic() + self._timeout
        while time.monotonic() < deadline:
            for records in self._results.poll(timeout_ms=200).values():
                for record in records:
                    if record.key == key and dict(record.headers).get(_ASKED) == asked:
                        return from_json(record.value)
        raise Unavailable(f"No answer came in {self._timeout:g} s. Check that the `search` role runs.")


def _with_local_password(settings: Settings) -> Settings:
    """A local deployment's address is enough for its owner, whichever home it runs in."""
    sign = signpost(settings.cache, settings.kafka.servers or "")
    if sign and "security_protocol" not in settings.kafka.model_fields_set:
        with suppress(OSError):
            local = load_settings({"home": sign.read_text(encoding="utf-8")}, {}).kafka
            if signpost(settings.cache, local.servers or "") == sign:
                return settings.model_copy(update={"kafka": local})
    return settings


def _checked(event: Event | Mapping[str, Any]) -> Event:
    if not isinstance(event, Mapping):
        return event
    try:
        return EVENT.validate_python({"id": new_id(), "at": datetime.now(UTC), **event})
    except ValidationError as error:
        raise InvalidInput(f"Bad event: {reasons(error)}") from None
