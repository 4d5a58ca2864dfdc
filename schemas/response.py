"""The answer to a search."""

from typing import Any

from pydantic import BaseModel, Field

from talentloop.schemas.filters import Filters
from talentloop.schemas.result import Criterion, Result
from talentloop.schemas.search import Query


class FacetValue(BaseModel):
    value: str
    count: int = Field(description="The `total` of the same search with `filters` set.")
    filters: dict[str, Any] = Field(
        {}, description="What a click sets in the search's filters. Each field replaces the one there."
    )


class BoxReading(BaseModel):
    """How the syntax of the search box was read."""

    required: str = Field(description="What must hold, with every operator and bracket written out.")
    preferred: list[str] = Field(description="The words that only rank.")
    unused: list[str] = Field(description="Each part that was not used as typed, and why.")


class SearchResponse(BaseModel):
    search_id: str
    model: str = Field(description='The registry version that ranked it; "0" is the shipped cold start.')
    results: list[Result]
    cursor: str | None
    total: int = Field(description="How many people pass the filters and what the search box requires.")
    ranked: int = Field(description="How many of them were ranked: those that paging reaches.")
    qualified: int | None = Field(
        None,
        description="How many of the total meet every must; null for a search that has none. "
        "Beyond those retrieved, a role counts only by the words of a title.",
    )
    notes: list[str] = Field([], description="Why nobody was found, or nobody qualifies, in sentences.")
    box: BoxReading | None = Field(None, description="Null for plain words, and on later pages.")
    facets: dict[str, list[FacetValue]] = Field({}, description="The commonest values among the best people.")
    query: Query | None = Field(description="Null on later pages.")
    job_filters: Filters | None = Field(None, description="The stored job's filters, which applied as well.")
    degraded: list[str] = []
    timings_ms: dict[str, float]


class SuitedJob(BaseModel):
    """An open job, judged against one person."""

    job_id: str
    title: str | None
    score: float = Field(description="From 0 to 1. From 0.5, the person meets every must.")
    fit: float | None
    qualified: bool | None
    reason: str
    criteria: list[Criterion]


class Fault(BaseModel):
    index: int | None = Field(description="The event's place in its batch, from 0.")
    field: str | None
    message: str


class Problem(BaseModel):
    code: str
    message: str
    details: list[Fault] = Field([], exclude_if=lambda details: not details)


class Failure(BaseModel):
    error: Problem


class SearchFailure(Failure):
    search_id: str
