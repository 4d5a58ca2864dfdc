"""One round of learning: split, fit each learner that is due, and keep those that win."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from talentloop.infra.settings import Settings
from talentloop.retrain.data.dataset import Dataset, Mask
from talentloop.retrain.data.position_bias import PositionBias, estimate
from talentloop.retrain.evaluation.evaluation import Comparison, compare, compare_retrieval
from talentloop.retrain.evaluation.gate import Case
from talentloop.retrain.learners.outside import Outside
from talentloop.retrain.learners.ranker import (
    BLEND_SEARCHES,
    L1,
    changed,
    final_scores,
    fit_fusion,
    fit_l1,
    fused_scores,
    with_l1,
)
from talentloop.schemas.errors import InvalidInput
from talentloop.serving.models.version import Model
from talentloop.serving.search.rank.features import FEATURES, attribute_of

Learner = Literal["fusion", "l1", "l2", "encoder"]
LEAST_SEARCHES = 10


class TooLittleData(InvalidInput):
    code = "too_little_data"


@dataclass
class Round:
    """`case` grows as learners are kept; `trials` holds what each showed against the part that it replaces."""

    taught: Dataset
    bias: PositionBias
    case: Case
    left_out: Sequence[str] = ()
    trials: dict[Learner, Comparison] = field(default_factory=dict)
    kept: list[Learner] = field(default_factory=list)
    cases: dict[Learner, Case] = field(default_factory=dict)
    """What each learner offered, kept or not."""

    def offer(self, learner: Learner, case: Case, trial: Comparison) -> None:
        self.trials[learner], self.cases[learner] = trial, case
        if trial.wins:
            self.case = case
            self.kept.append(learner)

    def close(self) -> None:
        """Where nothing won, a loser is registered all the same, to be looked at or promoted with a reason.

        Fusion alone does not carry a round that trained L1: two chances would let noise through twice as often.
        """
        if not self.cases:
            raise TooLittleData(
                "Too little data to train fusion, which learns only from logged searches. Train `--learner l1`."
            )
        if not self.kept or (self.kept == ["fusion"] and "l1" in self.cases):
            learner = "l1" if "l1" in self.cases else next(iter(self.cases))
            self.case = self.cases[learner]
            self.kept.append(learner)


def begin(data: Dataset | None, champion: Model, settings: Settings) -> Round:
    if data is None or len(data) < LEAST_SEARCHES:
        raise TooLittleData(
            f"Too little data to train: {len(data or ())} searches have feedback on someone they showed, or past jobs "
            f"an applicant who went further, and at least {LEAST_SEARCHES} are needed. Send `feedback` events that "
            "name the search or its job, or load your history with `talentloop import --jobs` and `--applications`."
        )
    later = held_out(data)
    bias, held = estimate(data), data.only(later)
    return Round(
        data.only(~later),
        bias,
        Case(settings, bias.cautious(), champion, champion, held, held),
        data.left_out,
    )


def held_out(data: Dataset) -> Mask:
    # Small logs hold out more: showing a gain takes more searches than learning it does.
    searches = len(data) - data.searches.past.sum()
    return data.later(min(0.4, max(0.15, 600 * searches / len(data) ** 2, 40 / data.jobs)))


def learn_fusion(round_: Round) -> None:
    """From served searches alone: no retriever ranked past applicants."""
    case, taught, held = round_.case, round_.taught.served, round_.case.data.served
    if len(taught) and len(held):
        model = changed(case.model, fusion=fit_fusion(taught, round_.bias))
        trial = compare_retrieval(
            held, case.bias, fused_scores(case.champion, held), fused_scores(model, held)
        )
        round_.offer("fusion", replace(case, model=model, retrieval=trial), trial)


def learn_l1(round_: Round) -> None:
    learning = round_.case.settings.learning
    names = [
        name
        for name in round_.taught.names
        if (name in FEATURES and (learning.outcome_features or not FEATURES[name].outcome))
        or attribute_of(name, learning.attributes)
    ]
    offer_l1(round_, fit_l1(round_.taught, round_.bias, names, learning.threads))


def offer_l1(round_: Round, l1: L1 | Outside) -> None:
    case = round_.case
    model = with_l1(
        case.model, l1.graph, l1.names, round_.taught, round_.bias, case.settings.learning.attributes
    )
    # Those who meet every must always come first. Among the rest, the recruiters' own order must earn its place.
    graded, free = (changed(model, orders_the_rest=flag) for flag in (False, True))
    some = round_.taught.latest(BLEND_SEARCHES)
    model = (
        free
        if compare(some, round_.bias, final_scores(graded, some), final_scores(free, some)).wins
        else graded
    )
    case = replace(case, model=model, trainer=l1, retrieval=None)
    round_.offer("l1", case, case.comparison)


def learn(round_: Round, learners: Collection[Learner]) -> None:
    """The learners that read only features."""
    if "fusion" in learners:
        learn_fusion(round_)
    if "l1" in learners:
        learn_l1(round_)
