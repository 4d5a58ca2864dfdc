import numpy as np
import pytest

from talentloop.retrain.encoder.examples import Example
from talentloop.serving.text.own_encoder import SHIPPED, OwnEncoder

pytestmark = pytest.mark.long


def test_tuning_learns_a_house_title_and_leaves_other_jobs_alone(tmp_path):
    from talentloop.retrain.encoder.tune import tune

    rivals = ["forest ranger", "gardener", "park warden"]
    tune(SHIPPED, [Example("tree wrangler", ["data scientist"], [*rivals, ""])] * 300, tmp_path, seed=0)
    base, tuned = OwnEncoder(), OwnEncoder(tmp_path)

    def best(encoder):
        return (encoder.titles(["data scientist", *rivals]) @ encoder.titles(["tree wrangler"])[0]).argmax()

    assert best(base) != 0
    assert best(tuned) == 0
    assert tuned.id != base.id
    others = ["nurse", "Buchhalterin", "abogado", "厨师"]
    assert (np.sum(base.titles(others) * tuned.titles(others), axis=1) > 0.98).all()


def test_the_trainer_and_the_served_model_agree():
    from talentloop.retrain.encoder.student import Student

    titles = [["nurse"], ["senior", "data", "engineer"]]
    trained = Student.load(SHIPPED).encode(titles)[0].detach().numpy()
    np.testing.assert_allclose(trained, OwnEncoder().titles([" ".join(title) for title in titles]), atol=0.01)
