"""A search, as it is asked over HTTP and on the queries topic."""

from typing import Annotated, Literal

from pydantic import Field

from talentloop.schemas import limits
from talentloop.schemas.base import Id, Name, OrDefault, Strict, Text, Years
from talentloop.schemas.dates import Moment
from talentloop.schemas.filters import Few, Filters

Seniority = Literal["intern", "junior", "mid", "senior", "lead", "manager", "director", "executive"]
Facet = Literal["skills", "title", "city", "country", "seniority", "languages", "years"]


class Preferences(Strict):
    """What makes a better match. None of it excludes anyone."""

    title: Name | None = None
    seniority: Seniority | None = None
    skills: Few = []
    years: Years | None = Field(None, description="The experience that the job asks for.")
    keywords: Few = Field([], description="Telling words from the description or the example people.")


class Query(Strict):
    """What is looked for. A response shows it with `preferences` filled in: edit it and send it back."""

    text: Annotated[str, Field(max_length=limits.SEARCH_BOX_CHARACTERS)] | None = None
    job_id: Id | None = None
    job_description: Text | None = None
    like: list[Id] | None = Field(None, max_length=limits.EXAMPLE_PEOPLE)
    preferences: Preferences | None = Field(None, description="Replaces what would be read from the above.")
    filters: Filters | None = None


class Search(Query):
    search_id: Id | None = Field(None, description="Made up for you when absent.")
    expires_at: Moment | None = None
    size: Annotated[int, Field(ge=1, le=limits.PAGE_SIZE), OrDefault] = 20
    cursor: Name | None = Field(None, description="The next page of a frozen ranking; the query is not read.")
    explore: Annotated[bool, OrDefault] = Field(
        True, description="Shuffles near-ties a little, which training needs."
    )
    actor: Name | None = None
    explain: Annotated[bool, OrDefault] = Field(
        False, description="Adds each stage's rank and score, and L1's contributions."
    )
    facets: Annotated[list[Facet], Field(max_length=10), OrDefault] = []
