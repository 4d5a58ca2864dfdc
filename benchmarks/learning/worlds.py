"""Pools, jobs and true relevance for the studies that need no service."""

import csv
import random
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import numpy as np

from talentloop.infra.settings import Settings
from talentloop.retrain.data.bm25 import Bm25, terms_of
from talentloop.retrain.simulation import pool
from talentloop.retrain.simulation.pool import Opening, SimulatedPerson
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import Job
from talentloop.schemas.search import Query
from talentloop.serving.language.profile import read
from talentloop.serving.models.version import Model
from talentloop.serving.profiles.index_document import cards_of
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.query.interpret import Sources, interpret
from talentloop.serving.search.rank import stages
from talentloop.serving.search.rank.features import Past, Pool
from talentloop.serving.search.rank.ranking import Ranking, ranks
from talentloop.serving.search.retrieve.clauses import lexical

SETTINGS = Settings(learning={"threads": 1})
NOW = datetime.now(UTC)
UNSEEN_JOBS = 100


@cache
def cold_start() -> Model:
    return Model.cold_start(SETTINGS)


class World:
    """The product's ranking function over a pool in memory. Exact BM25 and cosines stand in for the index."""

    def __init__(
        self, people: Sequence[SimulatedPerson], past: Sequence[Opening], unseen: Sequence[Opening]
    ) -> None:
        self.people, self.past, self.unseen = people, past, unseen
        self.profiles = {
            p.candidate["id"]: read(Candidate.model_validate(p.candidate), NOW.date()) for p in people
        }
        self._terms = [terms_of(parsed.fields) for parsed in self.profiles.values()]
        self._bm25 = Bm25(self._terms)
        self._cards, self._found = {}, {}

    def cards(self, model: Model):
        """A person's ref is their row."""
        if model.encoder.id not in self._cards:
            people = [(parsed.candidate, row, parsed) for row, parsed in enumerate(self.profiles.values())]
            self._cards[model.encoder.id] = cards_of(model.encoder, people, NOW)
        return self._cards[model.encoder.id]

    def retrieved(self, model: Model, opening: Opening) -> tuple[Intent, Pool]:
        if (key := (model.encoder.id, opening.job["id"])) not in self._found:
            job, cards, depth = Job.model_validate(opening.job), self.cards(model), SETTINGS.funnel.retrieve
            intent = interpret(Sources(Query(job_id=job.id), job), model.encoder)
            weights = self._bm25.weights(lexical(intent.text, intent.preferences))
            bm25 = np.float32([self._bm25.score(weights, terms) or np.nan for terms in self._terms])
            near = ranks(cards.profile_vectors @ intent.vector) <= depth
            found = stages.Retrieved(cards, np.where(ranks(bm25) <= depth, bm25, np.nan), near, near & False)
            self._found[key] = intent, stages.judged(intent, found, NOW)
        return self._found[key]

    def rank(self, model: Model, opening: Opening, past: Past | None = None, l2: bool = True) -> Ranking:
        """`past` has a row for each person of the whole pool."""
        intent, found = self.retrieved(model, opening)
        kept = stages.fuse(found, np.zeros(len(found.cards), bool), model, SETTINGS.funnel.fused)
        if past:
            rows = kept.cards.refs
            kept = replace(kept, past=replace(past, contacts=past.contacts[rows], replies=past.replies[rows]))
        return stages.rank(intent, kept, model, SETTINGS.funnel.l2 * l2)[1]


@cache
def real_resumes(data: Path) -> World:
    """A person suits a job if the site filed both résumés under one category, which none of our models has seen.

    The pool is the half that our models were not trained on. The other half's titles and skills make the jobs.
    """
    with (data / "resumes" / "categories.tsv").open(encoding="utf-8") as file:
        category = dict(csv.reader(file, delimiter="\t"))
    people, jobs, draw = [], {}, random.Random(0)
    with (data / "resumes" / "resumes.jsonl").open(encoding="utf-8") as file:
        for candidate in map(Candidate.model_validate_json, file):
            kind, parsed = category[candidate.id], read(candidate, NOW.date())
            if int(candidate.id) % 2:
                active = f"{NOW.date().fromordinal(NOW.toordinal() - 1 - int(draw.expovariate(1 / 200)))}T00:00:00Z"
                known = {"years_experience": parsed.years and min(parsed.years, 80), "last_active": active}
                people.append(SimulatedPerson(candidate.model_dump(exclude_none=True) | known, kind, kind))
            elif candidate.title:
                skills = parsed.skills[:3]
                job = {"id": candidate.id, "title": candidate.title.title()}
                job |= {"description": f"Nice to have: {', '.join(skills)}."} if skills else {}
                jobs.setdefault(job["title"], Opening(job, kind, kind, skills, None))
    mixed = draw.sample(list(jobs.values()), len(jobs))
    return World(people, mixed[UNSEEN_JOBS:], mixed[:UNSEEN_JOBS])


@cache
def generated(size: int = 2000) -> World:
    """In four languages, with jobs in English. The titles come from the glossary that the encoder learned from."""
    kinds = pool.breadth(size)
    jobs = pool.openings(200, 1, kinds=kinds), pool.openings(UNSEEN_JOBS, 2, kinds=kinds)
    return World(list(pool.people(size, kinds=kinds)), *jobs)
