"""Hard filters: no result breaks one, and an unknown value passes none."""

from datetime import date
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from talentloop.schemas import limits
from talentloop.schemas.base import Id, Latitude, Listed, Longitude, Name, OrDefault, Scalar, Strict, Years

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


class Filters(Strict):
    title: Name | None = Field(None, description="Whole words of the current title.")
    skills: Few = Field([], description="All of them.")
    min_years: Years | None = None
    max_years: Years | None = None
    work_authorization: Few = Field([], description="A country, or several that must all be held.")
    clearance: Few = Field([], description="A clearance, or several that must all be held.")
    languages: Few = Field([], description="All of them.")
    available_by: date | None = None
    location: Area | None = None
    attributes: Annotated[dict[Name, OneOf], Field(max_length=limits.FILTER_ITEMS), OrDefault] = Field(
        {}, description="Each must equal the value, or one of a list."
    )
    candidate_ids: Ids | None = Field(
        None, description="Ranks only these people. An empty list finds nobody."
    )
    exclude_ids: Annotated[Ids, OrDefault] = []


class JobArea(Area):
    model_config = ConfigDict(extra="ignore")


class JobFilters(Filters):
    """Filters inside an event, where unknown fields are ignored."""

    model_config = ConfigDict(extra="ignore")

    location: JobArea | None = None
