"""The correction for position, on LightGBM's example ranking set, whose graded labels are not ours."""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_svmlight_file

from talentloop.retrain.data.dataset import Dataset, Rows, Searches
from talentloop.retrain.data.pairs import preferences
from talentloop.retrain.data.position_bias import PositionBias, estimate
from talentloop.retrain.learners.lambdamart import PAIRS, boost
from talentloop.retrain.simulation.recruiters import ndcg
from talentloop.serving.search.rank.exploration import explore

COLUMNS = 60
VISITS = 15
EXPONENT = 1.0


def _read(folder: Path, part: str):
    features, grades = load_svmlight_file(folder / f"rank.{part}", n_features=301)
    ends = np.cumsum(np.loadtxt(folder / f"rank.{part}.query", int))
    return features.toarray().astype(np.float32), grades.astype(int), np.split(np.arange(ends[-1]), ends[:-1])


def study(folder: Path, seed: int) -> dict[str, float]:
    """A weak ranker serves each query 15 times. Clicks follow the grade, and attention falls as 1 / place."""
    random = np.random.default_rng(seed)
    (features, grades, queries), (test, test_grades, test_queries) = (
        _read(folder, "train"),
        _read(folder, "test"),
    )
    busiest = np.argsort(-features.std(axis=0))[:COLUMNS]
    features, test = features[:, busiest], test[:, busiest]
    few = random.choice(len(grades), 40, replace=False)
    weak = np.linalg.solve(
        features[few].T @ features[few] + np.eye(COLUMNS), features[few].T @ (grades[few] - 1)
    )
    scores = (features @ weak) / (features @ weak).std() / 20
    pages = []
    for rows in queries * VISITS:
        rows = rows[np.argsort(-scores[rows])]
        pages.append(rows[explore(scores[rows], int(random.integers(2**62)))])
    shown, places = np.concatenate(pages), np.concatenate([np.arange(len(page)) for page in pages])
    attractive = random.random(len(shown)) < 0.05 + 0.95 * (2.0 ** grades[shown] - 1) / 15
    clicked = attractive & (random.random(len(shown)) < (1.0 + places) ** -EXPONENT)
    job, blank = np.tile(np.arange(len(queries)), VISITS), np.zeros(len(shown), np.int8)
    search = np.repeat(np.arange(len(pages)), [len(page) for page in pages])
    names = [f"f{column}" for column in range(COLUMNS)]

    def log(clicks: np.ndarray) -> Dataset:
        rows = Rows(
            **dict.fromkeys(["tier", "l2", "trial_pick"], blank),
            search=search,
            candidate=shown,
            position=places,
            shown=blank == 0,
            stand_in=blank != 0,
            grade=clicks.astype(np.int8),
            score=scores[shown],
            features=features[shown],
            trial_position=places,
        )
        unnamed = dict.fromkeys(
            ["id", "job_id", "actor", "wanted", "model", "trial"], np.full(len(job), "", object)
        )
        return Dataset(names, Searches(job=job, at=random.random(len(job)), **unnamed), rows)

    def measured(predicted: np.ndarray) -> float:
        each = (ndcg(test_grades[rows], np.argsort(-predicted[rows]), 10) for rows in test_queries)
        return float(np.mean(list(each)))

    def trained(data: Dataset, bias: PositionBias) -> float:
        trees, _ = boost(
            data, names, [0] * COLUMNS, preferences(data, bias, PAIRS), np.zeros(len(shown)), 1, seed
        )
        return measured(trees.predict(test))

    biased = log(clicked)
    found = estimate(biased)
    return {
        "estimated exponent": found.exponent,
        "the ranker that served": measured(test @ weak),
        "uncorrected": trained(biased, PositionBias(0)),
        "corrected": trained(biased, found),
        "clicks without bias": trained(log(attractive), PositionBias(0)),
    }
