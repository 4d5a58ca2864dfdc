"""What an ATS tells us. The same JSON goes over HTTP and Kafka."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal, Self
from uuid import uuid4

from pydantic import Field, TypeAdapter, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from talentloop.schemas import limits
from talentloop.schemas.base import Id, Lenient, Name, OrDefault, Text
from talentloop.schemas.candidate import Attributes, Candidate, Location
from talentloop.schemas.dates import Moment
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.filters import Filters
from talentloop.schemas.requirements import Requirements
from talentloop.schemas.scope import DEFAULT_TENANT, Tenant

Action = Literal["apply", "click", "contact", "reply", "shortlist", "interview", "hire", "reject"]
RESTRICTIONS = frozenset(["do_not_contact", "consent_until", "visible_to"])
"""The fields that say who may find a person. Only an event that states one changes it."""
FURTHEST_AHEAD = timedelta(days=1)
TOO_FAR_AHEAD = "is more than a day ahead; check the sender's clock"


def new_id() -> str:
    return uuid4().hex


class Job(Lenient):
    id: Id
    title: Name | None = None
    description: Text | None = None
    filters: Filters | None = None
    location: Location | None = Field(None, description="A preference, which excludes nobody.")
    attributes: Attributes | None = None
    text: Annotated[str, Field(max_length=limits.SEARCH_BOX_CHARACTERS)] | None = Field(
        None, description="What the job's searches have in the search box."
    )
    requirements: Requirements | None = Field(
        None, description="In place of those read from the description."
    )

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.title or self.description):
            raise ValueError("a job needs a `title` or a `description`")
        return self


class Envelope(Lenient):
    id: Id = Field(description="Makes delivery idempotent.")
    at: Moment = Field(description="Orders events about one thing, whatever order they arrive in.")
    schema_version: Annotated[Literal[1], OrDefault] = 1
    tenant: Annotated[Tenant, OrDefault] = Field(DEFAULT_TENANT, description="Over HTTP the key decides.")

    ahead: SkipJsonSchema[int] = Field(0, exclude=True, repr=False)
    """Set by the agents: the microseconds that they took off `at`, which lay after the event's arrival."""

    @field_validator("at")
    @classmethod
    def _not_in_the_future(cls, at: datetime) -> datetime:
        if at > datetime.now(UTC) + FURTHEST_AHEAD:
            raise ValueError(TOO_FAR_AHEAD)
        return at


class CandidateUpserted(Envelope):
    """Replaces the profile, but for a `do_not_contact`, `consent_until` or `visible_to` left out or null."""

    type: Literal["candidate.upserted"]
    candidate: Candidate

    @field_validator("candidate", mode="before")
    @classmethod
    def _null_names_no_groups(cls, given: Any) -> Any:
        # Null would read as an empty list, which opens the person to every key.
        if isinstance(given, dict) and given.get("visible_to", ()) in (None, ""):
            return {name: value for name, value in given.items() if name != "visible_to"}
        return given


class CandidatePatched(Envelope):
    """Changes only the fields and attributes given. Null clears one."""

    type: Literal["candidate.patched"]
    candidate: Candidate


class CandidateErased(Envelope):
    """The id stays erased, whatever is sent afterwards, until a later `candidate.restored`."""

    type: Literal["candidate.erased"]
    candidate_id: Id


class CandidateRestored(Envelope):
    """Ends an erasure or a merge. Nothing erased returns."""

    type: Literal["candidate.restored"]
    candidate_id: Id


class CandidateMerged(Envelope):
    """The first leaves search, and its feedback counts for the second."""

    type: Literal["candidate.merged"]
    candidate_id: Id
    into: Id

    @model_validator(mode="after")
    def _two_people(self) -> Self:
        if self.candidate_id == self.into:
            raise ValueError("`into` must differ from `candidate_id`")
        return self


class JobUpserted(Envelope):
    type: Literal["job.upserted"]
    job: Job


class JobClosed(Envelope):
    type: Literal["job.closed"]
    job_id: Id


class Feedback(Envelope):
    """What a recruiter or a candidate did."""

    type: Literal["feedback"]
    action: Action
    candidate_id: Id
    search_id: Annotated[Id | None, OrDefault] = None
    job_id: Annotated[Id | None, OrDefault] = None
    actor: Name | None = None
    key: Name | None = Field(
        None, description="Over HTTP the server sets it, to the sender's key: NAME (ID)."
    )
    reason: Name | None = Field(None, description="`withdrew` and `position_filled` are no negative label.")
    undo: Annotated[bool, OrDefault] = Field(
        False, description="Takes back that action on that person and job."
    )

    @model_validator(mode="after")
    def _has_a_context(self) -> Self:
        if not (self.search_id or self.job_id):
            raise ValueError("feedback needs a `search_id` or a `job_id`")
        return self


CandidateEvent = CandidateUpserted | CandidatePatched | CandidateErased | CandidateRestored | CandidateMerged
JobEvent = JobUpserted | JobClosed
Event = Annotated[CandidateEvent | JobEvent | Feedback, Field(discriminator="type")]
EVENT: TypeAdapter[Event] = TypeAdapter(Event)


def key_of(event: Event) -> str:
    """The Kafka key: the id of the candidate or the job that the event is about."""
    match event:
        case CandidateUpserted() | CandidatePatched():
            return event.candidate.id
        case JobUpserted():
            return event.job.id
        case JobClosed():
            return event.job_id
    return event.candidate_id


def check_retained(event: Event, days: float, now: datetime) -> None:
    """Refuses feedback that retention would delete at once."""
    if isinstance(event, Feedback) and (age := (now - event.at) / timedelta(days=1)) > days:
        raise InvalidInput(
            f"The feedback is {age:,.0f} days old, and `retention.decisions_days` keeps it for {days:g}. "
            "Raise that setting for every role, and send it again."
        )


def encode(event: Event) -> bytes:
    """JSON with only the fields that were given, so that a patch stays a patch."""
    return event.model_dump_json(exclude_unset=True).encode()
