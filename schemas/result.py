"""One person in the answer to a search, and the proof of why they are there."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from talentloop.schemas.candidate import Location
from talentloop.schemas.requirements import Need

Verdict = Literal["met", "missed", "unknown"]
CriterionKind = Literal[
    "title", "seniority", "skill", "years", "certificate", "degree", "language", "clearance", "place",
    "employer", "industry",
]  # fmt: skip


class Headline(BaseModel):
    name: str | None = None
    title: str | None = None
    company: str | None = None
    location: Location | None = None
    years_experience: float | None = None
    skills: list[str] = []
    last_active: datetime | None = None


class Evidence(BaseModel):
    field: str
    text: str = Field(description="Plain text from the profile, never markup.")
    spans: list[tuple[int, int]] = Field(description="Start and end of each match, in code points.")


class Criterion(BaseModel):
    """One requirement, judged against one person."""

    kind: CriterionKind = Field(description="The requirement's kind; `title` for a role.")
    wanted: str
    label: str = Field("", description='As a recruiter would say it: "5+ years", "PHR or SPHR".')
    met: bool | None = Field(
        description="Null where the profile does not say. An exclusion is met by those who do not have the thing."
    )
    need: Need = "nice"
    verdict: Verdict = "unknown"
    requirement: int | None = Field(None, description="Its place in the first page's `query.requirements`.")
    proof: Evidence | None = Field(
        None, description='The words that show a tick, or a miss such as "studying for the CPA exam".'
    )
    note: str | None = Field(None, description='Such as "pending", "not shown" or "an earlier job".')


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
    score: float = Field(description="Falls down the page, and means nothing outside this search.")
    fit: float | None = Field(
        None, description="From 0 to 1, whoever else is ranked: the figure to store. 0.5 and up is qualified."
    )
    qualified: bool | None = Field(None, description="Meets every must. Null for a search that has none.")
    reason: str = Field("", description="Why the person ranks here, in a sentence.")
    explored: bool = Field(False, description="Exploration chose this place among near-ties.")
    finalist: bool = Field(False, description="Came far for another job.")
    hired: bool = Field(False, description="Was hired for some job.")
    profile: Headline
    criteria: list[Criterion] = []
    evidence: list[Evidence] = []
    explanation: Explanation | None = None
