"""What a feature is, and what it may read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from talentloop.serving.profiles.cards import Cards, Column
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.text.encoder import Vectors


@dataclass(frozen=True)
class Past:
    """What recruiters had done before this search, on jobs like this one."""

    contacts: Column
    replies: Column
    hired: Vectors
    hired_weights: Column


@dataclass(frozen=True)
class Pool:
    """The people to rank and what is known of them, as of `day`."""

    cards: Cards
    retrieval: dict[str, Column]
    day: float
    past: Past | None
    attributes: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    """For each attribute that L1 may learn from, each person's values as folded text."""

    def unknown(self) -> Column:
        return np.full(len(self.cards), np.nan, np.float32)


Compute = Callable[[Intent, Pool], NDArray[Any]]


@dataclass(frozen=True)
class Feature:
    name: str
    compute: Compute
    monotone: Literal[-1, 0, 1] = 0
    """The only direction in which a trained model may let the feature move a score."""
    prior: float = 0
    """Its weight in the cold start, which is a weighted sum."""
    missing: float = 0
    """What the cold start reads in place of NaN."""
    outcome: bool = False
    """Whether it comes from past recruiters' choices, and so can carry their prejudice."""
    personal: bool = False
    """Whether it describes the person alone, and is the same for every job."""


FEATURES: dict[str, Feature] = {}


def declared(name: str) -> Feature:
    """An attribute's feature is declared nowhere, and has no direction and no weight in the cold start."""
    return FEATURES.get(name) or Feature(name, lambda _, pool: pool.unknown())


def feature(
    monotone: Literal[-1, 0, 1] = 0,
    prior: float = 0,
    missing: float = 0,
    outcome: bool = False,
    personal: bool = False,
) -> Callable[[Compute], Compute]:
    def declare(compute: Compute) -> Compute:
        FEATURES[compute.__name__] = Feature(
            compute.__name__, compute, monotone, prior, missing, outcome, personal
        )
        return compute

    return declare
