"""The answer to a search."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from talentloop.schemas.candidate import Location
from talentloop.schemas.filters import Filters
from talentloop.schemas.search import Query


class Headline(BaseModel):
    name: str | None = None
    title: str | None = None
    company: str | None = None
    location: Location | None = None
    years_experience: float | None = None
    skills: list[str] = []
    last_active: datetime | None = None


class Criterion(BaseModel):
    kind: Literal["title", "seniority", "skill", "years"]
    wanted: str
    met: bool | None = Field(description="Null where the profile does not say.")


class Evidence(BaseModel):
    field: str
    text: str = Field(description="Plain text from the profile, never markup.")
    spans: list[tuple[int, int]] = Field(description="Start and end of each match, in code points.")


class StageRank(BaseModel):
    rank: int = Field(description="Counted from 1.")
    score: float


class Explanation(BaseModel):
    stages: dict[str, StageRank | None] = Field(
        description="bm25, vector, fused, l1, l2 and final; null where the stage did not see the person."
    )
    features: dict[str, float | None]
    contributions: dict[str, float] = Field(description="What each feature added to L1's score.")


class Result(BaseModel):
    candidate_id: str
    score: float
    profile: Headline
    criteria: list[Criterion] = []
    evidence: list[Evidence] = []
    explanation: Explanation | None = None


class FacetValue(BaseModel):
    value: str
    count: int


class SearchResponse(BaseModel):
    search_id: str
    model: str = Field(description='The registry version that ranked it; "0" is the shipped cold start.')
    results: list[Result]
    cursor: str | None
    total: int = Field(description="How many people pass the filters and what the search box requires.")
    ranked: int = Field(description="How many of them were ranked: those that paging reaches.")
    facets: dict[str, list[FacetValue]] = Field({}, description="Counted over those ranked.")
    query: Query | None = Field(description="Null on later pages.")
    job_filters: Filters | None = Field(None, description="The stored job's filters, which applied as well.")
    degraded: list[str] = []
    timings_ms: dict[str, float]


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
