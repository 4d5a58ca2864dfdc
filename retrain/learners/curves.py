"""The smooth part of L1: the cold start reweighted, plus one piecewise-linear curve for each feature.

Trees start from it. Alone they would need far more feedback, and would be flat wherever nobody was shown.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from talentloop.retrain.data.dataset import Dataset, Floats, Indexes
from talentloop.retrain.data.pairs import Pairs
from talentloop.retrain.learners.logistic import Prior, regress
from talentloop.serving.search.rank.features.declaration import declared

PAIRS = 300_000
QUANTILES = (0.005, 0.05, 0.15, 0.3, 0.45, 0.6, 0.75, 0.87, 0.95, 0.995)
SCALE = 1.0
"""The expected log odds for one point of the cold start's score."""
LEAST_SCALE = {"shortlist_likeness": 0.4}
"""Shortlisting keeps its immediate effect, whatever the feedback says."""
STEP_SPREAD = 0.25
_CHUNK = 16_384


@dataclass(frozen=True)
class Curves:
    names: list[str]
    missing: Floats
    """Stands in for NaN. Beside it, being unknown has a weight of its own."""
    feature: Indexes
    """For each ramp, the column over which it rises from 0 at `start` to 1 at `start + width`."""
    start: Floats
    width: Floats
    weights: Floats
    """For the features themselves, then for their being unknown, then for the ramps."""

    def basis(self, features: NDArray[np.float32]) -> Floats:
        unknown = np.isnan(features)
        filled = np.where(unknown, self.missing, features)
        ramps = np.clip((filled.take(self.feature, axis=1) - self.start) / self.width, 0, 1)
        return np.concatenate([filled, unknown, ramps], axis=1, dtype=np.float32)

    def __call__(self, features: NDArray[np.float32]) -> Floats:
        parts = np.array_split(features, 1 + len(features) // _CHUNK)
        return np.concatenate([self.basis(part) @ self.weights for part in parts])


def fit_curves(data: Dataset, names: list[str], pairs: Pairs) -> Curves:
    features = data.matrix(names)
    # Knots go where the preferences are, so that they lie close together among the few who get chosen.
    step = 1 + len(pairs) // 100_000
    curves = _laid_out(names, features[np.concatenate([pairs.better[::step], pairs.worse[::step]])])
    differences = np.empty((len(pairs), len(curves.weights)), np.float32)
    for start in range(0, len(pairs), _CHUNK):
        part = slice(start, start + _CHUNK)
        differences[part] = curves.basis(features[pairs.better[part]]) - curves.basis(
            features[pairs.worse[part]]
        )
    # In units of each prior weight, so that one spread suits them all. A feature without one has only ramps.
    units = np.ones(len(curves.weights), np.float32)
    units[: len(names)] = [declared(name).prior for name in names]
    differences *= units
    return replace(
        curves,
        weights=(units * regress(differences, pairs, _prior(curves, repeats(data)))).astype(np.float32),
    )


def _laid_out(names: list[str], sample: NDArray[np.float32]) -> Curves:
    missing, feature, start, width = [], [], [], []
    for column, name in enumerate(names):
        known = sample[~np.isnan(sample[:, column]), column]
        missing.append(declared(name).missing if declared(name).prior or not len(known) else np.median(known))
        knots = np.unique(np.quantile(known, QUANTILES, method="nearest")) if len(known) else known
        feature += [column] * len(knots[1:])
        start += list(knots[:-1])
        width += list(np.diff(knots))
    return Curves(
        names,
        np.array(missing, np.float32),
        np.array(feature, np.int64),
        np.array(start, np.float32),
        np.array(width, np.float32),
        np.zeros(2 * len(names) + len(feature), np.float32),
    )


def repeats(data: Dataset) -> float:
    """How many successes the person behind an average success has. Only past applications are counted together.

    Applicants choose themselves, often for many jobs at one sitting. Twenty such rows tell of twenty distances,
    but of only one length of career.
    """
    chosen = data.rows.grade > 0
    applied = Counter(data.rows.candidate[chosen & data.searches.past[data.rows.search]].tolist())
    return 1 + sum(count * (count - 1) for count in applied.values()) / max(int(chosen.sum()), 1)


def _prior(curves: Curves, repeated: float) -> Prior:
    """What describes the person alone is held `repeated` times as firmly, as if each person counted once."""
    count, ramps = len(curves.names), len(curves.feature)
    # A feature's neighbouring ramps are expected to slope alike, and the prior weights to scale together.
    apart = np.abs(np.subtract.outer(np.arange(ramps), np.arange(ramps)))
    smooth = STEP_SPREAD**2 * np.equal.outer(curves.feature, curves.feature) * 0.6**apart
    direction = np.array([declared(curves.names[column]).monotone for column in curves.feature])
    loose = np.array([1 / repeated if declared(name).personal else 1 for name in curves.names])
    free = np.full(count, np.inf)
    return Prior(
        mean=np.concatenate([np.full(count, SCALE), np.zeros(count + ramps)]),
        covariance=block_diag(
            0.5 + 0.5 * np.eye(count), 0.3**2 * np.diag(loose), smooth * loose[curves.feature]
        ),
        lower=np.concatenate(
            [
                [LEAST_SCALE.get(name, 0.02) for name in curves.names],
                -free,
                np.where(direction > 0, 0, -np.inf),
            ]
        ),
        upper=np.concatenate([free, free, np.where(direction < 0, 0, np.inf)]),
    )
