"""The replayed studies. Each that draws at random takes a seed, and gives its figures for that seed."""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.learning.replay import PAGE, Replay
from benchmarks.learning.worlds import SETTINGS, cold_start, generated, real_resumes
from talentloop.retrain.evaluation import gate
from talentloop.retrain.learners import fitting, ranker, text_learners
from talentloop.retrain.simulation.recruiters import Taste
from talentloop.serving.models.version import Model
from talentloop.serving.search.rank.features import FEATURES

SIZES = (50, 200, 1000)
SUBSETS = (12, 8, 4)
OWN = [name for name, each in FEATURES.items() if not each.outcome]


def begun(replay: Replay, searches: int, serving: Model | None = None) -> fitting.Round:
    return fitting.begin(replay.run(serving or cold_start(), searches), cold_start(), SETTINGS)


def with_l1(round_: fitting.Round, names: list[str] = OWN) -> Model:
    fitting.offer_l1(round_, ranker.fit_l1(round_.taught, round_.bias, names))
    return round_.cases["l1"].model


def gain(data: Path, seed: int) -> dict:
    """L1, and fusion judged by its own order, as the log grows."""
    replay, found = Replay(real_resumes(data), seed), defaultdict(dict)

    def fused(model: Model) -> float:
        rankings = (replay.world.rank(model, job, l2=False) for job in replay.world.unseen)
        return replay.quality([each.refs[np.argsort(-each.stages["fused"])[:PAGE]] for each in rankings])

    found["L1"]["cold start"], found["fusion"]["RRF"] = (
        replay.quality(replay.pages(cold_start())),
        fused(cold_start()),
    )
    for size in SIZES:
        round_ = begun(replay, size)
        found["L1"][size] = replay.quality(replay.pages(with_l1(round_)))
        found["L1 passed the gate"][size] = float(
            all(check.passed for check in gate.judge(round_.cases["l1"]))
        )
        fitting.learn_fusion(round_)
        found["fusion"][size] = fused(round_.cases["fusion"].model)
        found["fusion was kept"][size] = float("fusion" in round_.kept)
    return found


def stages(data: Path) -> dict:
    """The cold start's order after each stage, to show where it gains and loses. It draws nothing."""
    replay = Replay(real_resumes(data), seed=0)
    rankings = [replay.world.rank(cold_start(), job) for job in replay.world.unseen]

    def ordered_by(stage: str, tiered: bool) -> float:
        keys = ((-each.stages[stage], each.stages["tier"] * tiered) for each in rankings)
        return replay.quality(
            [each.refs[np.lexsort(key)[:PAGE]] for each, key in zip(rankings, keys, strict=True)]
        )

    return {
        order: {stage: ordered_by(stage, tiered) for stage in ("fused", "l1", "final")}
        for order, tiered in (("by score alone", False), ("by tier first, as served", True))
    }


def features(data: Path, seed: int) -> dict:
    """Drops the least important features in steps, and ranks the rest again after each fit."""
    replay = Replay(real_resumes(data), seed)
    round_, names, found, kept = begun(replay, SIZES[-1]), OWN, {}, {}
    sample = {
        name: column[::20] for name, column in round_.taught.where(round_.taught.rows.shown).columns.items()
    }
    for count in (len(names), *SUBSETS):
        kept[count] = names = names[:count]
        model = with_l1(round_, names)
        found[count] = replay.quality(replay.pages(model))
        parts = model.contributions(sample)
        names = sorted(names, key=lambda name: -parts[name].std())
    return {"nDCG@20": found, "the eight": kept[8]}


def outcomes(data: Path, seed: int) -> dict:
    """600 searches, 400 more served by what those taught, and a second training."""
    found = {}
    for arm, names in (("with", list(FEATURES)), ("without", OWN)):
        replay = Replay(real_resumes(data), seed, remembers=True)
        model = with_l1(begun(replay, 1000, with_l1(begun(replay, 600), names)), names)
        pages = replay.pages(model)
        found[arm] = {"nDCG@20": replay.quality(pages), "people on the pages": len(np.unique(pages))}
    return found


def text_models(data: Path, seed: int) -> dict:
    """L2 and the encoder, each tuned as `talentloop train` would, after L1. Needs the `finetune` extra."""
    replay = Replay(real_resumes(data), seed)
    found = {"cold start, no L2": replay.quality(replay.pages(cold_start(), l2=False))}
    round_ = begun(replay, SIZES[-1])
    model, base = with_l1(round_), round_.cases["l1"]
    found["labels"] = np.count_nonzero(round_.taught.rows.grade)
    found["no L2"], found["shipped"] = (replay.quality(replay.pages(model, l2)) for l2 in (False, True))
    with tempfile.TemporaryDirectory() as scratch:
        for learner, learn in text_learners.TEXT.items():
            round_.case = base
            learn(round_, replay.world.profiles, Path(scratch) / learner)
            found[f"tuned {learner}"] = replay.quality(replay.pages(round_.cases[learner].model))
            found[f"tuned {learner} was kept"] = float(learner in round_.kept)
    return found


def languages(seed: int) -> dict:
    """The part of the top 20 that goes to profiles in another language than the job's, over their part of the best."""
    found = defaultdict(dict)
    for kind, prejudice in (("fair", 0), ("prejudiced", 1)):
        replay = Replay(generated(), seed, Taste(prejudice=prejudice))
        second = with_l1(begun(replay, 1000, with_l1(begun(replay, 600))))
        other = replay.recruiters.disfavoured
        for name, model in {"cold start": cold_start(), f"{kind} recruiters": second}.items():
            pages = replay.pages(model)
            found["share of what is due"][name] = (
                other[np.concatenate(pages)].mean() / other[replay.best_pages()].mean()
            )
            found["nDCG@20"][name] = replay.quality(pages)
    return found
