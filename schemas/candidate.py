"""A person, as the ATS describes them."""

from typing import Annotated

from pydantic import Field

from talentloop.schemas import limits
from talentloop.schemas.base import Id, Latitude, Lenient, Listed, Longitude, Name, Names, Scalar, Text, Years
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


class Candidate(Lenient):
    id: Id
    name: Name | None = Field(None, description="Shown with results. Never searched or ranked on.")
    title: Name | None = None
    summary: Text | None = Field(None, description="Free text, up to a whole résumé.")
    skills: Names = Field(default_factory=list)
    years_experience: Years | None = Field(None, description="Taken from `experience` when absent.")
    experience: Jobs = Field(default_factory=list)
    location: Location | None = None
    work_authorization: Names = Field(
        default_factory=list, description="Countries where the person may work."
    )
    clearances: Names = Field(default_factory=list)
    languages: Names = Field(default_factory=list)
    available_from: Month = None
    last_active: Moment | None = None
    attributes: dict[Name, Scalar | list[Scalar] | None] | None = Field(
        None, max_length=limits.LIST_ITEMS, description="Your own fields: for filters, never for ranking."
    )
