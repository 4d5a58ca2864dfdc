"""What a version must show, on later jobs than it learned from, to become the challenger."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from talentloop.infra.settings import Settings
from talentloop.retrain.audit.parity import falls
from talentloop.retrain.audit.rates import Demographics
from talentloop.retrain.data.dataset import Dataset, Floats
from talentloop.retrain.data.position_bias import PositionBias
from talentloop.retrain.evaluation.evaluation import Comparison, compare, depth_agreement
from talentloop.retrain.learners.ranker import L1, final_scores, l1_scores
from talentloop.serving.models.version import Model
from talentloop.serving.search.rank.features import FEATURES

EXPORT_TOLERANCE = 1e-3
LEAST_DEPTH_AGREEMENT = 0.6


class Check(NamedTuple):
    name: str
    passed: bool
    detail: str


@dataclass(frozen=True)
class Case:
    """A new model beside the champion, on held-out searches."""

    settings: Settings
    bias: PositionBias
    champion: Model
    model: Model
    data: Dataset
    """As the champion reads them."""
    new_data: Dataset
    """The same rows as the new model reads them: a tuned text model changes some columns."""
    trainer: L1 | None = None
    """None where L1 is the champion's."""
    retrieval: Comparison | None = None
    """Stands in for the final order when only fusion or the encoder was trained."""
    demographics: Mapping[str, Demographics] | None = None

    @cached_property
    def old_scores(self) -> Floats:
        return final_scores(self.champion, self.data)

    @cached_property
    def new_scores(self) -> Floats:
        return final_scores(self.model, self.new_data)

    @cached_property
    def comparison(self) -> Comparison:
        return compare(self.data, self.bias, self.old_scores, self.new_scores)


def beats_the_champion(case: Case) -> Check:
    if case.retrieval:
        passed = case.retrieval.wins and not case.comparison.loses
        return Check("quality", passed, f"retrieval's agreement with recruiters is {case.retrieval}")
    return Check("quality", case.comparison.wins, f"agreement with recruiters is {case.comparison}")


def beats_chance(case: Case) -> Check:
    """A constant can beat a bad champion, and feedback that says nothing would beat any one time in twenty."""
    chance = replace(
        compare(case.data, case.bias, np.zeros(len(case.new_scores)), case.new_scores), ndcg=None
    )
    passed = chance.wins or case.retrieval is not None
    return Check("chance", passed, f"against a random order, agreement is {chance}")


def ranks_the_unseen(case: Case) -> Check:
    """Feedback covers only the page, so this is all that stands between a model and the rest of the pool."""
    share = depth_agreement(case.data, case.new_scores)
    if share is None:
        return Check("depth", True, "no search reached deep enough to tell")
    detail = f"chosen people outscore {share:.0%} of deeper ones; {LEAST_DEPTH_AGREEMENT:.0%} is needed"
    return Check("depth", share >= LEAST_DEPTH_AGREEMENT, detail)


def export_agrees(case: Case) -> Check:
    if case.trainer is None:
        return Check("export", True, "L1 is the champion's")
    sample = case.new_data.where(np.arange(len(case.new_scores)) < 100_000)
    holes = np.random.default_rng(0).random(sample.rows.features.shape) < 0.2
    holed = sample.with_rows(features=np.where(holes, np.nan, sample.rows.features))
    error = np.max(
        [np.abs(case.trainer(rows) - l1_scores(case.model, rows)).max() for rows in (sample, holed)]
    )
    return Check("export", bool(error <= EXPORT_TOLERANCE), f"ONNX is within {error:.1e} of LightGBM")


def features_fit(case: Case) -> Check:
    lacking = [name for name in case.model.manifest.features if name not in FEATURES]
    return Check(
        "features", not lacking, f"this build lacks {lacking}" if lacking else "this build has them all"
    )


def fast_enough(case: Case) -> Check:
    columns = {name: np.resize(column[:1000], 1000) for name, column in case.data.columns.items()}
    limits = case.settings.learning
    timings = {"L1": (_cpu_ms(lambda: case.model.l1(columns)), limits.l1_budget_ms)}
    if case.model.l2.id != case.champion.l2.id:
        digests = [f"senior engineer {n}; engineer; analyst; Python, SQL, Excel, Java" for n in range(100)]
        timings["L2"] = (_cpu_ms(lambda: case.model.l2.score("engineer; SQL", digests)), limits.l2_budget_ms)
    detail = ", ".join(f"{name} takes {took:.1f} of {most:g} ms" for name, (took, most) in timings.items())
    return Check("latency", all(took <= most for took, most in timings.values()), detail)


def fair(case: Case) -> Check:
    people = case.demographics
    if people is None:
        return Check("fairness", True, "not measured: no demographics file is set")
    if people.keys().isdisjoint(case.data.rows.candidate):
        return Check("fairness", False, "nobody in the held-out searches is in the demographics file")
    found = falls(case.data, case.old_scores, case.new_scores, people)
    return Check("fairness", not found, "; ".join(map(str, found[:3])) or "no impact ratio falls materially")


CHECKS: list[Callable[[Case], Check]] = [
    beats_the_champion,
    beats_chance,
    ranks_the_unseen,
    export_agrees,
    features_fit,
    fast_enough,
    fair,
]
"""All must pass. They run in a worker thread, and their details go to MLflow: name no candidate."""


def judge(case: Case) -> list[Check]:
    return [check(case) for check in CHECKS]


def verdict(checks: list[Check], champion: str) -> str:
    if failed := [check for check in checks if not check.passed]:
        standing = "Held back, though it outscores" if checks[0].passed else "Not shown to be better than"
        return f"{standing} model {champion}: {'; '.join(check.detail for check in failed)}."
    return f"Better than model {champion}: {checks[0].detail}."


def _cpu_ms(work: Callable[[], object]) -> float:
    """Time on the processor, at its best of five, so that a busy machine fails nobody."""
    times = []
    for _ in range(5):
        start = time.thread_time()
        work()
        times.append(time.thread_time() - start)
    return 1000 * min(times)
