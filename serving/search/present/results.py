"""How one result explains itself."""

from collections.abc import Sequence
from datetime import date
from typing import get_args

import numpy as np

from talentloop.schemas.candidate import Candidate
from talentloop.schemas.result import Criterion, Explanation, Headline, Result, StageRank
from talentloop.schemas.search import Preferences, Query, Seniority
from talentloop.serving.models.version import Model
from talentloop.serving.profiles.cards import Cards, Column, Rows
from talentloop.serving.search.present.evidence import evidence
from talentloop.serving.search.present.page import Shown
from talentloop.serving.search.rank.ranking import Ranking, ranks

TITLE_MET = 0.7
"""The title score from which two titles name the same kind of job."""
SKILLS_SHOWN = 12


def results(
    query: Query, ranking: Ranking, rows: Rows, cards: Cards, people: Sequence[Shown]
) -> list[Result]:
    """One for each of the ranking's `rows`, which `cards` and `people` follow."""
    wanted = query.preferences or Preferences()
    skills = {skill: cards.have(skill).tolist() for skill in wanted.skills}
    scores = ranking.stages["score"][rows].tolist()
    features = by_row({name: ranking.features[name][rows] for name in ("title_match", "seniority", "years")})
    return [
        Result(
            candidate_id=person.id,
            score=round(scores[n], 6),
            profile=_headline(person, cards, n, features[n]["years"]),
            criteria=_criteria(wanted, features[n], {skill: have[n] for skill, have in skills.items()}),
            evidence=evidence(person, query.text or "", wanted),
        )
        for n, (_, person, _) in enumerate(people)
    ]


def explanations(model: Model, ranking: Ranking, rows: Rows) -> list[Explanation]:
    features = ranking.features
    stages = {
        "bm25": (features["bm25_rank"], features["bm25"]),
        "vector": (features["vector_rank"], features["cosine"]),
        **{name: (ranks(ranking.stages[name]), ranking.stages[name]) for name in ("fused", "l1", "l2")},
        "final": (np.arange(1, len(ranking) + 1, dtype=np.float32), ranking.stages["final"]),
    }
    shown = ranking.take(rows).features
    return [
        Explanation(
            stages={name: _standing(rank[row], score[row]) for name, (rank, score) in stages.items()},
            features=values,
            contributions={name: share or 0.0 for name, share in shares.items()},
        )
        for row, values, shares in zip(rows, by_row(shown), by_row(model.contributions(shown)), strict=True)
    ]


def _standing(rank: float, score: float) -> StageRank | None:
    return None if np.isnan(rank + score) else StageRank(rank=int(rank), score=round(float(score), 6))


def by_row(columns: dict[str, Column]) -> list[dict[str, float | None]]:
    return [
        {name: None if value != value else round(value, 6) for name, value in zip(columns, row, strict=True)}
        for row in zip(*(column.tolist() for column in columns.values()), strict=True)
    ]


def _headline(person: Candidate, cards: Cards, row: int, years: float | None) -> Headline:
    latest = max(
        person.experience, key=lambda job: (job.end or date.max, job.start or date.min), default=None
    )
    words = cards.words(row)
    return Headline(
        name=person.name,
        title=person.title or (latest and latest.title) or words.title or None,
        company=latest.company if latest else None,
        location=person.location,
        years_experience=years and round(years, 1),
        skills=(person.skills or words.skills)[:SKILLS_SHOWN],
        last_active=person.last_active,
    )


def _criteria(wanted: Preferences, has: dict[str, float | None], skills: dict[str, bool]) -> list[Criterion]:
    def at_least(feature: str, least: float) -> bool | None:
        return None if (value := has[feature]) is None else value >= least

    criteria = []
    if wanted.title:
        criteria.append(Criterion(kind="title", wanted=wanted.title, met=at_least("title_match", TITLE_MET)))
    if wanted.seniority:
        level = get_args(Seniority).index(wanted.seniority)
        criteria.append(
            Criterion(kind="seniority", wanted=wanted.seniority, met=at_least("seniority", level))
        )
    if wanted.years:
        criteria.append(
            Criterion(kind="years", wanted=f"{wanted.years:g}", met=at_least("years", wanted.years))
        )
    return criteria + [Criterion(kind="skill", wanted=skill, met=met) for skill, met in skills.items()]
