"""The replayed studies. Each takes a seed and gives its figures for that seed."""

import tempfile
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from benchmarks.learning import worlds
from benchmarks.learning.capture import Capture
from benchmarks.learning.replay import FINALISTS, PAGE, Replay, best_pages, pages, quality, rank
from talentloop.infra.settings import Settings
from talentloop.retrain.evaluation import gate
from talentloop.retrain.learners import fitting, ranker, text_learners
from talentloop.retrain.simulation.recruiters import Recruiters, Taste
from talentloop.schemas.candidate import Candidate
from talentloop.serving.language.profile import read
from talentloop.serving.models.version import Model
from talentloop.serving.profiles import index_document
from talentloop.serving.search.rank import fusion
from talentloop.serving.search.rank.features import FEATURES
from talentloop.serving.search.rank.l2_input import title_asked
from talentloop.serving.text.cross_encoder import CrossEncoder
from talentloop.serving.text.encoder import unit
from talentloop.serving.text.load import load_reranker
from talentloop.serving.text.own_encoder import OwnEncoder

SETTINGS = Settings(learning={"threads": 1})
SIZES = (50, 200, 1000, 5000)
SUBSETS = (2, 3, 4, 6, 8, 12)
OWN = [name for name, each in FEATURES.items() if not each.outcome]


def cold_start() -> Model:
    return Model.cold_start(SETTINGS)


def begun(replay: Replay, searches: int) -> fitting.Round:
    return fitting.begin(replay.run(cold_start(), searches), cold_start(), SETTINGS)


def with_l1(round_: fitting.Round, names: list[str]) -> Model:
    l1 = ranker.fit_l1(round_.taught, round_.bias, names)
    return ranker.with_l1(round_.case.champion, l1, round_.taught, round_.bias)


def curve(capture: Capture, seed: int, world: str) -> dict:
    """The cold start serves every search, but for one last figure: there the model of 1,000 serves the rest."""
    recruiters = worlds.recruiters(world, capture.people)
    replay, found = Replay(capture, recruiters, seed), defaultdict(dict)
    for size in SIZES:
        round_, unseen = begun(replay, size), replay.unseen()
        fitting.learn(round_, ["fusion", "l1"])
        round_.close()
        cold, best = (
            quality(recruiters, unseen, each)
            for each in (pages(cold_start(), unseen), best_pages(recruiters, unseen))
        )
        learned = quality(recruiters, unseen, pages(round_.case.model, unseen))
        fused = ranker.changed(cold_start(), fusion=ranker.fit_fusion(round_.taught, round_.bias))
        for name, value in {
            "cold start": cold,
            "learned": learned,
            "best order": best,
            "gain": learned / cold - 1,
            "gap closed": (learned - cold) / (best - cold),
            "passed the gate": all(check.passed for check in gate.judge(round_.case)),
            "RRF": _fused_quality(recruiters, unseen, cold_start()),
            "learned fusion": _fused_quality(recruiters, unseen, fused),
            "fusion kept": "fusion" in round_.kept,
        }.items():
            found[name][size] = float(value)
        if size == 1000:
            promoted, champion = replay.fork(), round_.case.model
    again = with_l1(fitting.begin(promoted.run(champion, SIZES[-1]), cold_start(), SETTINGS), OWN)
    unseen = promoted.unseen()
    cold, learned = (quality(recruiters, unseen, pages(model, unseen)) for model in (cold_start(), again))
    found["gap closed after a promotion"][SIZES[-1]] = (learned - cold) / (best - cold)
    return found


def ceiling(capture: Capture, seed: int, world: str) -> dict:
    """What the features allow: trees that are told the true liking of 300 people for every past job."""
    import lightgbm

    recruiters, names = worlds.recruiters(world, capture.people), list(FEATURES)
    rows = np.concatenate([np.stack([job.columns[n][:300] for n in names], 1) for job in capture.past_jobs])
    truth = np.concatenate([recruiters.liking(job.opening)[job.rows[:300]] for job in capture.past_jobs])
    parameters = {
        "verbosity": -1,
        "num_threads": 1,
        "learning_rate": 0.15,
        "seed": seed,
        "feature_fraction": 0.8,
    }
    trees = lightgbm.train(parameters, lightgbm.Dataset(rows, truth**2), 100)
    unseen = [(job, job.columns) for job in capture.unseen_jobs]
    scores = [trees.predict(np.stack([columns[name] for name in names], 1)) for _, columns in unseen]
    told = [job.rows[np.argsort(-each)[:PAGE]] for (job, _), each in zip(unseen, scores, strict=True)]
    cold, reached, best = (
        quality(recruiters, unseen, each)
        for each in (pages(cold_start(), unseen), told, best_pages(recruiters, unseen))
    )
    return {"nDCG@20": reached, "gap closed": (reached - cold) / (best - cold)}


def features(capture: Capture, seed: int) -> dict:
    """Drops the least important features in steps, and ranks the rest again after each fit."""
    recruiters = Recruiters(capture.people)
    replay = Replay(capture, recruiters, seed)
    round_, unseen = begun(replay, 2000), replay.unseen()
    sample = {
        name: column[::50] for name, column in round_.taught.where(round_.taught.rows.shown).columns.items()
    }
    names, found, kept = list(FEATURES), {}, {}
    for count in (len(names), *reversed(SUBSETS)):
        kept[count] = names = names[:count]
        model = with_l1(round_, names)
        found[count] = quality(recruiters, unseen, pages(model, unseen))
        parts = model.contributions(sample)
        names = sorted(names, key=lambda name: -parts[name].std())
    return {"nDCG@20": found, "names": kept}


def outcomes(capture: Capture, seed: int) -> dict:
    """1,000 searches, 600 more served by what those taught, and a second training."""
    found = defaultdict(dict)
    for kind, prejudice in (("fair", 0), ("prejudiced", 1)):
        recruiters = Recruiters(capture.people, Taste(prejudice=prejudice))
        first = Replay(capture, recruiters, seed)
        round_ = begun(first, 1000)
        for arm, names in (("with", list(FEATURES)), ("without", OWN)):
            replay = first.fork()
            model = with_l1(
                fitting.begin(replay.run(with_l1(round_, names), 1600), cold_start(), SETTINGS), names
            )
            unseen = replay.unseen()
            served = pages(model, unseen)
            share, due = (
                recruiters.disfavoured[np.concatenate(each)].mean()
                for each in (served, best_pages(recruiters, unseen))
            )
            found["nDCG@20"][f"{kind}, {arm}"] = quality(recruiters, unseen, served)
            found["share of what is due"][f"{kind}, {arm}"] = float(share / due)
    return found


def text_models(capture: Capture, seed: int, hub: str | None) -> dict:
    """L2 and the encoder, each tuned as `talentloop train` would. The hub's L2 is slow, so only seed 0 has it."""
    recruiters = Recruiters(capture.people)
    today = datetime.now(UTC).date()
    listed = [read(Candidate.model_validate(person.candidate), today) for person in capture.people]
    readings = dict(zip(recruiters.row, listed, strict=True))
    replay, found = Replay(capture, recruiters, seed), defaultdict(dict)

    def finalists_by(l2: CrossEncoder, model: Model, unseen: list) -> float:
        rescored = []
        for job, columns in unseen:
            finalists, scores = rank(model, job, columns, use_l2=False)[0][:FINALISTS], job.l2.copy()
            scores[finalists] = l2.score(
                job.asked, [text_learners.l2_text(job.asked, listed[r]) for r in job.rows[finalists]]
            )
            rescored.append((replace(job, l2=scores), columns))
        return quality(recruiters, unseen, pages(model, rescored))

    unseen = replay.unseen()
    found["no L2"][0] = quality(recruiters, unseen, pages(cold_start(), unseen, use_l2=False))
    found["shipped L2"][0] = quality(recruiters, unseen, pages(cold_start(), unseen))
    if hub and seed == 0:
        found["hub L2"][0] = finalists_by(
            load_reranker(Settings(text={"reranker": hub})), cold_start(), unseen
        )
    for size in (200, 1000):
        round_, unseen = begun(replay, size), replay.unseen()
        found["labels"][size] = int(np.count_nonzero(round_.taught.rows.grade))
        fitting.learn_l1(round_)
        model = round_.cases["l1"].model
        round_.case = round_.cases["l1"]
        found["no L2"][size] = quality(recruiters, unseen, pages(model, unseen, use_l2=False))
        found["shipped L2"][size] = quality(recruiters, unseen, pages(model, unseen))
        with tempfile.TemporaryDirectory() as scratch:
            text_learners.learn_l2(round_, readings, Path(scratch) / "l2")
            tuned = round_.cases["l2"].model
            found["tuned L2"][size] = finalists_by(tuned.l2, tuned, unseen)
            found["tuned L2 kept"][size] = float("l2" in round_.kept)
            if size == 1000:
                text_learners.learn_encoder(round_, readings, Path(scratch) / "encoder")
                found["encoder"] = _encoder(
                    recruiters, listed, unseen, model, round_.cases["encoder"].model.encoder
                )
                found["encoder"]["kept"] = float("encoder" in round_.kept)
    return found


def _encoder(recruiters: Recruiters, readings: list, unseen: list, model: Model, tuned: OwnEncoder) -> dict:
    """As the retriever, by exact search over the whole pool; and as L1's title and cosine features."""
    found, likeness = {}, []
    for name, encoder in (("shipped", model.encoder), ("tuned", tuned)):
        titles, profiles = index_document.vectors(encoder, readings)
        wanted = encoder.titles([title_asked(job.asked) for job, _ in unseen])
        cosines = unit(wanted + encoder.passages([job.asked for job, _ in unseen])) @ profiles.T
        likeness.append({"title_match": wanted @ titles.T, "cosine": cosines})
        nearest = np.argsort(-cosines, axis=1)[:, :FINALISTS]
        good = [recruiters.grades(job.opening) >= 3 for job, _ in unseen]
        found[f"recall@100, {name}"] = sum(g[n].sum() for g, n in zip(good, nearest, strict=True)) / np.sum(
            good
        )
    old, new = likeness
    moved = [
        (job, columns | {name: columns[name] + (new[name][n] - old[name][n])[job.rows] for name in new})
        for n, (job, columns) in enumerate(unseen)
    ]
    for name, jobs in (("shipped", unseen), ("tuned", moved)):
        found[f"nDCG@20, {name}"] = quality(recruiters, unseen, pages(model, jobs))
    return found


def _fused_quality(recruiters: Recruiters, unseen: list, model: Model) -> float:
    orders = (np.argsort(-model.fuse(*(columns[name] for name in fusion.INPUTS))) for _, columns in unseen)
    return quality(
        recruiters, unseen, [job.rows[order[:PAGE]] for (job, _), order in zip(unseen, orders, strict=True)]
    )
