"""How a person meets the search's requirements, as `judge` found."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from talentloop.serving.language.skills import canonical
from talentloop.serving.profiles.cards import Column
from talentloop.serving.profiles.holdings import NOW, key
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.rank.features.declaration import Pool, feature


@feature(monotone=-1)
def tier(intent: Intent, pool: Pool) -> Column:
    """0 for someone who meets every must. People are served by tier first, so training reads it from the log."""
    return pool.retrieval.get("tier", pool.unknown())


@feature(monotone=+1)
def musts_met(intent: Intent, pool: Pool) -> Column:
    """The share of the musts and exclusions."""
    return pool.retrieval.get("musts_met", pool.unknown())


@feature(monotone=+1)
def nice_met(intent: Intent, pool: Pool) -> Column:
    """The share of what is nice to have."""
    return pool.retrieval.get("nice_met", pool.unknown())


@feature(monotone=+1)
def skill_years(intent: Intent, pool: Pool) -> NDArray[Any]:
    """The mean years with the wanted skills, over those that a dated job names."""
    return _mean(intent, pool, lambda marks: marks >> 2)


@feature(monotone=+1)
def skill_recency(intent: Intent, pool: Pool) -> NDArray[Any]:
    """Of the same skills: 1 if all were used in the last two years, a third if none was in the last six."""
    return _mean(intent, pool, lambda marks: (marks & NOW) / NOW)


def _mean(intent: Intent, pool: Pool, value: Callable[[NDArray[Any]], NDArray[Any]]) -> NDArray[Any]:
    if not intent.preferences.skills:
        return pool.unknown()
    marks = np.array([pool.cards.marks(key("skill", canonical(name))) for name in intent.preferences.skills])
    dated = marks > 0
    return np.where(
        dated.any(axis=0), (value(marks) * dated).sum(axis=0) / np.maximum(dated.sum(axis=0), 1), np.nan
    )
