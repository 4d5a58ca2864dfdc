"""What came of each version's searches, overall and week by week."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from statistics import median
from typing import NamedTuple

from pydantic import BaseModel, Field

from talentloop.infra.stores import Stores
from talentloop.infra.stores.state.feedback import FeedbackRecord, effective

MOST_WEEKS = 104
ADVANCES = ("shortlist", "interview", "hire")
_CLOCK_SKEW = timedelta(minutes=5)
"""Feedback is dated by its sender's clock, so it may seem to come this long before its page."""

Context = tuple[str | None, str | None]
"""A job's id, or else that of a search without a job."""


class Outcome(BaseModel):
    version: str
    week: date | None = Field(description="Its Monday, in UTC.")
    searches: int
    shown: int = Field(description="People shown for the first time for a job, or in a search without one.")
    shortlisted: int = Field(description="Those of them who were then shortlisted, interviewed or hired.")
    shortlist_rate: float | None
    jobs: int = Field(description="First searched for here. A search without a job counts as one.")
    hours_to_first_shortlist: float | None = Field(description="The median, over those that have one.")
    hires: int = Field(description="Of the people shown, whenever the hire came.")


class Outcomes(BaseModel):
    by_version: list[Outcome]
    by_week: list[Outcome] = Field(description="Oldest first.")


class Showing(NamedTuple):
    version: str
    at: datetime
    context: Context
    people: Sequence[str]
    first_page: bool


@dataclass
class _Counts:
    searches: int = 0
    shown: int = 0
    shortlisted: int = 0
    jobs: int = 0
    hires: int = 0
    hours: list[float] = field(default_factory=list)


async def read_outcomes(stores: Stores, weeks: int) -> Outcomes:
    """For this week and the ones before it."""
    since = datetime.combine(_monday(datetime.now(UTC)) - timedelta(weeks=weeks - 1), time(), UTC)
    departures, jobs, showings = await stores.profiles.departures(), {}, []
    async for page in stores.decisions.scan(since):
        jobs[page.search_id] = job_id = page.query.job_id
        people = [departures.survivor(person) for person in page.candidates[: page.shown]]
        showings.append(
            Showing(page.model, page.at, context(job_id, page.search_id), people, not page.offset)
        )
    advances: list[FeedbackRecord] = []
    async for records in stores.feedback.pages(since):
        placed, _ = await stores.feedback.with_jobs([one for one in records if one.action in ADVANCES])
        advances += placed
    return outcomes(showings, effective(advances, jobs, departures))


def outcomes(showings: Iterable[Showing], advances: Iterable[FeedbackRecord]) -> Outcomes:
    """Both oldest first. A person counts for the version that first showed them, if they advanced only later."""
    counts: dict[tuple[date | None, str], _Counts] = defaultdict(_Counts)
    began: dict[Context, Showing] = {}
    first: dict[tuple[Context, str], Showing] = {}

    def rows(showing: Showing) -> list[_Counts]:
        return [counts[week, showing.version] for week in (None, _monday(showing.at))]

    for showing in showings:
        new = [
            person
            for person in set(showing.people)  # two records on a page may since have been merged
            if first.setdefault((showing.context, person), showing) is showing
        ]
        for row in rows(showing):
            row.searches += showing.first_page
            row.shown += len(new)
            row.jobs += began.setdefault(showing.context, showing) is showing
    advanced: set[tuple[Context, str]] = set()
    hired: set[tuple[Context, str]] = set()
    for record in advances:
        subject = context(record.job_id, record.search_id), record.candidate_id
        if (shown := first.get(subject)) and record.at >= shown.at - _CLOCK_SKEW:
            for row in rows(shown):
                row.shortlisted += subject not in advanced
                row.hires += record.action == "hire" and subject not in hired
            advanced.add(subject)
            hired.update([subject] if record.action == "hire" else ())
            if opening := began.pop(subject[0], None):
                for row in rows(opening):
                    row.hours.append(max((record.at - opening.at) / timedelta(hours=1), 0))
    found = [_outcome(week, version, row) for (week, version), row in counts.items()]
    return Outcomes(
        by_version=[row for row in found if not row.week], by_week=[row for row in found if row.week]
    )


def context(job_id: str | None, search_id: str | None) -> Context:
    return job_id, None if job_id else search_id


def _outcome(week: date | None, version: str, counts: _Counts) -> Outcome:
    return Outcome(
        version=version,
        week=week,
        shortlist_rate=round(counts.shortlisted / counts.shown, 4) if counts.shown else None,
        hours_to_first_shortlist=round(median(counts.hours), 3) if counts.hours else None,
        **{name: value for name, value in vars(counts).items() if name != "hours"},
    )


def _monday(at: datetime) -> date:
    day = at.astimezone(UTC).date()
    return day - timedelta(days=day.weekday())
