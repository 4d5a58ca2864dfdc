"""L2's settling of near misses: of those who miss a must by the rules, who most likely meets the job all the same.

The rules are sure of a tool or a licence, and unsure of two things: whether a person with another title does the role,
and whether one who never names a practice has it. Two logistic models read each such must beside the nearest thing on
the person's card. They decide order alone: ticks, `qualified` and `fit` stay the rules'.
"""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from talentloop.schemas.requirements import Requirement
from talentloop.serving.language import skills
from talentloop.serving.language.practices import is_practice
from talentloop.serving.profiles.cards import Cards, Column
from talentloop.serving.profiles.holdings import EARLIER, LONG_AGO, NOW
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.rank import judge
from talentloop.serving.text.cross_encoder import phrase_encoder
from talentloop.serving.text.encoder import Vectors

Sort = Literal["role", "practice", "sure"]
"""Of a must: the two that a model weighs, and any other, which keeps the cost that the rules gave it."""
Weights = Mapping[Sort, Mapping[str, float]]

WEIGHTS: Weights = {
    "role": {
        "base": -5.1,
        "title": -1.7,
        "profile": 9.6,
        "held now": 1.3,
        "held earlier": 2.2,
        "held long ago": 1.8,
        "helper": -1.0,
    },
    "sure": {"cost": 5.0},
    "practice": {"base": -2.1, "nearest skill": 1.4, "in the role": -0.6, "from a posting": 1.1},
}
"""Printed by `benchmarks/qualified_fit.py`."""
NEIGHBOURS = 8
"""The skills nearest in meaning to a practice, any of which may be another wording of it."""
STEP = 0.1
"""Of a settled tier. Within one step the ranker decides, so it keeps its say."""


class Doubt(NamedTuple):
    """One must, and what speaks for and against each person's meeting it."""

    sort: Sort
    open: NDArray[Any]
    """Those about whom there is a doubt."""
    signs: dict[str, Any]


def tiers(intent: Intent, cards: Cards, verdicts: Mapping[str, Column]) -> Column | None:
    """For people who miss a must, a tier by how unlikely it is that they qualify. None with nothing to weigh."""
    musts = [one for one in intent.requirements if one.need != "nice"]
    if len(musts) < 2 or judge.asks_a_title_alone(intent) or all(_sort(one) == "sure" for one in musts):
        return None
    steps = np.ceil(surprise(list(doubts(intent, cards, verdicts)), WEIGHTS) / WEIGHTS["sure"]["cost"] / STEP)
    return np.asarray(np.maximum(steps, 1) * STEP, np.float32)


def warm() -> None:
    """Does the work that the first search would otherwise wait for."""
    _practices()


def surprise(found: list[Doubt], weights: Weights) -> NDArray[Any]:
    """Minus the logarithm of the chance that a person meets every must."""
    total = np.zeros(len(found[0].open))
    for sort, open_, signs in found:
        odds = sum(weights[sort][name] * sign for name, sign in signs.items())
        total += open_ * (odds if sort == "sure" else np.logaddexp(0, -odds))
    return total


def doubts(intent: Intent, cards: Cards, verdicts: Mapping[str, Column]) -> Iterator[Doubt]:
    musts = [one for one in intent.requirements if one.need != "nice"]
    everyone = np.ones(len(cards), bool)
    each = [verdicts[judge.verdict_name(at)] for at in range(len(intent.requirements))]
    in_role = judge.holds_the_role(intent.requirements, each)
    for one, verdict in zip(intent.requirements, each, strict=True):
        if one.need == "nice":
            continue
        if (sort := _sort(one)) == "role":
            yield Doubt(sort, everyone, _role(one, intent, cards))
            far = judge.in_another_trade(intent.requirements, each)
            yield Doubt("sure", far, {"cost": judge.ANOTHER_TRADE})
        elif sort == "practice" and (verdict == 0).any():
            yield Doubt(sort, verdict == 0, _practice(one, musts, intent, cards))
        if sort != "role":
            settled = (verdict == 0) & (sort == "practice")
            yield Doubt("sure", ~settled, {"cost": judge.added(one, musts, verdict, in_role)})


def _sort(one: Requirement) -> Sort:
    if (one.kind, one.need) == ("role", "must"):
        return "role"
    wanted = (one.kind, one.need) == ("skill", "must")
    return (
        "practice" if wanted and any(is_practice(skills.canonical(name)) for name in one.any_of) else "sure"
    )


def _role(one: Requirement, intent: Intent, cards: Cards) -> dict[str, Any]:
    title, profile = judge.likeness(one, intent, cards)
    lately = judge.held_lately(one, cards)
    return {
        "base": 1,
        "title": title,
        "profile": profile,
        "held now": lately == NOW,
        "held earlier": lately == EARLIER,
        "held long ago": lately == LONG_AGO,
        "helper": judge.only_helps(one, cards),
    }


def _practice(one: Requirement, musts: list[Requirement], intent: Intent, cards: Cards) -> dict[str, Any]:
    near = [cards.have(name) * cosine for name, cosine in _neighbours(tuple(one.any_of))]
    return {
        "base": 1,
        "nearest skill": np.max(near, axis=0),
        "in the role": judge.is_in_the_role(one, musts),
        # A recruiter types what matters, and a posting lists what goes without saying too.
        "from a posting": bool(intent.query.job_description or (intent.job and intent.job.description)),
    }


@lru_cache(2_000)
def _neighbours(asked: tuple[str, ...]) -> list[tuple[str, float]]:
    names, vectors = _practices()
    cosines = (vectors @ phrase_encoder().titles(asked).T).max(axis=1)
    return [(names[at], float(cosines[at])) for at in np.argsort(-cosines)[:NEIGHBOURS]]


@cache
def _practices() -> tuple[list[str], Vectors]:
    names = list(filter(is_practice, skills.listed_skills()))
    return names, phrase_encoder().titles(names)
