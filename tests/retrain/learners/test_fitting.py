import pytest

from talentloop.retrain.evaluation.evaluation import Comparison
from talentloop.retrain.learners.fitting import Round

WON, LOST = Comparison(0.5, 0.7, (0.1, 0.3), 20), Comparison(0.5, 0.5, (-0.1, 0.1), 20)


@pytest.mark.parametrize(
    ("trials", "registered", "kept"),
    [
        ({"fusion": WON, "l1": WON}, "l1", ["fusion", "l1"]),
        ({"fusion": LOST, "l1": WON}, "l1", ["l1"]),
        ({"fusion": WON, "l1": LOST}, "l1", ["fusion", "l1"]),
        ({"fusion": LOST, "l1": LOST}, "l1", ["l1"]),
        ({"fusion": WON}, "fusion", ["fusion"]),
        ({"fusion": LOST}, "fusion", ["fusion"]),
        ({"l1": WON, "l2": LOST}, "l1", ["l1"]),
    ],
)
def test_a_round_keeps_its_winners_and_fusion_never_carries_a_losing_l1(trials, registered, kept):
    round_ = Round(None, None, "the champion")
    for learner, trial in trials.items():
        round_.offer(learner, learner, trial)
    round_.close()
    assert (round_.case, round_.kept) == (registered, kept)
