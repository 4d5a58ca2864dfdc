"""Pairwise logistic regression with a Gaussian prior and bounds, so that little data stays near the prior."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import lsq_linear
from scipy.special import expit

from talentloop.retrain.data.dataset import Floats
from talentloop.retrain.data.pairs import Pairs

_CHUNK = 16_384


class Prior(NamedTuple):
    mean: Floats
    covariance: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def positive(cls, mean: Floats, spread: Floats | float) -> "Prior":
        """Independent weights, none of which may fall below zero."""
        return cls(mean, np.eye(len(mean)) * spread**2, np.zeros(len(mean)), np.full(len(mean), np.inf))


def regress(differences: Floats, pairs: Pairs, prior: Prior) -> Floats:
    """The most probable weights, by Newton's method; `differences` has a row for each pair."""
    precision = np.linalg.inv(prior.covariance)

    def measure(weights: Floats) -> tuple[float, Floats]:
        odds = differences @ weights.astype(differences.dtype) + pairs.head_start
        away = weights - prior.mean
        return float(pairs.weight @ np.logaddexp(0, -odds, dtype=float) + away @ precision @ away / 2), odds

    weights = np.array(prior.mean, float)
    loss, odds = measure(weights)
    for _ in range(25):
        surprise = expit(-odds)
        slope = precision @ (weights - prior.mean) - (pairs.weight * surprise) @ differences
        roots = np.sqrt(pairs.weight * surprise * (1 - surprise))
        curvature = precision.copy()
        for start in range(0, len(pairs), _CHUNK):
            part = differences[start : start + _CHUNK] * roots[start : start + _CHUNK, None]
            curvature += part.T @ part
        # Single precision leaves collinear columns a hair short of positive definite.
        root = cholesky(curvature + np.diag(np.diag(curvature)) * 1e-5)
        bounds = (prior.lower - weights, prior.upper - weights)
        step = lsq_linear(root, -solve_triangular(root, slope, trans="T"), bounds, method="bvls").x
        while (tried := measure(weights + step))[0] > loss and np.abs(step).max() > 1e-6:
            step /= 2
        weights, gain, (loss, odds) = weights + step, loss - tried[0], tried
        if gain < 0.5:  # far below the noise in any data
            break
    return np.asarray(np.clip(weights, prior.lower, prior.upper))
