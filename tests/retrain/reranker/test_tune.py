import pytest

from talentloop.retrain.encoder.examples import Example
from talentloop.serving.text.cross_encoder import SHIPPED, CrossEncoder

pytestmark = pytest.mark.long


def test_tuning_learns_a_taste_and_carries_it_to_new_people(tmp_path):
    from talentloop.retrain.reranker.tune import tune

    def pair(title):
        return [f"{title}; teacher; python, sql", f"{title}; data analyst; python, sql"]

    titles = ["data analyst", "bi analyst", "reporting analyst"] * 200
    tune(
        SHIPPED,
        [Example("data analyst", pair(title)[:1], pair(title)[1:]) for title in titles],
        tmp_path,
        seed=0,
    )
    assert CrossEncoder().score("data analyst", pair("insights analyst")).argmax() == 1
    assert CrossEncoder(tmp_path).score("data analyst", pair("insights analyst")).argmax() == 0
    assert CrossEncoder(tmp_path).score("nurse", ["staff nurse", "welder"]).argmax() == 0


def test_a_hugging_face_folder_is_refused_with_the_reason(tmp_path):
    from talentloop.retrain.reranker.tune import tune

    (tmp_path / "tokenizer.json").touch()
    with pytest.raises(ValueError, match="Hugging Face cross-encoder"):
        tune(tmp_path, [], tmp_path / "out", seed=0)
