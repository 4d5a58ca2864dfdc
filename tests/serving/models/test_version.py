import numpy as np
import pytest

from talentloop.infra.settings import Settings
from talentloop.serving.models.version import Model
from talentloop.serving.search.rank.features import FEATURES


@pytest.fixture(scope="module")
def model():
    return Model.cold_start(Settings())


def test_the_cold_start_fuses_by_reciprocal_rank(model):
    bm25, bm25_rank = np.float32([[1, 0.5, np.nan], [1, 2, np.nan]])
    cosine, vector_rank = np.float32([[0.3, -0.1, 0.9], [np.nan, 2, 1]])
    assert model.fuse(bm25, bm25_rank, cosine, vector_rank) == pytest.approx([1 / 61, 2 / 62, 1 / 61])


def test_the_cold_start_is_the_sum_of_the_priors_and_explains_itself(model):
    features = {name: np.float32([0.25, np.nan]) for name in FEATURES}
    parts = model.contributions(features)
    for name, each in FEATURES.items():
        assert parts[name] == pytest.approx([each.prior * 0.25, each.prior * each.missing], abs=1e-5)
    assert sum(parts.values()) == pytest.approx(model.l1(features), abs=1e-4)


def test_those_whom_l2_did_not_score_stay_below_the_finalists(model):
    final = model.blend(np.float32([50, 4, 3.9, -50]), np.float32([1, 0, np.nan, np.nan]))
    assert (np.diff(final) < 0).all()
    assert 0 <= final.min() < final.max() <= 1


def test_an_empty_pool_has_no_scores(model):
    nobody = dict.fromkeys(FEATURES, np.float32([]))
    assert len(model.l1(nobody)) == len(model.contributions(nobody)["baseline"]) == 0
