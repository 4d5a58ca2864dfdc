"""A Kafka record's value, as an event."""

from collections.abc import Iterable
from uuid import UUID

from pydantic import ValidationError

from talentloop.infra.settings import Settings
from talentloop.schemas import limits
from talentloop.schemas.decision import Decision
from talentloop.schemas.errors import InvalidInput, reasons
from talentloop.schemas.events import EVENT, Event
from talentloop.schemas.topics import Topics

_ID_BYTES = {0: 4, 1: 16}
"""After a frame's first byte: a schema's number, or its GUID. No JSON begins with either byte."""
_ID_HEADER = "__value_schema_id"


async def as_json(
    settings: Settings, value: bytes | None, headers: Iterable[tuple[str, bytes | None]] = ()
) -> bytes:
    """A record's value without a schema registry's framing; any other value, as it is.

    Raises `InvalidInput` for a record that cannot be read, and `Unavailable` while the registry is away.
    """
    value = value or b""
    if headers and value and (frame := dict(headers).get(_ID_HEADER)):
        value = frame + value
    if not value or not (size := _ID_BYTES.get(value[0])) or len(value) <= size:
        return value
    named, payload = value[1 : 1 + size], value[1 + size :]
    schema_id = UUID(bytes=named) if value[0] else int.from_bytes(named)
    if settings.kafka.registry_url:
        from talentloop.infra.kafka.schema_registry import read

        return await read(settings.kafka, schema_id, payload)
    if payload.lstrip().startswith(b"{"):
        return payload
    raise InvalidInput(
        f"The record is framed with schema {schema_id} of a registry. Set `kafka.registry_url`, then replay."
    )


def decode(topics: Topics, topic: str, value: bytes | None) -> Event | Decision:
    """What a record on one of the agents' topics says. Raises `InvalidInput` and nothing else."""
    if not value:
        raise InvalidInput(
            "The record has no value, and a tombstone erases nobody. To erase a person, send "
            '{"type": "candidate.erased", "id": ..., "at": ..., "candidate_id": ...}.'
        )
    if len(value) > limits.EVENT_BYTES and topic != topics.decisions:
        raise InvalidInput(f"The event has {len(value):,} bytes; shorten it to {limits.EVENT_BYTES:,}.")
    try:
        return (
            Decision.model_validate_json(value) if topic == topics.decisions else EVENT.validate_json(value)
        )
    except ValidationError as error:
        raise InvalidInput(reasons(error)) from None
    except Exception as error:
        # Odd input can make a parser raise what pydantic does not expect.
        raise InvalidInput(f"The record cannot be read ({type(error).__name__}).") from None


def rightful_topic(topics: Topics, topic: str, item: Event | Decision) -> str:
    """Where something that was found on `topic` belongs."""
    right = topics.decisions if isinstance(item, Decision) else topics.for_event(item)
    return topic if topic in (topics.imports, topics.overflow) and right != topics.decisions else right
