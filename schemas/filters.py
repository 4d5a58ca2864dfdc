"""Hard filters: no result breaks one, and an unknown value passes none."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from talentloop.schemas import limits
from talentloop.schemas.base import Id, Latitude, Listed, Longitude, Name, OrDefault, Scalar, Strict, Years
from talentloop.schemas.candidate import DegreeLevel
from talentloop.schemas.dates import Moment

Seniority = Literal["intern", "junior", "mid", "senior", "lead", "manager", "director", "executive"]
Few = Annotated[list[Name], Field(max_length=limits.FILTER_ITEMS), Listed]
Ids = Annotated[list[Id], Field(max_length=limits.FILTER_IDS)]
OneOf = Scalar | Annotated[list[Scalar], Field(max_length=limits.LIST_ITEMS)]


class Area(Strict):
    city: Name | None = None
    region: Name | None = None
    country: Name | None = None
    lat: Latitude | None = None
    lon: Longitude | None = None
    radius_km: float | None = Field(None, gt=0, le=20_000)
    remote: bool | None = Field(
        None, description="Alone: only people open to remote work. With a place: they pass wherever they are."
    )

    @model_validator(mode="after")
    def _has_a_centre(self) -> Self:
        if (self.lat is None) != (self.lon is None):
            raise ValueError("give both `lat` and `lon`, or neither")
        if self.radius_km and not self.city and self.lat is None:
            raise ValueError("`radius_km` needs a `city`, or `lat` and `lon`")
        if self.lat is not None and not self.radius_km:
            raise ValueError("`lat` and `lon` need a `radius_km`")
        return self


class Comparison(Strict):
    """What an attribute must be, in place of a value."""

    model_config = ConfigDict(serialize_by_alias=True)

    gte: float | date | None = Field(None, description="A number or a date, which passes too.")
    lte: float | date | None = None
    other_than: OneOf | None = Field(
        None, alias="not", description="None of these values. People without the attribute pass."
    )

    @model_validator(mode="after")
    def _compares(self) -> Self:
        if self.gte is None and self.lte is None and self.other_than is None:
            raise ValueError("give `gte`, `lte` or `not`")
        if self.gte is not None and self.lte is not None and type(self.gte) is not type(self.lte):
            raise ValueError("`gte` and `lte` must be two numbers or two dates")
        return self


class Filters(Strict):
    title: Name | None = Field(None, description="Whole words of the current title.")
    skills: Few = Field([], description="All of them.")
    min_years: Years | None = None
    max_years: Years | None = None
    work_authorization: Few = Field([], description="A country, or several that must all be held.")
    clearance: Few = Field([], description="A clearance, or several that must all be held.")
    languages: Few = Field([], description="All of them.")
    available_by: date | None = None
    min_degree: Annotated[DegreeLevel | None, OrDefault] = Field(
        None, description="A finished degree of that level or above."
    )
    certificates: Few = Field([], description="All of them, held.")
    seniority: Annotated[list[Seniority], Field(max_length=limits.FILTER_ITEMS), Listed] = Field(
        [], description="The level of the current title is one of these."
    )
    active_since: Annotated[Moment | None, OrDefault] = Field(None, description="A date or a time.")
    location: Area | None = None
    locations: Annotated[list[Area], Field(max_length=limits.FILTER_ITEMS), OrDefault] = Field(
        [], description="Any of these areas."
    )
    attributes: Annotated[
        dict[Name, OneOf | Comparison], Field(max_length=limits.FILTER_ITEMS), OrDefault
    ] = Field({}, description="Each must equal the value or one of a list, or meet a comparison.")
    applied: Annotated[bool, OrDefault] = Field(
        False, description="With `job_id`: only that job's applicants."
    )
    finalists: Annotated[bool, OrDefault] = Field(
        False, description="Only people who were interviewed for a similar job, and not hired for it."
    )
    candidate_ids: Ids | None = Field(
        None, description="Ranks only these people. An empty list finds nobody."
    )
    exclude_ids: Annotated[Ids, OrDefault] = []
