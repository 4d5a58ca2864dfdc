"""LambdaMART on LightGBM, over preferences that are corrected for position."""

from typing import TYPE_CHECKING, Any

import numpy as np

from talentloop.retrain.data.dataset import Dataset, Floats
from talentloop.retrain.data.pairs import Pairs

if TYPE_CHECKING:
    from lightgbm import Booster

PAIRS = 4_000_000
MOST_TREES = 120
PATIENCE = 12
RERANK_EVERY = 5
PARAMETERS = {
    "learning_rate": 0.15,
    "num_leaves": 12,
    "max_bin": 63,
    "min_data_in_leaf": 100,
    "lambda_l2": 20.0,
    "feature_fraction": 0.7,
    "monotone_constraints_method": "intermediate",
    "feature_pre_filter": False,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


def boost(
    data: Dataset,
    names: list[str],
    monotone: list[int],
    pairs: Pairs,
    start: Floats,
    threads: int,
    seed: int = 0,
) -> tuple["Booster", list[float]]:
    """Trees that add to the scores `start`, while they help on the latest jobs, which are held out.

    Also returns the loss on those jobs before each tree.
    LightGBM's own `lambdarank` cannot tell a rejection from a person who was passed over or never shown.
    """
    import lightgbm

    held = data.later(0.15)[data.rows.search[pairs.better]]
    taught, check = pairs.where(~held), pairs.where(held)
    rows = len(start)
    weights = taught.weight

    def lambdas(scores: Floats) -> tuple[Any, Any]:
        surprise = taught.surprise(scores.astype(np.float32))
        pull, bend = weights * surprise, weights * surprise * (1 - surprise)
        return (
            np.bincount(taught.worse, pull, rows) - np.bincount(taught.better, pull, rows),
            np.bincount(taught.worse, bend, rows) + np.bincount(taught.better, bend, rows),
        )

    parameters = PARAMETERS | {"monotone_constraints": monotone, "num_threads": threads, "seed": seed}
    matrix = lightgbm.Dataset(data.matrix(names), np.zeros(rows), init_score=start, params=parameters)
    losses: list[float] = []

    def step(scores: Floats, _: Any) -> tuple[Floats, Floats]:
        nonlocal weights
        if len(losses) % RERANK_EVERY == 0 and len(taught):
            # What swapping the two would do to DCG, scaled to keep the feedback's total weight.
            swap = np.abs(taught.differences(1 / np.log2(2 + data.ranks(scores), dtype=np.float32)))
            weights = taught.weight * swap / np.average(swap, weights=taught.weight)
        losses.append(check.loss(scores))
        return lambdas(scores)

    booster = lightgbm.Booster(parameters | {"objective": "none"}, matrix)
    if not len(taught) or not any(map(matrix.feature_num_bin, range(len(names)))):
        return lightgbm.Booster(model_str=booster.model_to_string()), []  # LightGBM would abort
    while len(losses) <= MOST_TREES and (not losses or len(losses) - np.argmin(losses) <= PATIENCE):
        if booster.update(fobj=step):  # nothing is left to split
            break
    best = booster.model_to_string(num_iteration=max(int(np.argmin(losses)), 1))
    return lightgbm.Booster(model_str=best), [loss / max(float(check.weight.sum()), 1e-9) for loss in losses]
