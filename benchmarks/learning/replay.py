"""Simulated recruiters in a world, with the product's ranking, exploration and labels.

Unlike in a deployment, a shortlist does not move the query, and the rejected are shown again.
"""

from collections import defaultdict
from datetime import timedelta

import numpy as np

from benchmarks.learning.worlds import NOW, World, cold_start
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord, effective
from talentloop.retrain.data.dataset import Dataset
from talentloop.retrain.data.labels import Served, label
from talentloop.retrain.simulation.desk import SEARCHES_A_DAY
from talentloop.retrain.simulation.pool import Opening
from talentloop.retrain.simulation.recruiters import Recruiters, Taste, ndcg
from talentloop.schemas.decision import Decision
from talentloop.schemas.search import Query
from talentloop.serving.models.version import Model
from talentloop.serving.outcomes.reader import MOST_HIRES
from talentloop.serving.outcomes.titles import UNRELATED
from talentloop.serving.search.present.decision_log import unseen_rows
from talentloop.serving.search.rank.exploration import explore
from talentloop.serving.search.rank.features import Past

SEARCHES_A_JOB = 4
OPEN_JOBS = 10
PAGE = 20


class Replay:
    def __init__(self, world: World, seed: int, taste: Taste | None = None, remembers: bool = False) -> None:
        """With `remembers`, searches get the outcome features: past replies and hires on similar jobs."""
        self.world, self.recruiters = world, Recruiters(world.people, taste)
        self._remembers = remembers
        self._random = np.random.default_rng(seed)
        self._jobs = [world.past[job] for job in self._random.permutation(len(world.past))]
        self._pages: list[Decision] = []
        self._feedback: list[FeedbackRecord] = []
        self._due = defaultdict(list)
        self._done = defaultdict(list)

    def run(self, model: Model, until: int) -> Dataset:
        """Searches with this model until there have been that many, and returns all that is labelled by then."""
        self._ranked = {}
        while (number := len(self._pages)) < until:
            opened = number // SEARCHES_A_JOB + self._random.integers(OPEN_JOBS)
            self._search(model, self._jobs[opened % len(self._jobs)], number)
            for title, row, record in self._due.pop(number, []):
                self._feedback.append(record)
                self._done[record.action].append((title, row))
        in_effect = effective(self._feedback, {}, Departures())
        return Dataset.of(label([Served.of(page, Departures()) for page in self._pages], in_effect)[0])

    def pages(self, model: Model, l2: bool = True) -> list[np.ndarray]:
        """What the unseen jobs are served, as rows of the pool."""
        return [self.world.rank(model, job, self._past(job), l2).refs[:PAGE] for job in self.world.unseen]

    def best_pages(self) -> list[np.ndarray]:
        return [np.argsort(-self.recruiters.liking(job))[:PAGE] for job in self.world.unseen]

    def quality(self, pages: list[np.ndarray]) -> float:
        """The mean true nDCG@20."""
        pairs = zip(self.world.unseen, pages, strict=True)
        return float(np.mean([ndcg(self.recruiters.grades(job), page) for job, page in pairs]))

    def _title(self, job: Opening) -> np.ndarray:
        return self.world.retrieved(cold_start(), job)[0].title_vector

    def _past(self, job: Opening) -> Past | None:
        if not self._remembers:
            return None
        counts = {}
        for action in ("contact", "reply", "hire"):
            titles, rows = zip(*self._done[action] or [(0 * self._title(job), 0)], strict=True)
            similar = ((np.stack(titles) @ self._title(job) - UNRELATED) / (1 - UNRELATED)).clip(0, 1)
            counts[action] = np.float32(np.bincount(rows, similar, len(self.world.people)))
        hired = np.argsort(-counts["hire"])[: min(MOST_HIRES, np.count_nonzero(counts["hire"]))]
        vectors = self.world.cards(cold_start()).profile_vectors[hired]
        return Past(counts["contact"], counts["reply"], vectors, counts["hire"][hired])

    def _search(self, model: Model, job: Opening, number: int) -> None:
        if self._remembers or job.job["id"] not in self._ranked:
            self._ranked[job.job["id"]] = self.world.rank(model, job, self._past(job))
        ranking = self._ranked[job.job["id"]]
        order = explore(ranking.stages["final"], int(self._random.integers(2**62)), ranking.stages["tier"])
        places = np.r_[:PAGE, unseen_rows(len(order), PAGE, number, applicants=False)]
        logged, at = ranking.take(order[places]), NOW + timedelta(days=number / SEARCHES_A_DAY)
        ids = [self.world.people[row].candidate["id"] for row in logged.refs]
        self._pages.append(
            Decision(
                **dict.fromkeys(["actor", "job_filters", "l2"]),
                search_id=str(number),
                offset=0,
                at=at,
                query=Query(job_id=job.job["id"]),
                wanted=self.world.retrieved(model, job)[0].asked,
                model=model.version,
                encoder=model.encoder.id,
                degraded=[],
                ranked=len(order),
                shown=PAGE,
                candidates=ids,
                positions=places.tolist(),
                scores=logged.stages["final"].tolist(),
                tiers=np.unique(logged.stages["tier"], return_inverse=True)[1].tolist(),
                l2_scores=[None if score != score else score for score in logged.stages["l2"].tolist()],
                feature_names=list(logged.features),
                features=np.stack(list(logged.features.values()), axis=1).tobytes(),
            )
        )
        for place, action, days in self.recruiters.review(
            self.recruiters.liking(job), logged.refs[:PAGE], self._random
        ):
            when, search = at + timedelta(days, seconds=1), None if days else str(number)
            record = FeedbackRecord(
                ids[place], job.job["id"], search, action, when, id=f"{number} {place} {action}"
            )
            self._due[number + int(days * SEARCHES_A_DAY)].append(
                (self._title(job), logged.refs[place], record)
            )
