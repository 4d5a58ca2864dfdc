"""A saved search, and a person who came to meet it."""

from typing import Literal

from pydantic import BaseModel, Field

from talentloop.schemas.base import Lenient, Name, Strict
from talentloop.schemas.dates import Moment
from talentloop.schemas.filters import Filters
from talentloop.schemas.requirements import Requirement
from talentloop.schemas.search import Query, Search


class NewSavedSearch(Strict):
    name: Name = Field(min_length=1)
    search: Search
    actor: Name | None = Field(None, description="Who wants to be told. It comes back with each match.")


class SavedSearch(BaseModel):
    """As it is stored."""

    format: Literal[1] = 1
    id: str
    name: str
    actor: str | None = None
    saved_at: Moment
    groups: list[str] | None = None
    """Of the key that saved it. Only people whom that key may find can match."""
    closed: bool = False
    """Whether it filters by an attribute that is closed to `search` keys, which then do not see it."""
    search: Query
    musts: list[Requirement]
    """With `filters` and `texts`, what a person must meet, as it was read when the search was saved."""
    filters: list[Filters]
    texts: list[str]
    """Search boxes, whose syntax binds."""


class MatchedSearch(Lenient):
    id: str
    name: str
    actor: str | None
    job_id: str | None


class Match(Lenient):
    """A person, and the saved searches that one change of their profile made them meet."""

    type: Literal["candidate.matched"] = "candidate.matched"
    schema_version: Literal[1] = 1
    at: Moment
    tenant: str
    candidate_id: str
    saved_searches: list[MatchedSearch]
