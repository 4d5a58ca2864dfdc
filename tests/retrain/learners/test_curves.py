from dataclasses import replace

import numpy as np

from talentloop.retrain.data.dataset import PAST
from talentloop.retrain.data.pairs import preferences
from talentloop.retrain.data.position_bias import PositionBias
from talentloop.retrain.learners.curves import fit_curves


def test_one_applicants_many_successes_teach_less_about_careers_than_many_peoples(page, act, labelled):
    def liking_for_veterans(chosen):
        columns = {"years": np.array([20, 2, 3, 4])}
        pages = [
            page(f"s{n}", [one, "a", "b", "c"], job=f"j{n}", columns=columns) for n, one in enumerate(chosen)
        ]
        data = labelled(pages, [act("shortlist", one, search=f"s{n}") for n, one in enumerate(chosen)])
        data = replace(data, searches=replace(data.searches, model=np.full(len(data), PAST, object)))
        curves = fit_curves(data, ["years"], preferences(data, PositionBias(0), 1000))
        veteran, novice = curves(np.float32([[20], [3]]))
        return veteran - novice

    assert 0 < liking_for_veterans(["kim"] * 20) < liking_for_veterans([f"p{n}" for n in range(20)]) / 3
