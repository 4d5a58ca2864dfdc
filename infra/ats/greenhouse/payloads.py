"""The parts of Greenhouse's messages that we read."""

from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from talentloop.infra.settings import Settings
from talentloop.schemas.base import Id, Lenient, Listed, Names
from talentloop.schemas.dates import Moment, read_month
from talentloop.schemas.events import EVENT, Event

LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
"""The time of what should count only until someone who knows more says otherwise."""


class Message(Lenient):
    action: str
    payload: Any = None


class Delivery(NamedTuple):
    action: str
    payload: Any
    digest: str
    at: datetime
    settings: Settings
    """For the tenant whose secret signed it."""

    def ours(self, greenhouse_id: str) -> str:
        return self.settings.greenhouse.id_prefix + greenhouse_id

    def event(self, kind: str, part: str = "", **fields: Any) -> Event:
        """Its id comes from the message, so a redelivery has the same."""
        own = {
            "type": kind,
            "id": f"greenhouse-{self.digest}{part}",
            "at": self.at,
            "tenant": self.settings.tenant,
        }
        return EVENT.validate_python(own | fields)


def _day(value: Any) -> date | None:
    """Greenhouse writes the month first. One odd date must not hold up a hire."""
    with suppress(ValueError):
        return read_month(str(value or ""), "mdy")
    return None


class Named(Lenient):
    name: str | None = None


class Reason(Named):
    type: Named | None = None


class Employment(Lenient):
    company_name: str | None = None
    title: str | None = None
    start_date: Annotated[date | None, BeforeValidator(_day)] = None
    end_date: Annotated[date | None, BeforeValidator(_day)] = None


class Studies(Lenient):
    school_name: str | None = None
    degree: str | None = None
    discipline: str | None = None
    start_date: Annotated[date | None, BeforeValidator(_day)] = None
    end_date: Annotated[date | None, BeforeValidator(_day)] = None


class Contact(Lenient):
    value: str | None = None


class GreenhouseCandidate(Lenient):
    id: Id
    first_name: str | None = None
    last_name: str | None = None
    title: str | None = None
    company: str | None = None
    is_private: bool | None = None
    can_email: bool | None = None
    email_addresses: Annotated[list[Contact], Listed] = []
    phone_numbers: Annotated[list[Contact], Listed] = []
    educations: Annotated[list[Studies], Listed] = []
    employments: Annotated[list[Employment], Listed] = []
    tags: Names | None = None


Town = Annotated[
    str | None, BeforeValidator(lambda value: value.get("name") if isinstance(value, dict) else value)
]


class Office(Named):
    location: Town = None


class Opening(Named):
    id: Id
    status: str | None = None
    offices: Annotated[list[Office], Listed] = []

    @property
    def town(self) -> str | None:
        """Of the first office that has one. An office without is mostly named after its town."""
        stated = [office.location for office in self.offices] + [office.name for office in self.offices]
        return next(filter(None, stated), None)


class Application(Lenient):
    id: Id
    candidate: GreenhouseCandidate
    job: Opening | None = None
    jobs: Annotated[list[Opening], Listed] = []
    status: str | None = None
    prospect: bool | None = None
    current_stage: Named | None = None
    rejection_reason: Reason | None = None
    applied_at: Moment | None = None
    rejected_at: Moment | None = None
    last_activity_at: Moment | None = None


class AboutApplication(Lenient):
    application: Application


class DeletedApplication(Lenient):
    candidate_id: Id
    job_id: Id | None = None


class AboutDeletion(Lenient):
    application: DeletedApplication


class AboutCandidate(Lenient):
    candidate: GreenhouseCandidate


class AboutPerson(Lenient):
    person: GreenhouseCandidate


class Duplicate(Lenient):
    id: Id
    into: Id = Field(alias="new_candidate_id")


class AboutMerge(Lenient):
    person: Duplicate


class Anonymized(Lenient):
    candidate_id: Id
    anonymized_fields: Names = []


class AboutJob(Lenient):
    job: Opening


class Post(Lenient):
    job_id: Id | None = None
    title: str | None = None
    location: Town = None
    content: str | None = None
    internal_content: str | None = None
