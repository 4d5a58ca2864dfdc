"""Feedback as preferences between two people of one search. Fusion, L1 and the blend all learn from these."""

from dataclasses import dataclass, fields

import numpy as np
from scipy.special import expit, logit

from talentloop.retrain.data.dataset import Dataset, Floats, Indexes, Mask
from talentloop.retrain.data.position_bias import PositionBias

UNSEEN_WEIGHT = 0.2
"""Unseen is not rejected. But a model that never meets the deeper rows may rank them anywhere."""
UNSEEN_ATTENTION = 0.05
BOTH_SEEN_WEIGHT = 6
"""Two people who were both judged say more than one who was judged and one who may have been overlooked."""
STAND_IN_WEIGHT = 0.5
"""Nobody decided against a stand-in."""
REMOTENESS_POWER = 6
_CHUNK = 20_000


@dataclass(frozen=True)
class Pairs:
    better: Indexes
    worse: Indexes
    weight: Floats
    head_start: Floats
    """The log odds that position alone gave `better`, and that a model therefore need not explain."""

    def __len__(self) -> int:
        return len(self.better)

    def where(self, keep: Mask) -> "Pairs":
        return Pairs(*(getattr(self, field.name)[keep] for field in fields(self)))

    def differences(self, values: Floats) -> Floats:
        return values[self.better] - values[self.worse]

    def surprise(self, scores: Floats) -> Floats:
        """The chance that the scores gave to the opposite of each preference."""
        return np.asarray(expit(-self.differences(scores) - self.head_start))

    def loss(self, scores: Floats) -> float:
        return float(self.weight @ np.logaddexp(0, -self.differences(scores) - self.head_start))


def preferences(data: Dataset, bias: PositionBias, most: int) -> Pairs:
    """Each person acted on, against everyone in the search with another grade; thinned to about `most` pairs.

    The weights of one action's pairs sum to its mean distance in grades from the rest of the page.
    """
    rows, random = data.rows, np.random.default_rng(0)
    sizes = np.diff(data.starts)
    shown = np.bincount(rows.search, rows.shown)
    acted = np.flatnonzero(rows.grade)
    attention = np.where(rows.shown, bias.attention(rows.position), UNSEEN_ATTENTION)
    # The log odds that an average person is acted on at each row's place.
    placed = logit(attention * min(len(acted) / attention[rows.shown].sum(), 0.9))
    kept = min(1.0, most / max(sizes[rows.search[acted]].sum(), 1))
    remote, parts = _remoteness(data), []
    for chunk in np.array_split(acted, 1 + len(acted) // _CHUNK):
        counts = sizes[rows.search[chunk]]
        one = np.repeat(chunk, counts)
        other = (
            data.starts[rows.search[one]] + np.arange(len(one)) - np.repeat(counts.cumsum() - counts, counts)
        )
        gap = rows.grade[one] - rows.grade[other]
        ignored = rows.grade[other] == 0
        # A rejection says nothing against the unseen; two people acted on are paired only once.
        keep = ((gap > 0) | ((gap < 0) & ignored & rows.shown[other])) & (random.random(len(one)) < kept)
        one, other, gap, ignored = one[keep], other[keep], gap[keep], ignored[keep]
        search = rows.search[one]
        seen = (
            np.where(ignored, 1, BOTH_SEEN_WEIGHT)
            * np.where(rows.stand_in[other], STAND_IN_WEIGHT, 1)
            / shown[search]
        )
        unseen = UNSEEN_WEIGHT * remote[other] / np.maximum(sizes[search] - shown[search], 1)
        parts.append(
            (
                np.where(gap > 0, one, other).astype(np.int32),
                np.where(gap > 0, other, one).astype(np.int32),
                np.abs(gap) * np.where(rows.shown[other], seen, unseen).astype(np.float32) / kept,
                # Two people who were both acted on were both seen.
                np.where(ignored, placed[one] - placed[other], 0).astype(np.float32),
            )
        )
    return Pairs(*map(np.concatenate, zip(*parts, strict=True)))


def _remoteness(data: Dataset) -> Floats:
    """Near 0 for most of the unseen, who may be as good as anyone shown, and 1 at the very bottom of the pool."""
    rows, starts = data.rows, data.starts[:-1]
    page_end = np.minimum.reduceat(np.where(rows.shown, rows.score, rows.score.max()), starts)[rows.search]
    bottom = np.minimum.reduceat(rows.score, starts)[rows.search]
    remote = np.clip((page_end - rows.score) / (page_end - bottom + 1e-6), 0, 1) ** REMOTENESS_POWER
    # A past job's unseen rows are strangers to it, drawn from other jobs' applicants.
    return np.asarray(np.where(data.searches.past[rows.search], 1, remote))
