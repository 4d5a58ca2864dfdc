"""A seeded history of past jobs and their applicants, whose recruiters favour two attributes."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np

from talentloop.retrain.data.dataset import Floats, Indexes
from talentloop.retrain.simulation import pool
from talentloop.retrain.simulation.pool import Opening, SimulatedPerson

ATTRIBUTES = ("source", "test_score")
SOURCES = {"referral": 0.15, "job board": 0.5, "agency": 0.15, "career site": 0.2}
STAGES = {"hired": 3.9, "interview": 3.3, "shortlist": 2.8}
"""An applicant reaches a stage when the recruiter's opinion is above this. The rest are rejected."""
RELATED_SHARE = 0.8
"""The share of a job's applicants who come from its family of occupations."""
YEARS = 3
NOISE = 0.5


class History:
    def __init__(self, size: int, seed: int = 0) -> None:
        self._random = random = np.random.default_rng(seed)
        self.kinds = pool.breadth(size)
        self.people: Sequence[SimulatedPerson] = list(pool.people(size, seed, kinds=self.kinds))
        sources = random.choice(list(SOURCES), size, p=list(SOURCES.values()))
        scores = random.normal(65, 15, size).clip(0, 100).round()
        for person, source, score in zip(self.people, sources.tolist(), scores.tolist(), strict=True):
            person.candidate["attributes"] = dict(zip(ATTRIBUTES, (source, score), strict=True))
        self._merit = 1.3 * (sources == "referral") + 2.0 * np.clip((scores - 50) / 45, 0, 1)
        self._roles = np.array([person.role for person in self.people], object)
        families = np.array([person.family for person in self.people], object)
        self._members = {family: np.flatnonzero(families == family) for family in set(families)}

    def grades(self, opening: Opening) -> Indexes:
        """The truth for the whole pool, from 0 to 4."""
        return np.clip(self._liking(opening, np.arange(len(self.people))), 0, 4).astype(int)

    def applications(
        self, openings: Sequence[Opening], applicants: int
    ) -> Iterator[tuple[str, str, str, str]]:
        """Rows of job, candidate, stage and date, spread over the last years."""
        start = datetime.now(UTC) - timedelta(days=365 * YEARS)
        for number, opening in enumerate(openings):
            members = self._members[opening.family]
            rows = self._random.choice(
                members, min(round(RELATED_SHARE * applicants), len(members)), replace=False
            )
            while len(rows) < applicants:
                rows = np.union1d(rows, self._random.integers(len(self.people), size=applicants - len(rows)))
            opened = start + timedelta(days=(365 * YEARS - 60) * number / len(openings))
            opinions = self._liking(opening, rows) + self._random.normal(0, NOISE, len(rows))
            for row, opinion, days in zip(
                rows, opinions, self._random.integers(30, size=len(rows)), strict=True
            ):
                stage = next((name for name, least in STAGES.items() if opinion > least), "rejected")
                day = f"{opened + timedelta(days=int(days)):%Y-%m-%d}"
                yield opening.job["id"], self.people[row].candidate["id"], stage, day

    def _liking(self, opening: Opening, rows: Indexes) -> Floats:
        related = np.isin(rows, self._members[opening.family])
        fit = np.where(self._roles[rows] == opening.role, 1, 0.8 * related)
        return np.asarray(fit * (1.2 + self._merit[rows]))
