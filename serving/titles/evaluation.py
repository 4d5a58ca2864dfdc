"""Scores of runs, by trec_eval through ir-measures, with bootstrap intervals over the queries."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import ir_measures
import numpy as np
from numpy.typing import NDArray

from talentloop.schemas.errors import InvalidInput
from talentloop.serving.models.resampling import resampled_sums

MEASURES = ("MAP", "MAP@100", "MRR", "nDCG", "nDCG@10", "P@5", "P@10", "R@100")
RESAMPLES = 2000

Qrels = Mapping[str, Mapping[str, int]]
Run = Mapping[str, Mapping[str, float]]
Values = NDArray[np.float64]


class Estimate(NamedTuple):
    """A mean over queries, and its 95% confidence interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:.4f} [{self.low:.4f}, {self.high:.4f}]"


def per_query(qrels: Qrels, run: Run, names: Sequence[str] = MEASURES) -> dict[str, Values]:
    """Each measure for every judged query, in the order of `qrels`. A query that the run lacks scores 0."""
    if not qrels.keys() & run.keys():
        raise InvalidInput("The run and the judgements share no query id. Check that they belong together.")
    measures = {name: _measure(name) for name in names}
    found = {
        (m.measure, m.query_id): m.value for m in ir_measures.iter_calc({*measures.values()}, qrels, run)
    }
    return {
        name: np.array([found.get((measure, query), 0.0) for query in qrels])
        for name, measure in measures.items()
    }


def estimate(*groups: Values) -> Estimate:
    """The mean of the groups' means, each resampled by itself. The same values give the same interval."""
    means = np.mean([resampled_sums(g, RESAMPLES, seed) / len(g) for seed, g in enumerate(groups)], axis=0)
    low, high = np.quantile(means, [0.025, 0.975])
    return Estimate(float(np.mean([group.mean() for group in groups])), float(low), float(high))


def _measure(name: str) -> Any:
    kind, at, depth = name.partition("@")
    spelt = {known.lower(): known for known in ir_measures.measures.registry} | {"p": "P", "r": "R"}
    try:
        measure = ir_measures.parse_measure(spelt.get(kind.lower(), kind) + at + depth)
        # trec_eval aborts the process on a depth of 0.
        if ir_measures.DefaultPipeline.supports(measure) and measure.params.get("cutoff", 1) > 0:
            return measure
    except (NameError, ValueError, AssertionError, KeyError, SyntaxError):
        pass
    raise InvalidInput(f"`{name}` is no measure that can be computed. Use ones like {', '.join(MEASURES)}.")
