"""Events over HTTP: all are sent to Kafka, or none."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, RootModel, ValidationError
from pydantic_core import ErrorDetails

from talentloop.schemas import limits
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.events import Event, Feedback, encode, key_of
from talentloop.schemas.response import Fault
from talentloop.schemas.topics import Topics
from talentloop.serving.api.access import Anyone, Forbidden
from talentloop.serving.api.bodies import body, takes
from talentloop.serving.api.context import TheEngine
from talentloop.serving.search.engine import Engine

router = APIRouter(tags=["events"])
FAULTS_NAMED = 100


class Events(RootModel[Annotated[list[Event], Field(max_length=limits.BATCH_EVENTS)]]):
    """A batch of events."""


class Accepted(BaseModel):
    accepted: int


class BadEvents(InvalidInput):
    def __init__(self, faults: list[Fault]) -> None:
        first = faults[0]
        place = "The body" if first.index is None else f"The event at index {first.index}"
        field = f", field `{first.field}`" if first.field else ""
        super().__init__(f"{place}{field}: {first.message}. No event was sent.")
        self.faults = faults


@router.post("/v1/events", status_code=202, openapi_extra=takes("Events"))
async def send_events(key: Anyone, engine: TheEngine, request: Request) -> Accepted:
    """Answers 202 once Kafka has every event. A `search` key may send only feedback."""
    events = await asyncio.to_thread(_read, await body(request, limits.BODY_BYTES))
    if key.role == "search" and not all(isinstance(event, Feedback) for event in events):
        raise Forbidden("This key has the role `search`, which may send only feedback; this needs `ingest`.")
    return await publish(engine, events)


async def publish(engine: Engine, events: Sequence[Event]) -> Accepted:
    await engine.publisher.publish(await asyncio.to_thread(_records, engine.settings.topics, events))
    return Accepted(accepted=len(events))


def _read(raw: bytes) -> list[Event]:
    try:
        return Events.model_validate_json(raw).root
    except ValidationError as error:
        problems = error.errors(include_input=False, include_url=False)[:FAULTS_NAMED]
        raise BadEvents([_fault(problem) for problem in problems]) from None


def _fault(problem: ErrorDetails) -> Fault:
    # A place reads (index, the event's type, field, ...).
    place = problem["loc"]
    field = "type" if problem["type"].startswith("union_tag") else ".".join(map(str, place[2:]))
    message = problem["msg"].removeprefix("Value error, ")[:500]
    return Fault(index=int(place[0]) if place else None, field=field or None, message=message)


def _records(topics: Topics, events: Sequence[Event]) -> list[tuple[str, str, bytes]]:
    records = [(topics.for_event(event), key_of(event), encode(event)) for event in events]
    for index, (_, _, value) in enumerate(records):
        if len(value) > limits.EVENT_BYTES:
            message = f"It has {len(value):,} bytes, and the limit is {limits.EVENT_BYTES:,}"
            raise BadEvents([Fault(index=index, field=None, message=message)])
    return records
