"""How much less a person is looked at for standing lower on the page."""

from dataclasses import dataclass

import numpy as np

from talentloop.retrain.data.dataset import Dataset, Floats, Indexes

LEAST_ATTENTION = 0.05
"""Caps the weight of one action far down a long page."""
_PRIOR_SPREADS = np.array([1.0, 0.3, 1.0])


@dataclass(frozen=True)
class PositionBias:
    """The place `k`, counted from 1, gets `k ** -exponent` of the attention that the first one gets."""

    exponent: float
    error: float = 0.0

    def attention(self, positions: Indexes) -> Floats:
        return np.asarray(np.maximum((1.0 + positions) ** -self.exponent, LEAST_ATTENTION), np.float32)

    def cautious(self) -> "PositionBias":
        """Too strong a correction rewards merely turning the served order over, so the gate uses less."""
        return PositionBias(max(self.exponent - self.error, 0))


def estimate(data: Dataset) -> PositionBias:
    """Explain who on each page was acted on, by their place and by the rank and score that they had earned.

    Exploration shuffles near-ties uniformly, so place varies at random while rank stays: that tells the two
    apart. Where nobody explored, most of the decline down the page goes to place, with a wide error.
    """
    if not len(data := data.served):
        return PositionBias(0)
    shown = data.where(data.rows.shown)
    rows = shown.rows
    score = (rows.score - rows.score.mean()) / (rows.score.std() + 1e-9)
    terms = np.stack(
        [-np.log1p(rows.position), -np.log1p(shown.ranks(rows.score)), score], axis=1, dtype=float
    )
    acted = (rows.grade != 0).astype(float)
    actions = np.bincount(rows.search, acted)
    precision = np.diag(_PRIOR_SPREADS**-2)
    weights = np.zeros(3)
    for _ in range(30):
        odds = np.exp(terms @ weights)
        share = odds / np.bincount(rows.search, odds)[rows.search]
        centred = terms - np.add.reduceat(terms * share[:, None], shown.starts[:-1])[rows.search]
        curvature = (centred * (share * actions[rows.search])[:, None]).T @ centred + precision
        step = np.linalg.solve(curvature, acted @ centred - precision @ weights)
        weights += step / max(1, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return PositionBias(max(float(weights[0]), 0), float(np.sqrt(np.linalg.inv(curvature)[0, 0])))
