"""Invented people and queries, judged in the teacher's space. No real résumé is read."""

import random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from talentloop.retrain.encoder.sources import LANGUAGES, Occupation
from talentloop.retrain.encoder.targets import Targets
from talentloop.retrain.encoder.variants import varied
from talentloop.serving.text.phrases import Phrases

VAGUE_TITLES = [
    "manager",
    "consultant",
    "intern",
    "owner",
    "director",
    "associate",
    "specialist",
    "assistant",
    "volunteer",
    "analyst",
]
COMMON_SKILLS = [
    "excel",
    "word",
    "powerpoint",
    "outlook",
    "leadership",
    "communication",
    "teamwork",
    "scheduling",
    "budgeting",
]


class InventedProfile(NamedTuple):
    """`career` is what the person really does, which `phrases` shows only in part."""

    phrases: Phrases
    career: Tensor
    titles: Tensor
    skills: list[str]


class Query(NamedTuple):
    phrases: Phrases
    wanted: Tensor
    skills: list[str]


class World:
    """Draws people and queries around the occupations, mostly the glossary's, which are today's jobs."""

    def __init__(self, occupations: list[Occupation], targets: Targets, rng: random.Random) -> None:
        self._occupations, self._targets, self._rng = occupations, targets, rng
        self._ours = [index for index, o in enumerate(occupations) if o.source == "glossary"]
        likeness = targets.occupations @ targets.occupations.T
        self._near: list[list[int]] = likeness.topk(60).indices.tolist()
        self._near_ours = torch.tensor(self._ours)[likeness[:, self._ours].topk(24).indices].tolist()
        skills = sorted({skill.lower() for index in self._ours for skill in occupations[index].skills})
        self._terms = dict(zip(skills, targets.place(skills), strict=True))
        self._terms.update(zip(VAGUE_TITLES, targets.place(VAGUE_TITLES), strict=True))

    def occupation(self) -> int:
        return (
            self._rng.choice(self._ours) if self._rng.random() < 0.7 else self._rng.randrange(len(self._near))
        )

    def relative(self, occupation: int) -> int:
        """The occupation itself, one close to it or, now and then, any."""
        if self._rng.random() < 0.15:
            return self.occupation()
        near: list[int] = (self._near_ours if self._rng.random() < 0.6 else self._near)[occupation]
        return near[int(len(near) * self._rng.random() ** 2)]

    def query(self, occupation: int, language: str) -> Query:
        text, wanted = self._title(occupation, language)
        if self._rng.random() < 0.15:
            text = self._skills(occupation, 1)[0]
            wanted = normalize(self._terms[text] + 0.5 * self._targets.occupations[occupation], dim=0)
        skills = self._skills(occupation, self._rng.randint(1, 5)) if self._rng.random() < 0.4 else []
        if skills:
            wanted = normalize(wanted + 0.5 * self._targets.occupations[occupation], dim=0)
        return Query(Phrases((text,), tuple(skills)), wanted, skills)

    def person(self, occupation: int, language: str) -> InventedProfile:
        rng = self._rng
        if rng.random() < 0.3:
            title, vector = self._title(occupation, language)
            return InventedProfile(Phrases((title,)), vector, vector[None], [])
        jobs = [self._job(occupation, language) for _ in range(rng.choice([1, 2, 3, 3, 3]))]
        titles = torch.stack([vector for _, vector in jobs])
        skills = self._skills(occupation, rng.randint(0, 5)) + rng.sample(COMMON_SKILLS, rng.randint(0, 2))
        skills = [skill if rng.random() < 0.8 else self._skills(self.occupation(), 1)[0] for skill in skills]
        rng.shuffle(skills)
        career = self._targets.occupations[occupation] + 0.7 * titles[0] + 0.35 * titles[1:].sum(0)
        return InventedProfile(
            Phrases(tuple(text for text, _ in jobs), tuple(skills[:6])),
            normalize(career, dim=0),
            titles,
            skills[:6],
        )

    def language(self) -> str:
        return self._rng.choice(["en", "en", *LANGUAGES])

    def _job(self, occupation: int, language: str) -> tuple[str, Tensor]:
        if self._rng.random() < 0.1:
            title = self._rng.choice(VAGUE_TITLES)
            return title, self._terms[title]
        return self._title(occupation if self._rng.random() < 0.55 else self.relative(occupation), language)

    def _title(self, occupation: int, language: str) -> tuple[str, Tensor]:
        rows = self._occupations[occupation].rows
        names = self._rng.choice([row for row in rows if language in row] or rows)
        language = language if language in names else "en"
        title = varied(self._rng.choice(names[language]), language, self._rng)
        return title, self._targets.titles[self._targets.rows[names["en"][0]]]

    def _skills(self, occupation: int, count: int) -> list[str]:
        skills = self._occupations[self._near_ours[occupation][0]].skills
        return [skill.lower() for skill in self._rng.sample(skills, min(count, len(skills)))]


def relevance(query: Query, person: InventedProfile) -> float:
    """From 0 to 1: the career as a whole, the best of the jobs held, and the share of the asked skills."""
    jobs = person.titles @ query.wanted
    jobs[1:] *= 0.9
    fit = max(0.0, float(0.6 * person.career @ query.wanted + 0.4 * jobs.max()))
    if query.skills and person.skills:
        fit = 0.85 * fit + 0.15 * len({*query.skills} & {*person.skills}) / len(query.skills)
    return min(fit, 1.0)
