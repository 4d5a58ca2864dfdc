"""What an ATS tells us. The same JSON goes over HTTP and Kafka."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal, Self
from uuid import uuid4

from pydantic import Field, TypeAdapter, field_validator, model_validator

from talentloop.schemas.base import Id, Lenient, Name, OrDefault, Text
from talentloop.schemas.candidate import Attributes, Candidate, Location
from talentloop.schemas.dates import Moment
from talentloop.schemas.filters import JobFilters
from talentloop.schemas.scope import DEFAULT_TENANT, Tenant

Action = Literal["apply", "click", "contact", "reply", "shortlist", "interview", "hire", "reject"]


def new_id() -> str:
    return uuid4().hex


class Job(Lenient):
    id: Id
    title: Name | None = None
    description: Text | None = None
    filters: JobFilters | None = None
    location: Location | None = Field(None, description="A preference, which excludes nobody.")
    attributes: Attributes | None = None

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

    @field_validator("at")
    @classmethod
    def _not_in_the_future(cls, at: datetime) -> datetime:
        # One wrong clock would otherwise outrank every later update.
        if at > datetime.now(UTC) + timedelta(days=1):
            raise ValueError("is more than a day ahead; check the sender's clock")
        return at


class CandidateUpserted(Envelope):
    """Replaces the profile."""

    type: Literal["candidate.upserted"]
    candidate: Candidate


class CandidatePatched(Envelope):
    """Changes only the fields given. Null clears a field."""

    type: Literal["candidate.patched"]
    candidate: Candidate


class CandidateErased(Envelope):
    """The id stays erased, whatever is sent afterwards, until a later `candidate.restored`."""

    type: Literal["candidate.erased"]
    candidate_id: Id


class CandidateRestored(Envelope):
    """Later updates count again. Nothing erased returns."""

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


def encode(event: Event) -> bytes:
    """JSON with only the fields that were given, so that a patch stays a patch."""
    return event.model_dump_json(exclude_unset=True).encode()
