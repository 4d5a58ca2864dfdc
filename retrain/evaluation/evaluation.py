"""Judging an order by logged feedback, and how sure that judgement is."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, ndtr, stdtrit

from talentloop.retrain.data.dataset import DEEP, Dataset, Floats, Indexes
from talentloop.retrain.data.pairs import Pairs, preferences
from talentloop.retrain.data.position_bias import PositionBias
from talentloop.serving.models.resampling import resampled_sums

DEPTH = 10
"""Half a page, so that choosing among those shown counts, and not only their order."""
CONFIDENCE = 0.95
LEAST_JOBS = 5
"""Fewer jobs than this give no interval."""
_PAIRS = 2_000_000


@dataclass(frozen=True)
class Comparison:
    """Two rankers on the same searches. The interval is for `new - old`, and None with too few jobs."""

    old: float
    new: float
    interval: tuple[float, float] | None
    jobs: int
    ndcg: tuple[float, float] | None = None
    """The old and the new nDCG@10, where whole pages are compared. A winner must raise it."""

    @property
    def wins(self) -> bool:
        raised = self.ndcg is None or self.ndcg[1] > self.ndcg[0]
        return self.interval is not None and self.interval[0] > 0 and raised

    @property
    def loses(self) -> bool:
        return self.interval is not None and self.interval[1] < 0

    def __str__(self) -> str:
        return self.told("jobs")

    def told(self, units: str) -> str:
        change = f"{self.new:.3f} against {self.old:.3f}"
        if self.interval is None:
            change += f", on only {self.jobs} of the {LEAST_JOBS} {units} that an interval needs"
        else:
            low, high = self.interval
            change += f", a difference of {low:+.3f} to {high:+.3f} ({CONFIDENCE:.0%}, {self.jobs:,} {units})"
        return (
            f"{change}, and nDCG@10 is {self.ndcg[1]:.3f} against {self.ndcg[0]:.3f}" if self.ndcg else change
        )


def compare(data: Dataset, bias: PositionBias, old: Floats, new: Floats) -> Comparison:
    """Agreement: the share of recruiters' preferences, within each page, that an order gets right.

    It shows a real gain on about a third of the searches that nDCG needs, so the interval is drawn on it.
    """
    page = data.rows.shown
    found = bootstrap(data.searches.job, *agreements(data, bias, old, new))
    return replace(found, ndcg=_ndcgs(data.where(page), bias, old[page], new[page]))


def agreements(data: Dataset, bias: PositionBias, old: Floats, new: Floats) -> tuple[Floats, Floats, Floats]:
    """For each search: the weight of the preferences that the old order gets right, the new one, and of all."""
    page = np.flatnonzero(data.rows.shown)
    pairs = preferences(data.where(data.rows.shown), bias, _PAIRS)
    # With this, two people whom only their places tell apart are preferred equally often.
    weight = pairs.weight * expit(-pairs.head_start)
    search = data.rows.search[page][pairs.better]
    by_old, by_new, total = (
        np.bincount(search, weight * right, len(data)).astype(float)
        for right in (_right(pairs, old[page]), _right(pairs, new[page]), 1)
    )
    return by_old, by_new, total


def _right(pairs: Pairs, scores: Floats) -> Floats:
    """1 for each preference that the scores share, and a half for a tie."""
    return np.asarray((1 + np.sign(pairs.differences(scores))) / 2, float)


def _ndcgs(shown: Dataset, bias: PositionBias, old: Floats, new: Floats) -> tuple[float, float]:
    """With every action weighted up by how unlikely it was to be seen."""
    rows = shown.rows
    gains = rows.grade / bias.attention(rows.position).astype(float)
    # Lifts rejections to zero, which changes no difference between two orders.
    gains -= np.minimum(np.minimum.reduceat(gains, shown.starts[:-1]), 0)[rows.search]
    best = max(dcg(shown, gains, gains).sum(), 1e-12)
    return float(dcg(shown, gains, old).sum() / best), float(dcg(shown, gains, new).sum() / best)


def compare_retrieval(data: Dataset, bias: PositionBias, old: Floats, new: Floats) -> Comparison:
    """An early stage must order the page better, and keep chosen people above the rest of the pool as well.

    The second alone would reward imitating the served order. It is returned only where it is what fails.
    """
    page, recall = compare(data, bias, old, new), _compare_recall(data, bias, old, new)
    return recall if page.wins and recall.loses else page


def _compare_recall(data: Dataset, bias: PositionBias, old: Floats, new: Floats) -> Comparison:
    """How often a chosen person outscores another of the pool, seen or not."""
    pairs = preferences(data, bias, _PAIRS)
    pairs = pairs.where(data.rows.grade[pairs.better] > 0)
    weight = data.rows.grade[pairs.better] / bias.attention(data.rows.position[pairs.better])
    right = [weight * _right(pairs, scores) for scores in (old, new)]
    return bootstrap(data.searches.job[data.rows.search[pairs.better]], right[0], right[1], weight)


def depth_agreement(data: Dataset, scores: Floats) -> float | None:
    """How often a chosen person outscores an unseen one from deeper in the funnel; None without such rows."""
    pairs = preferences(data, PositionBias(0), 500_000)
    pairs = pairs.where(~data.rows.shown[pairs.worse] & (data.rows.position[pairs.worse] >= DEEP))
    return float(_right(pairs, scores).mean()) if len(pairs) else None


def dcg(data: Dataset, gains: Floats, scores: Floats) -> Floats:
    """For each search. Ties share their discounts, or a constant score would inherit the served order."""
    search = data.rows.search
    order = np.lexsort((-scores, search))
    ranks = np.arange(len(order)) - data.starts[search]
    discounts = np.where(ranks < DEPTH, 1 / np.log2(ranks + 2), 0)
    tie = np.cumsum((ranks == 0) | (scores[order] != np.roll(scores[order], 1))) - 1
    shared = np.bincount(tie, discounts) / np.bincount(tie)
    return np.asarray(np.bincount(search, gains[order] * shared[tie], len(data)), float)


def bootstrap(jobs: Indexes, old: Floats, new: Floats, total: Floats) -> Comparison:
    """Compares `sum(new) / sum(total)` with the same for `old`, by drawing whole jobs again."""
    telling = total > 0
    old, new, total = old[telling], new[telling], total[telling]
    _, job = np.unique(jobs[telling], return_inverse=True)
    change, totals = np.bincount(job, new - old), np.bincount(job, total)
    count, whole = len(totals), max(float(totals.sum()), 1e-12)
    interval = None
    if count >= LEAST_JOBS:
        drawn = resampled_sums(np.stack([change, totals], axis=1))
        changes = drawn[:, 0] / np.maximum(drawn[:, 1], 1e-12)
        # Plain percentiles are too narrow for a few jobs; these are widened as Student's t would be.
        tail = ndtr(-np.sqrt(count / (count - 1)) * stdtrit(count - 1, (1 + CONFIDENCE) / 2))
        low, high = np.quantile(changes, [tail, 1 - tail])
        interval = (round(float(low), 9), round(float(high), 9))
    return Comparison(float(old.sum() / whole), float(new.sum() / whole), interval, count)
