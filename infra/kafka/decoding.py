"""A Kafka record's value, as an event."""

from pydantic import ValidationError

from talentloop.schemas import limits
from talentloop.schemas.decision import Decision
from talentloop.schemas.errors import InvalidInput, reasons
from talentloop.schemas.events import EVENT, Event
from talentloop.schemas.topics import Topics


def decode(topics: Topics, topic: str, value: bytes | None) -> Event | Decision:
    """What a record on one of the agents' topics says. Raises `InvalidInput` and nothing else."""
    if not value:
        raise InvalidInput("The record is empty. Send an event; to remove a person, `candidate.erased`.")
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
    return topic if (topic, right) == (topics.imports, topics.candidates) else right
