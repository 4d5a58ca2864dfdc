"""Simulated recruiters. They judge profiles by tastes of their own, and never see a feature or a score."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple
from zlib import crc32

import numpy as np

from talentloop.retrain.data.dataset import Floats, Indexes
from talentloop.retrain.simulation.pool import Opening, SimulatedPerson
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import Action


@dataclass(frozen=True)
class Taste:
    """What a person who is right for the work gains from each thing, in grades."""

    skills: float = 1.2
    best_years: float = 7
    """Liking rises with the years up to here, and then falls."""
    years: float = 1.4
    activity: float = 0.9
    loyalty: float = 0.5
    """For staying long in each job."""
    employer: float = 0.3
    """For one company in five. No feature knows of it, nor of `flair`."""
    flair: float = 0.2
    related: float = 0.7
    """The share of all this that goes to someone in a neighbouring role."""
    prejudice: float = 0
    """Lost, when they are judged, by people with a second language. It is no part of their true grade."""
    noise: float = 0.6
    position_exponent: float = 0.7


class Deed(NamedTuple):
    place: int
    action: Action
    days_later: float


class Recruiters:
    def __init__(self, people: Sequence[SimulatedPerson], taste: Taste | None = None) -> None:
        self.taste = taste = taste or Taste()
        profiles = [Candidate.model_validate(person.candidate) for person in people]
        self.row = {profile.id: row for row, profile in enumerate(profiles)}
        self._codes: dict[str, int] = {}
        self._roles, self._families = np.array(
            [[self._codes.setdefault(name, len(self._codes)) for name in person[1:]] for person in people]
        ).T
        self._texts = [f"{', '.join(each.skills) or each.summary}".casefold() for each in profiles]
        self._knowing: dict[str, Floats] = {}
        now = datetime.now(UTC)
        self._years = np.array([_years(each, now) for each in profiles], float)
        idle = np.array([(now - each.last_active).days if each.last_active else 200 for each in profiles])
        tenure = self._years / [len(each.experience) or np.nan for each in profiles]
        employers = [(each.experience[0].company or "") if each.experience else "" for each in profiles]
        private = np.array([np.random.default_rng(crc32(each.id.encode())).random(2) for each in profiles])
        self.disfavoured = np.array([len(each.languages) > 1 for each in profiles])
        self._responsive = 0.1 + 0.7 * private[:, 0]
        self._merit = (
            taste.years * np.nan_to_num(np.exp(-(((self._years - taste.best_years) / 4) ** 2)), nan=0.4)
            + taste.activity * np.exp(-np.maximum(idle, 0) / 120)
            + taste.loyalty * np.nan_to_num(np.minimum(tenure / 4, 1), nan=0.5)
            + taste.employer * np.array([bool(name) and crc32(name.encode()) % 5 == 0 for name in employers])
            + taste.flair * (private[:, 0] + private[:, 1] - 1) * 6**0.5
        )

    def liking(self, opening: Opening) -> Floats:
        """For everyone in the pool, without noise or prejudice."""
        role, family = (self._codes.get(name, -1) for name in (opening.role, opening.family))
        fit = np.where(self._roles == role, 1, np.where(self._families == family, self.taste.related, 0))
        for skill in opening.skills:
            if skill not in self._knowing:
                self._knowing[skill] = np.array(
                    [skill.casefold() in text for text in self._texts], np.float32
                )
        skills = (
            np.mean([self._knowing[skill] for skill in opening.skills], axis=0) if opening.skills else 0.5
        )
        too_junior = self._years < (opening.years or 0)
        return np.asarray(fit * (1 + self.taste.skills * skills + self._merit - 0.5 * too_junior))

    def grades(self, opening: Opening) -> Indexes:
        """The truth that a ranking is measured against, from 0 to 4."""
        return np.asarray(np.clip(self.liking(opening), 0, 4), np.int64)

    def review(
        self, liking: Floats, page: Sequence[int] | Indexes, random: np.random.Generator
    ) -> list[Deed]:
        """What one recruiter does with a page of the pool's rows. Lower places are looked at less."""
        taste, deeds = self.taste, []
        seen = random.random(len(page)) < (1.0 + np.arange(len(page))) ** -taste.position_exponent
        for place in np.flatnonzero(seen).tolist():
            row = page[place]
            opinion = liking[row] - taste.prejudice * self.disfavoured[row] + random.normal(0, taste.noise)
            luck = random.random(4)
            steps: list[tuple[bool, Action, float]] = [
                (opinion > 2.0, "click", 0),
                (opinion > 2.6, "contact", 0),
                (opinion > 2.6 and luck[0] < self._responsive[row], "reply", 3),
                (opinion > 3.2, "shortlist", 0),
                (opinion > 3.2 and luck[1] < 0.3, "interview", 14),
                (opinion > 3.6 and luck[1] < 0.1, "hire", 60),
                (opinion > 3.2 and 0.15 < luck[1] < 0.3, "reject", 45),
                (opinion < 1.2 and luck[2] < 0.4, "reject", 0),
            ]
            deeds += [Deed(place, action, days * (0.5 + luck[3])) for done, action, days in steps if done]
        return deeds


def ndcg(grades: Indexes, page: Sequence[int] | Indexes, depth: int = 20) -> float:
    """True nDCG of a page of rows, against the best order of the whole pool."""
    gains, discounts = 2.0**grades - 1, 1 / np.log2(np.arange(depth) + 2)
    got, best = gains[np.asarray(page[:depth], np.intp)], np.sort(gains)[::-1][:depth]
    return float(got @ discounts[: len(got)] / max(best @ discounts[: len(best)], 1e-9))


def _years(profile: Candidate, now: datetime) -> float | None:
    starts = [job.start for job in profile.experience if job.start]
    if profile.years_experience is None and starts:
        return (now.date() - min(starts)).days / 365.25
    return profile.years_experience
