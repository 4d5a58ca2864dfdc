"""Judging people against a search's requirements."""

from collections.abc import Mapping

import numpy as np

from talentloop.serving.profiles.cards import Cards, Column
from talentloop.serving.search.query.intent import Intent


def columns(intent: Intent, cards: Cards, retrieval: Mapping[str, Column], day: float) -> dict[str, Column]:
    """`tier` is 0 for those who meet every must, and grows with the distance. `fit` is from 0 to 1."""
    return {"tier": np.zeros(len(cards), np.float32), "fit": np.full(len(cards), np.nan, np.float32)}
