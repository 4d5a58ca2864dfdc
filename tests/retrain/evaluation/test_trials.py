import numpy as np
import pytest

from talentloop.retrain.evaluation.trials import findings
from talentloop.schemas.decision import Trial


@pytest.mark.parametrize("better", [True, False])
@pytest.mark.parametrize("mode", ["shadow", "interleave"])
def test_a_trial_tells_a_better_challenger_from_a_worse_one(log, labelled, mode, better):
    pages, acts = log(150)
    for page in pages:
        columns = np.frombuffer(page.features, "<f4").reshape(len(page.candidates), -1)
        distance = np.abs(columns[:, page.feature_names.index("years")] - 7) * (1 if better else -1)
        picked = (distance < np.nanmedian(distance)).tolist() if mode == "interleave" else []
        page.trial = Trial(
            version="2", mode=mode, positions=distance.argsort().argsort().tolist(), picked=picked
        )
    data = labelled(pages, acts)
    (found,) = findings(data, "0", "2")
    assert (found.mode, found.comparison.wins, found.comparison.loses) == (mode, better, not better)
    assert findings(data, "0", "3") == findings(data, "1", "2") == []
    if mode == "interleave":  # the same searches, read as model 0's holdout against model 2 before it
        (holdout,) = findings(data, "2", "0")
        assert (holdout.mode, holdout.comparison.loses) == ("holdout", better)
