"""User Behavior Insights 1.3 events, as feedback."""

from hashlib import blake2b
from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, Field, RootModel, ValidationError

from talentloop.schemas import limits
from talentloop.schemas.base import Lenient, Name
from talentloop.schemas.dates import Moment
from talentloop.schemas.errors import InvalidInput, reasons
from talentloop.schemas.events import Action, Feedback


class UbiObject(Lenient):
    object_id: Name | None = Field(None, description="The candidate's id.")


class UbiAttributes(Lenient):
    object: UbiObject | None = None


class UbiEvent(Lenient):
    action_name: Name = Field(description="`click`, or any other feedback action. The rest are ignored.")
    timestamp: Moment
    query_id: Name | None = Field(None, description="The search's `search_id`.")
    user_id: Name | None = None
    client_id: Name | None = None
    event_attributes: UbiAttributes | None = None


_OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, dict) else value)


class UbiEvents(RootModel[Annotated[list[UbiEvent], Field(max_length=limits.BATCH_EVENTS), _OneOrMany]]):
    """An array of events, or one by itself."""


def feedback_in(body: bytes) -> tuple[list[Feedback], int]:
    """The feedback, and how many events were about something else. One bad event refuses them all."""
    try:
        events = UbiEvents.model_validate_json(body).root
    except ValidationError as error:
        raise InvalidInput(f"{reasons(error)}. No event was sent.") from None
    found = []
    for index, event in enumerate(events):
        try:
            if fields := _fields(event):
                found.append(Feedback.model_validate(fields))
        except ValidationError as error:
            raise InvalidInput(f"The event at index {index}, {reasons(error)}. No event was sent.") from None
    return found, len(events) - len(found)


def _fields(event: UbiEvent) -> dict[str, Any] | None:
    """A site also logs clicks on its menus, and outside any search."""
    about = event.event_attributes and event.event_attributes.object
    action = event.action_name.lower()
    if action not in get_args(Action) or not (event.query_id and about and about.object_id):
        return None
    # UBI has no event id. The same event, sent again, gives the same one of ours.
    digest = blake2b(event.model_dump_json().encode(), digest_size=16).hexdigest()
    return {
        "type": "feedback",
        "id": f"ubi-{digest}",
        "at": event.timestamp,
        "action": action,
        "candidate_id": about.object_id,
        "search_id": event.query_id,
        "actor": event.user_id or None,
    }
