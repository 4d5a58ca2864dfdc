"""What a version must show, on later jobs than it learned from, to become the challenger."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from talentloop.infra.settings import Settings
from talentloop.retrain.audit.parity import falls
from talentloop.retrain.audit.rates import Demographics
from talentloop.retrain.data.dataset import DEEP, Dataset, Floats
from talentloop.retrain.data.position_bias import PositionBias
from talentloop.retrain.evaluation.evaluation import LEAST_JOBS, Comparison, compare, depth_agreement
from talentloop.retrain.evaluation.slices import Slice, sliced
from talentloop.retrain.learners.outside import Outside
from talentloop.retrain.learners.ranker import L1, final_scores, l1_scores, tiers
from talentloop.schemas.gate import Check
from talentloop.serving.models.version import Model
from talentloop.serving.text.phrases import Phrases

LOST = "It lost for"
EXPORT_TOLERANCE = 1e-3
LEAST_DEPTH_AGREEMENT = 0.6
JUDGED_TOLERANCE = 0.01
"""A smaller fall in nDCG@10 on judged queries counts only if its interval lies below zero."""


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
    trainer: L1 | Outside | None = None
    """None where L1 is the champion's."""
    retrieval: Comparison | None = None
    """Stands in for the final order when only fusion or the encoder was trained."""
    demographics: Mapping[str, Demographics] | None = None
    judged: Comparison | None = None
    """The two models' nDCG@10 on the team's judged queries."""

    @cached_property
    def old_scores(self) -> Floats:
        return final_scores(self.champion, self.data)

    @cached_property
    def new_scores(self) -> Floats:
        return final_scores(self.model, self.new_data)

    @cached_property
    def comparison(self) -> Comparison:
        return compare(self.data, self.bias, self.old_scores, self.new_scores)

    @cached_property
    def slices(self) -> list[Slice]:
        return sliced(self.data, self.bias, self.old_scores, self.new_scores)


def _decided(name: str, passed: bool, detail: str) -> Check:
    return Check(name=name, result="passed" if passed else "failed", detail=detail)


def _compared(name: str, passed: bool, comparison: Comparison, detail: str) -> Check:
    """An interval that holds zero shows nothing, for the version or against it."""
    return Check(
        name=name, result="passed" if passed else "failed" if comparison.loses else "not_shown", detail=detail
    )


def beats_the_champion(case: Case) -> Check:
    if case.retrieval:
        passed = case.retrieval.wins and not case.comparison.loses
        return _compared(
            "quality", passed, case.retrieval, f"retrieval's agreement with recruiters is {case.retrieval}"
        )
    return _compared(
        "quality", case.comparison.wins, case.comparison, f"agreement with recruiters is {case.comparison}"
    )


def beats_chance(case: Case) -> Check:
    """A constant can beat a bad champion, and feedback that says nothing would beat any one time in twenty."""
    if case.retrieval:
        return Check(name="chance", result="not_measured", detail="the final order is the champion's")
    # Chance within each tier, since the tiers are no merit of the model's.
    chance = replace(compare(case.data, case.bias, -tiers(case.model, case.data), case.new_scores), ndcg=None)
    return _compared("chance", chance.wins, chance, f"against a random order, agreement is {chance}")


def has_negatives(case: Case) -> Check:
    rows = case.data.rows
    passed_over, stand_ins = (rows.shown & ~rows.stand_in & (rows.grade <= 0)).sum(), rows.stand_in.sum()
    if not passed_over + stand_ins:
        detail = (
            "everyone in the held-out lists was chosen, so nothing shows whom the model should rank lower"
        )
        return Check(name="negatives", result="not_shown", detail=detail)
    weak = f", and {stand_ins:,} others from the funnel stand in for such people" if stand_ins else ""
    return _decided("negatives", True, f"{passed_over:,} people were rejected or passed over{weak}")


def ranks_the_unseen(case: Case) -> Check:
    """Feedback covers only the page, so this is all that stands between a model and the rest of the pool."""
    share = depth_agreement(case.data, case.new_scores)
    if share is None:
        detail = (
            f"no held-out search went past place {DEEP}, so nothing shows how the rest of a pool is ranked"
        )
        return Check(name="depth", result="not_shown", detail=detail)
    detail = f"chosen people outscore {share:.0%} of deeper ones; {LEAST_DEPTH_AGREEMENT:.0%} is needed"
    return _decided("depth", share >= LEAST_DEPTH_AGREEMENT, detail)


def keeps_judged_queries(case: Case) -> Check:
    if case.judged is None:
        if case.model.encoder.id != case.champion.encoder.id:
            return Check(
                name="judged", result="not_measured", detail="this encoder has no index to search yet"
            )
        return Check(name="judged", result="not_measured", detail="no file of judged queries is set")
    lost = case.judged.loses or case.judged.new < case.judged.old - JUDGED_TOLERANCE
    return _decided("judged", not lost, f"nDCG@10 on judged queries is {case.judged.told('queries')}")


def names_slices_that_lost(case: Case) -> Check:
    """Among dozens of slices some lose by chance, so this holds nothing back."""
    measured = [each for each in case.slices if each.comparison.interval]
    if not measured:
        return Check(name="slices", result="not_measured", detail=f"no slice has {LEAST_JOBS} held-out jobs")
    lost = "; ".join(str(each) for each in measured if each.comparison.loses)
    return _decided("slices", True, f"{LOST} {lost}" if lost else f"none of {len(measured)} slices lost")


def export_agrees(case: Case) -> Check:
    if case.trainer is None or (isinstance(case.trainer, Outside) and not case.trainer.trees):
        return Check(name="export", result="not_measured", detail="no L1 was converted to ONNX")
    sample = case.new_data.where(np.arange(len(case.new_scores)) < 100_000)
    holes = np.random.default_rng(0).random(sample.rows.features.shape) < 0.2
    holed = sample.with_rows(features=np.where(holes, np.nan, sample.rows.features))
    error = np.max(
        [np.abs(case.trainer(rows) - l1_scores(case.model, rows)).max() for rows in (sample, holed)]
    )
    return _decided("export", bool(error <= EXPORT_TOLERANCE), f"ONNX is within {error:.1e} of LightGBM")


def fast_enough(case: Case) -> Check:
    columns = {name: np.resize(column[:1000], 1000) for name, column in case.data.columns.items()}
    limits = case.settings.learning
    timings = {"L1": (_cpu_ms(lambda: case.model.l1(columns)), limits.l1_budget_ms)}
    if case.model.l2.id != case.champion.l2.id:
        query, skills = Phrases(("engineer",), ("SQL",)), ("Python", "SQL", "Excel", "Java")
        people = [Phrases((f"senior engineer {n}", "engineer", "analyst"), skills) for n in range(100)]
        timings["L2"] = (_cpu_ms(lambda: case.model.l2.score(query, people)), limits.l2_budget_ms)
    detail = ", ".join(f"{name} takes {took:.1f} of {most:g} ms" for name, (took, most) in timings.items())
    return _decided("latency", all(took <= most for took, most in timings.values()), detail)


def fair(case: Case) -> Check:
    people = case.demographics
    if people is None:
        return Check(name="fairness", result="not_measured", detail="no demographics file is set")
    if people.keys().isdisjoint(case.data.rows.candidate):
        return Check(
            name="fairness",
            result="not_shown",
            detail="nobody in the held-out searches is in the demographics file",
        )
    found = falls(case.data, case.old_scores, case.new_scores, people)
    return _decided(
        "fairness", not found, "; ".join(map(str, found[:3])) or "no impact ratio falls materially"
    )


CHECKS: list[Callable[[Case], Check]] = [
    beats_the_champion,
    beats_chance,
    has_negatives,
    ranks_the_unseen,
    keeps_judged_queries,
    names_slices_that_lost,
    export_agrees,
    fast_enough,
    fair,
]
"""None may fail or be not shown. They run in a worker thread, and their details go to MLflow: name no candidate."""


def judge(case: Case) -> list[Check]:
    return [check(case) for check in CHECKS]


def verdict(checks: list[Check], champion: str) -> str:
    lost = "".join(f" {check.detail}." for check in checks if check.detail.startswith(LOST))
    if held := [check for check in checks if not check.passed]:
        faulted = checks[0].passed and any(check.result == "failed" for check in held)
        standing = "Held back, though it outscores" if faulted else "Not shown to be better than"
        return f"{standing} model {champion}: {'; '.join(check.detail for check in held)}.{lost}"
    return f"Better than model {champion}: {checks[0].detail}.{lost}"


def _cpu_ms(work: Callable[[], object]) -> float:
    """Time on the processor, at its best of five, so that a busy machine fails nobody."""
    times = []
    for _ in range(5):
        start = time.thread_time()
        work()
        times.append(time.thread_time() - start)
    return 1000 * min(times)
