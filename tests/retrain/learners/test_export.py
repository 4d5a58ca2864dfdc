import lightgbm
import numpy as np
import pytest

from talentloop.retrain.learners.curves import Curves
from talentloop.retrain.learners.export import export
from talentloop.serving.text.runtime import session


@pytest.mark.parametrize("unknown_in_training", [True, False])
def test_onnx_agrees_with_lightgbm_on_neighbouring_floats_and_unknowns(unknown_in_training):
    random = np.random.default_rng(0)
    steps = random.integers(0, 20, (3000, 2))
    rows = np.float32([1.7e9, -1]) + np.float32([128, 2**-23]) * steps.astype(np.float32)
    holed = np.where(random.random(rows.shape) < 0.2, np.nan, rows).astype(np.float32)
    data = lightgbm.Dataset(holed if unknown_in_training else rows, np.sin(steps).sum(axis=1))
    trees = lightgbm.train({"verbosity": -1, "num_threads": 1}, data, 20)
    nothing = np.zeros(0, np.float32)
    flat = Curves(["a", "b"], np.zeros(2), np.zeros(0, int), nothing, nothing, np.zeros(4))
    scores = session(export(flat, trees), 1).run(None, {"features": holed})[0]
    assert scores.std() > 0.3
    assert scores == pytest.approx(trees.predict(holed), abs=1e-5)
