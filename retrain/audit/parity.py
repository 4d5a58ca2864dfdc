"""Whether a new model leaves any group materially worse off than the champion does."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from talentloop.retrain.audit import rates
from talentloop.retrain.audit.rates import DIMENSIONS, SMALL_SHARE, Demographics, Floats, Grouping
from talentloop.retrain.data.dataset import Dataset
from talentloop.serving.models.resampling import resampled_sums

MATERIAL_FALL = 0.05
"""An impact ratio must fall by more than this to count."""
SELECTED = 10
LEAST_ROWS = 30
RESAMPLES = 400
CONFIDENCE = 0.99
"""Stricter than usual, because some forty ratios are looked at."""


class Fall(NamedTuple):
    category: str
    measure: str
    old: float
    new: float

    def __str__(self) -> str:
        return f"the impact ratio of {self.measure} for {self.category} falls from {self.old:.2f} to {self.new:.2f}"


def falls(data: Dataset, old: Floats, new: Floats, people: Mapping[str, Demographics]) -> list[Fall]:
    """The impact ratios that fall by a material amount and by more than the choice of jobs explains, worst first."""
    _, job = np.unique(data.searches.job[data.rows.search], return_inverse=True)
    outcomes = {
        f"reaching the top {SELECTED}": [data.ranks(scores) < SELECTED for scores in (old, new)],
        "scoring above the median": [
            rates.above_median(scores, np.ones(len(scores))) for scores in (old, new)
        ],
    }
    found = []
    for dimension in DIMENSIONS:
        groups = rates.grouping(data.rows.candidate, people, dimension, rates.categories(people, dimension))
        considered = _drawn(groups, job, np.ones(len(job), bool))
        compared = (rates.shares(considered[0]) >= SMALL_SHARE) & (considered[0] >= LEAST_ROWS)
        for measure, chosen in outcomes.items():
            before, after = (
                rates.impact_ratios(
                    rates.rates(_drawn(groups, job, each), considered), compared, groups.names
                )
                for each in chosen
            )
            # A resample that lacks the category has no say.
            sure = (after[1:] >= before[1:]).mean(axis=0) <= 1 - CONFIDENCE
            # A fairer model takes an advantage away, and must not be refused for that.
            lifted = after[0, compared].min(initial=1) - before[0, compared].min(initial=1)
            worse = np.flatnonzero(sure & (before[0] - after[0] > max(MATERIAL_FALL, lifted)))
            found += [Fall(groups.names[n], measure, before[0, n], after[0, n]) for n in worse]
    return sorted(found, key=lambda fall: fall.new - fall.old)


def _drawn(groups: Grouping, job: NDArray[np.intp], chosen: NDArray[np.bool_]) -> Floats:
    """Counts by category: first of the data as they are, then of each resample of the jobs."""
    width = len(groups.names)
    counts = np.bincount(job * width + groups.codes, chosen, (int(job.max()) + 1) * width)
    by_job = counts.reshape(-1, width).astype(np.float64)
    return np.vstack([by_job.sum(axis=0), resampled_sums(by_job, RESAMPLES)])
