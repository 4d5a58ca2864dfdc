"""A person, as the ATS describes them."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from talentloop.schemas import limits
from talentloop.schemas.base import (
    Id,
    Latitude,
    Lenient,
    Listed,
    Longitude,
    Name,
    Names,
    OrDefault,
    Scalar,
    Text,
    Years,
)
from talentloop.schemas.dates import Moment, Month


class Experience(Lenient):
    title: Name | None = None
    company: Name | None = None
    start: Month = None
    end: Month = Field(None, description='Absent, empty or "present" for a job that goes on.')
    description: Text | None = None


Jobs = Annotated[list[Experience], Field(max_length=limits.LIST_ITEMS), Listed]


class Location(Lenient):
    city: Name | None = None
    region: Name | None = Field(None, description="A state or province, to tell cities of one name apart.")
    country: Name | None = Field(None, description="An ISO code or a name.")
    lat: Latitude | None = None
    lon: Longitude | None = None
    remote: bool | None = Field(None, description="Open to remote work.")


DegreeLevel = Literal["secondary", "vocational", "associate", "bachelor", "master", "doctorate"]
"""From the lowest to the highest."""
CertificateStatus = Literal["held", "pending", "expired"]


class Education(Lenient):
    school: Name | None = None
    degree: Name | None = None
    level: Annotated[DegreeLevel | None, OrDefault] = None
    field: Name | None = None
    start: Month = None
    end: Month = None
    finished: bool | None = None


class Certificate(Lenient):
    """A licence or a certificate."""

    name: Name
    status: Annotated[CertificateStatus, OrDefault] = "held"


def _named(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


Schooling = Annotated[list[Education], Field(max_length=limits.LIST_ITEMS), Listed]
Certificates = Annotated[
    list[Annotated[Certificate, BeforeValidator(_named, json_schema_input_type=Certificate | Name)]],
    Field(max_length=limits.LIST_ITEMS),
    Listed,
]
Attributes = Annotated[dict[Name, Scalar | list[Scalar] | None], Field(max_length=limits.LIST_ITEMS)]


class Candidate(Lenient):
    id: Id
    name: Name | None = Field(None, description="Shown with results. Never searched or ranked on.")
    title: Name | None = None
    summary: Text | None = Field(None, description="Free text, up to a whole résumé.")
    resume: Text | None = Field(None, description="A résumé's whole text. It fills the fields left out.")
    emails: Names = Field(default_factory=list)
    phones: Names = Field(default_factory=list)
    skills: Names = Field(default_factory=list)
    years_experience: Years | None = Field(None, description="Taken from `experience` when absent.")
    experience: Jobs = Field(default_factory=list)
    education: Schooling = Field(default_factory=list)
    certificates: Certificates = Field(default_factory=list, description="A plain name is one that is held.")
    location: Location | None = None
    work_authorization: Names = Field(
        default_factory=list, description="Countries where the person may work."
    )
    clearances: Names = Field(default_factory=list)
    languages: Names = Field(default_factory=list)
    available_from: Month = None
    last_active: Moment | None = None
    attributes: Attributes | None = Field(
        None, description="Your own fields, for filters. Ranking reads only those in `learning.attributes`."
    )
    do_not_contact: bool | None = Field(None, description="Takes the person out of search.")
    consent_until: Month = Field(None, description="After this day, the person is out of search.")
    visible_to: Names = Field(default_factory=list, description="Only keys of these groups see the person.")
