import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from talentloop.serving.search.rank.exploration import NEAR_TIE, explore, interleave


@given(st.lists(st.floats(0, 1, width=32), max_size=60), st.integers(0, 2**70))
def test_exploration_moves_people_only_among_near_ties(values, seed):
    scores = np.sort(np.array(values, np.float32))[::-1]
    order = explore(scores, seed)
    assert sorted(order) == list(range(len(scores)))
    assert np.abs(scores[order] - scores).max(initial=0) <= NEAR_TIE + 1e-6
    assert (explore(scores, seed) == order).all()


@given(
    st.lists(st.tuples(st.integers(0, 3), st.floats(0.5, 0.5625, width=32)), max_size=60), st.integers(0, 99)
)
def test_exploration_never_crosses_a_tier(people, seed):
    ranked = sorted(people, key=lambda one: (one[0], -one[1]))
    tiers, scores = np.float32(ranked).reshape(-1, 2).T
    assert (tiers[explore(scores, seed, tiers)] == tiers).all()


@given(st.permutations(range(12)), st.integers(0, 1000))
def test_an_interleaving_is_fair_at_every_depth(challenger, seed):
    order, picked = interleave(range(12), challenger, seed)
    assert sorted(order) == list(range(12))
    assert all(abs(picked[:depth].count(True) - picked[:depth].count(False)) <= 1 for depth in range(13))


def test_equal_rankings_credit_neither_side():
    assert interleave([2, 0, 1], [2, 0, 1], 0)[1] == [None] * 3
