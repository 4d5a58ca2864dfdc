"""What a job asks of a person, one requirement at a time."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, StringConstraints, model_validator

from talentloop.schemas.base import Listed, OrDefault, Strict, Years
from talentloop.schemas.candidate import DegreeLevel

MOST_REQUIREMENTS = 120
MOST_ALTERNATIVES = 20
ALTERNATIVE_CHARACTERS = 200

Kind = Literal[
    "role",
    "skill",
    "certificate",
    "degree",
    "language",
    "clearance",
    "years",
    "place",
    "employer",
    "industry",
]
Need = Literal["must", "nice", "exclude"]
Alternative = Annotated[str, StringConstraints(max_length=ALTERNATIVE_CHARACTERS)]


class Requirement(Strict):
    """It orders people and removes nobody: those who meet every must and every exclusion come first."""

    kind: Kind
    any_of: Annotated[list[Alternative], Field(max_length=MOST_ALTERNATIVES), Listed] = Field(
        [], description="One of them is enough. For a degree, the lowest level that will do. Empty for years."
    )
    need: Annotated[Need, OrDefault] = "must"
    min_years: Years | None = Field(None, description="Of experience, or with this skill.")
    max_years: Years | None = Field(None, description="Only for years.")
    fields: Annotated[list[Alternative], Field(max_length=MOST_ALTERNATIVES), Listed] = Field(
        [], description="Only for a degree: the subjects, of which one is enough."
    )
    radius_km: float | None = Field(None, gt=0, le=20_000, description="Only for a place; 50 when absent.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.kind == "years":
            if self.any_of or (self.min_years is None and self.max_years is None):
                raise ValueError("a requirement of years takes `min_years` or `max_years`, and no `any_of`")
            if self.max_years is not None and (self.min_years or 0) > self.max_years:
                raise ValueError("`min_years` is above `max_years`")
        elif not self.any_of:
            raise ValueError(f"name the {self.kind} in `any_of`")
        if self.kind == "degree" and not set(self.any_of) <= set(get_args(DegreeLevel)):
            raise ValueError(
                f"a degree is one of {', '.join(get_args(DegreeLevel))}; subjects go in `fields`"
            )
        for name, kinds in _ONLY_FOR.items():
            if getattr(self, name) and self.kind not in kinds:
                raise ValueError(f"`{name}` is for {' and '.join(kinds)}, not for {self.kind}")
        return self

    @property
    def label(self) -> str:
        """As a recruiter would say it: "PHR or SHRM-CP", "2 to 5 years"."""
        named, least, most = " or ".join(self.any_of), self.min_years, self.max_years
        if self.kind == "degree":
            return f"{named} degree" + (f" in {' or '.join(self.fields)}" if self.fields else "")
        if most is not None:
            return f"{least:g} to {most:g} years" if least else f"at most {most:g} years"
        if self.kind == "years":
            return f"{least:g}+ years"
        return f"{least:g}+ years of {named}" if least else named


_ONLY_FOR = {
    "min_years": ("years", "skill"),
    "max_years": ("years",),
    "fields": ("degree",),
    "radius_km": ("place",),
}

Requirements = Annotated[list[Requirement], Field(max_length=MOST_REQUIREMENTS)]
