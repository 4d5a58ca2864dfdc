import pytest

from talentloop.retrain.data.position_bias import estimate


@pytest.mark.parametrize("exponent", [0, 0.5, 1])
def test_the_fall_in_attention_is_recovered_although_better_people_stand_higher(log, labelled, exponent):
    data = labelled(*log(1000, exponent=exponent, taste=lambda columns: 20 * columns["cosine"] - 18))
    assert estimate(data).exponent == pytest.approx(exponent, abs=0.15)


def test_without_exploration_the_estimate_says_that_it_is_unsure(log, labelled):
    explored, fixed = (estimate(labelled(*log(300, explored=flag))) for flag in (True, False))
    assert fixed.error > 2 * explored.error
