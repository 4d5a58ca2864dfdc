"""Simulated recruiters over captured pools: the real models, features, exploration and labels, and no service.

It differs from a deployment in one way: a shortlist does not move the query's vector, so a job's pool is fixed.
"""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import numpy as np

from benchmarks.learning.capture import Capture, Found
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord
from talentloop.retrain.data.dataset import Dataset
from talentloop.retrain.data.labels import Served, label
from talentloop.retrain.simulation.desk import SEARCHES_A_DAY
from talentloop.retrain.simulation.recruiters import Recruiters, ndcg
from talentloop.schemas.decision import Decision
from talentloop.schemas.search import Query
from talentloop.serving.models.version import Model
from talentloop.serving.search.present.decision_log import unseen_rows
from talentloop.serving.search.rank import fusion, outcomes
from talentloop.serving.search.rank.exploration import explore
from talentloop.serving.search.rank.features import FEATURES, Past, Pool

SEARCHES_A_JOB = 10
OPEN_JOBS = 20
FUSED, FINALISTS, PAGE = 1000, 100, 20
START = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass
class People:
    """Stands in for cards, in the three features that change with feedback."""

    ids: np.ndarray
    profile_vectors: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)


class Replay:
    def __init__(self, capture: Capture, recruiters: Recruiters, seed: int) -> None:
        self.capture, self.recruiters = capture, recruiters
        self.searches = 0
        self.pages: list[Decision] = []
        self.acts: list[FeedbackRecord] = []
        self._random = np.random.default_rng(seed)
        self._jobs = self._random.permutation(len(capture.past_jobs))
        self._titles = np.stack([found.title_vector for found in capture.past_jobs])
        self._due = defaultdict(list)
        self._liked, self._rejected = defaultdict(dict), defaultdict(set)
        self._done = {
            name: np.zeros((len(self._jobs), len(capture.people)), bool) for name in ("contact", "reply")
        }
        self._hires: list[tuple[int, int]] = []

    def run(self, model: Model, until: int) -> Dataset:
        """Searches with this model until there have been that many, and returns all that is labelled by then."""
        while self.searches < until:
            opened = self.searches // SEARCHES_A_JOB + self._random.integers(OPEN_JOBS)
            self._search(model, int(self._jobs[opened % len(self._jobs)]))
            for job, row, act in self._due.pop(self.searches, []):
                self._note(job, row, act)
            self.searches += 1
        names, nobody = list(FEATURES), Departures()
        return label([Served.of(page, names, nobody) for page in self.pages], self.acts, nobody, names)

    def fork(self) -> "Replay":
        shared = (self.capture, self.recruiters, *self.pages, *self.acts)
        return deepcopy(self, {id(each): each for each in shared})

    def unseen(self) -> list[tuple[Found, dict]]:
        """The unseen jobs, with their features as of now."""
        return [(found, self.columns(found, [])) for found in self.capture.unseen_jobs]

    def columns(self, found: Found, liked: list[int]) -> dict[str, np.ndarray]:
        vectors = self.capture.vectors
        similar = np.clip(
            (self._titles @ found.title_vector - outcomes.UNRELATED) / (1 - outcomes.UNRELATED), 0, 1
        )
        near = np.flatnonzero(similar)
        contacts, replies = (self._summed(done, near, similar)[found.rows] for done in self._done.values())
        hires = sorted(
            {row: similar[job] for job, row in self._hires if similar[job]}.items(), key=lambda x: -x[1]
        )
        hired, weights = [[each[part] for each in hires[: outcomes.HIRED]] for part in (0, 1)]
        past = Past(contacts, replies, vectors[hired], np.float32(weights))
        pool = Pool(People(found.rows, vectors[found.rows]), {}, 0, past)
        intent = SimpleNamespace(liked_ids=liked, liked=vectors[liked])
        moving = ("shortlist_likeness", "response_rate", "hire_likeness")
        return found.columns | {name: np.float32(FEATURES[name].compute(intent, pool)) for name in moving}

    def _summed(self, done: np.ndarray, jobs: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.einsum("j,jp->p", weights[jobs], done[jobs])

    def _search(self, model: Model, job: int) -> None:
        found, number = self.capture.past_jobs[job], self.searches
        columns = self.columns(found, list(self._liked[job])[::-1][:20])
        order, scores, l2 = rank(model, found, columns, ~np.isin(found.rows, list(self._rejected[job])))
        shuffle, chances = explore(scores[order], int(self._random.integers(2**62)))
        order = order[shuffle]
        places = np.r_[:PAGE, unseen_rows(len(order), PAGE, number, applicants=False)]
        logged, at = order[places], START + timedelta(days=number / SEARCHES_A_DAY)
        ids = [self.capture.people[row].candidate["id"] for row in found.rows[logged]]
        job_id = found.opening.job["id"]
        self.pages.append(
            Decision(
                **dict.fromkeys(["actor", "job_filters", "l2"]),
                search_id=str(number),
                offset=0,
                at=at,
                query=Query(job_id=job_id),
                wanted=found.asked,
                model=model.version,
                encoder=model.encoder.id,
                degraded=[],
                ranked=len(order),
                shown=PAGE,
                candidates=ids,
                positions=places.tolist(),
                propensities=chances[places].tolist(),
                scores=scores[logged].tolist(),
                l2_scores=[None if score != score else score for score in l2[logged].tolist()],
                feature_names=list(FEATURES),
                features=np.stack([columns[name][logged] for name in FEATURES], axis=1).tobytes(),
            )
        )
        page = found.rows[order[:PAGE]]
        for place, action, days in self.recruiters.review(
            self.recruiters.liking(found.opening), page, self._random
        ):
            named = (job_id, None) if days else (None, str(number))
            act = FeedbackRecord(
                ids[place], *named, action, at + timedelta(days, seconds=1), id=f"{number} {place} {action}"
            )
            self._due[number + int(days * SEARCHES_A_DAY)].append((job, int(page[place]), act))

    def _note(self, job: int, row: int, act: FeedbackRecord) -> None:
        self.acts.append(act)
        if act.action in self._done:
            self._done[act.action][job, row] = True
        elif act.action == "shortlist":
            self._liked[job][row] = True
        elif act.action == "hire":
            self._hires.append((job, row))
        elif act.action == "reject":
            self._liked[job].pop(row, None)
            self._rejected[job].add(row)


def rank(model: Model, found: Found, columns: dict, allowed: np.ndarray | bool = True, use_l2: bool = True):
    """The funnel from fusion on. Returns the order, and the final and L2 scores of everyone found."""
    fused = np.where(allowed, model.fuse(*(columns[name] for name in fusion.INPUTS)), -np.inf)
    kept = np.argsort(-fused, kind="stable")[: min(FUSED, np.isfinite(fused).sum())]
    l1, l2 = model.l1(columns), np.full(len(fused), np.nan, np.float32)
    finalists = kept[np.argsort(-l1[kept], kind="stable")[: FINALISTS * use_l2]]
    l2[finalists] = found.l2[finalists]
    scores = model.blend(l1, l2)
    return kept[np.argsort(-scores[kept], kind="stable")], scores, l2


def pages(model: Model, unseen: list[tuple[Found, dict]], use_l2: bool = True) -> list[np.ndarray]:
    return [found.rows[rank(model, found, columns, use_l2=use_l2)[0][:PAGE]] for found, columns in unseen]


def quality(recruiters: Recruiters, unseen: list[tuple[Found, dict]], served: list[np.ndarray]) -> float:
    """The mean true nDCG@20."""
    pairs = zip(unseen, served, strict=True)
    return float(np.mean([ndcg(recruiters.grades(found.opening), page) for (found, _), page in pairs]))


def best_pages(recruiters: Recruiters, unseen: list[tuple[Found, dict]]) -> list[np.ndarray]:
    return [
        found.rows[np.argsort(-recruiters.liking(found.opening)[found.rows])[:PAGE]] for found, _ in unseen
    ]
