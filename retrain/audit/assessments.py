"""Who was considered for each job and how they fared, from the decision log."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord
from talentloop.schemas.decision import Decision
from talentloop.serving.models.outcomes import ADVANCES, Context, context
from talentloop.serving.search.present.decision_log import TOP_ROWS


class Assessment(NamedTuple):
    """One person for one job, however often it was searched."""

    candidate_id: str
    weight: float
    """How many people the row stands for: 1, unless it comes from the sample of a long ranking's depths."""
    score: float
    shown: bool
    advanced: bool


@dataclass
class _Job:
    certain: dict[str, tuple[float, bool]] = field(default_factory=dict)
    """The best score of each person who was sure to be logged, and whether they were ever shown."""
    sampled: dict[str, float] = field(default_factory=dict)
    stands_for: int = 0


class Assessments:
    def __init__(self, departures: Departures) -> None:
        self._departures = departures
        self._jobs: dict[Context, _Job] = defaultdict(_Job)

    def add(self, page: Decision) -> None:
        job = self._jobs[context(page.query.job_id, page.search_id)]
        top_end = max(TOP_ROWS, page.positions[page.shown - 1] + 1 if page.shown else 0)
        people = [self._departures.survivor(person) for person in page.candidates]
        deep = [row for row in range(page.shown, len(people)) if page.positions[row] >= top_end]
        unlogged = page.ranked - top_end - len(deep) if deep else 0
        if unlogged and unlogged + len(deep) >= job.stands_for:
            # One sample for each job, that of its longest ranking, so that nobody is stood for twice.
            job.sampled = {people[row]: page.scores[row] for row in deep}
            job.stands_for = unlogged + len(deep)
        for row in set(range(len(people))).difference(deep if unlogged else ()):
            score, shown = job.certain.get(people[row], (0.0, False))
            job.certain[people[row]] = (max(score, page.scores[row]), shown or row < page.shown)

    def finished(self, in_effect: Iterable[FeedbackRecord]) -> list[Assessment]:
        advanced = {
            (context(record.job_id, record.search_id), record.candidate_id)
            for record in in_effect
            if record.action in ADVANCES
        }
        found = []
        for where, job in self._jobs.items():
            weight = job.stands_for / max(len(job.sampled), 1)
            rows = {person: (weight, score, False) for person, score in job.sampled.items()}
            rows |= {person: (1.0, score, shown) for person, (score, shown) in job.certain.items()}
            found += [Assessment(person, *row, (where, person) in advanced) for person, row in rows.items()]
        return found
