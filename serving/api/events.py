"""Events over HTTP. If one is refused, none is sent."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

import orjson
from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, RootModel, ValidationError
from pydantic_core import ErrorDetails

from talentloop.infra.clients import Clients
from talentloop.infra.kafka.allowance import Allowances
from talentloop.infra.stores.api_keys import Key
from talentloop.infra.stores.state.feedback import FeedbackRecord
from talentloop.schemas import limits
from talentloop.schemas.base import Id, OrDefault
from talentloop.schemas.dates import Moment
from talentloop.schemas.errors import Forbidden, InvalidInput, Unavailable
from talentloop.schemas.events import (
    CandidateEvent,
    Event,
    Feedback,
    JobEvent,
    check_retained,
    encode,
    key_of,
    new_id,
)
from talentloop.schemas.response import Fault
from talentloop.schemas.scope import Scope, lowered
from talentloop.serving.api.access import Anyone
from talentloop.serving.api.bodies import body, takes
from talentloop.serving.api.context import TheClients, TheStores

router = APIRouter(tags=["events"])
FAULTS_NAMED = 100
STORE_SECONDS = 2
_allowances = Allowances()


class PostedFeedback(Feedback):
    """Without `at` it is dated by the server's clock, and without `id` it gets one."""

    id: Annotated[Id, OrDefault] = Field(default_factory=new_id)
    at: Moment = Field(default_factory=lambda: datetime.now(UTC))


_Posted = Annotated[CandidateEvent | JobEvent | PostedFeedback, Field(discriminator="type")]


class Events(RootModel[Annotated[list[_Posted], Field(max_length=limits.BATCH_EVENTS)]]):
    """A batch of events."""


class Accepted(BaseModel):
    accepted: int


class Dated(BaseModel):
    id: str
    at: datetime
    readable: bool = Field(description="False if only Kafka has it so far. The agents will store it.")


class AcceptedEvents(Accepted):
    dated: list[Dated] = Field([], description="The feedback that the server dated, in order.")


class BadEvents(InvalidInput):
    def __init__(self, faults: list[Fault]) -> None:
        first = faults[0]
        place = "The body" if first.index is None else f"The event at index {first.index}"
        field = f", field `{first.field}`" if first.field else ""
        super().__init__(f"{place}{field}: {first.message.removesuffix('.')}. No event was sent.")
        self.faults = faults


BODIES = (Events,)


@router.post(
    "/v1/events", status_code=202, openapi_extra=takes("Events"), response_model_exclude_defaults=True
)
async def send_events(
    key: Anyone, clients: TheClients, stores: TheStores, request: Request
) -> AcceptedEvents:
    """Answers 202 once Kafka has every event. A `search` key may send only feedback.

    After a 503, some of the events may have arrived. Sending them again under the same ids is safe.
    """
    events = await asyncio.to_thread(_read, await body(request, limits.BODY_BYTES), key)
    undated = [one for one in events if isinstance(one, Feedback) and "at" not in one.model_fields_set]
    for event in events:
        event.model_fields_set.update(("id", "at"))
    hidden = await _send(clients, events, key)
    records, readable = [FeedbackRecord.of(event) for event in undated], False
    # It is someone's decision of this moment, and their next page should show it.
    with suppress(Unavailable, TimeoutError):
        async with asyncio.timeout(STORE_SECONDS):
            await stores.feedback.add(record for record in records if record.candidate_id not in hidden)
        readable = True
    dated = [Dated(id=record.id, at=record.at, readable=readable) for record in records]
    return AcceptedEvents(accepted=len(events), dated=dated)


async def publish(clients: Clients, events: Sequence[Event], key: Key | None = None) -> Accepted:
    """Feedback records the key that sent it."""
    await _send(clients, events, key)
    return Accepted(accepted=len(events))


async def _send(clients: Clients, events: Sequence[Event], key: Key | None) -> set[str]:
    """Returns the people whom a `search` key may not see. Its feedback on them is left out, and it is not told."""
    for event in events:
        if key and isinstance(event, Feedback):
            event.key = key.label
    records, hidden = await asyncio.to_thread(_records, clients, events), set[str]()
    if key and key.role == "search":
        hidden = await clients.stores(Scope(key.tenant, lowered(key.groups))).profiles.hidden(
            map(key_of, events)
        )
    await clients.publisher.publish(record for record in records if record[1] not in hidden)
    return hidden


def _read(raw: bytes, key: Key) -> Sequence[Event]:
    try:
        events = Events.model_validate_json(raw).root
    except ValidationError as error:
        problems = error.errors(include_input=False, include_url=False)[:FAULTS_NAMED]
        raise BadEvents([_fault(problem) for problem in problems]) from None
    if key.role == "search" and not all(isinstance(event, Feedback) for event in events):
        raise Forbidden("This key has the role `search`, which may send only feedback; this needs `ingest`.")
    if others := [
        n for n, e in enumerate(events) if e.tenant != key.tenant and "tenant" in e.model_fields_set
    ]:
        sent = orjson.loads(raw)  # A null reads as `default`, and names no tenant.
        if named := [index for index in others if sent[index]["tenant"]]:
            raise Forbidden(
                f"The event at index {named[0]} names another tenant than this key's. "
                "Leave `tenant` out: the key decides. No event was sent."
            )
    for event in events:
        if event.tenant != key.tenant:
            event.tenant = key.tenant
    return events


def _fault(problem: ErrorDetails) -> Fault:
    # A place reads (index, the event's type, field, ...).
    place = problem["loc"]
    field = "type" if problem["type"].startswith("union_tag") else ".".join(map(str, place[2:]))
    message = problem["msg"].removeprefix("Value error, ")[:500]
    return Fault(index=int(place[0]) if place else None, field=field or None, message=message)


def _records(clients: Clients, events: Sequence[Event]) -> list[tuple[str, str, bytes]]:
    settings, now = clients.settings, datetime.now(UTC)
    topics, records = settings.topics, []
    for index, event in enumerate(events):
        try:
            check_retained(event, settings.retention.decisions_days, now)
        except InvalidInput as error:
            raise BadEvents([Fault(index=index, field="at", message=str(error))]) from None
        if len(value := encode(event)) > limits.EVENT_BYTES:
            message = f"It has {len(value):,} bytes, and the limit is {limits.EVENT_BYTES:,}"
            raise BadEvents([Fault(index=index, field=None, message=message)])
        bulk = _allowances.exceeded(event, now.timestamp())
        records.append((topics.for_event(event, bulk), key_of(event), value))
    return records
