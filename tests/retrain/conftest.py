"""Logs of made-up searches, in which recruiters like about seven years of experience."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord, effective
from talentloop.retrain.data.dataset import Dataset
from talentloop.retrain.data.labels import Served, label
from talentloop.schemas.decision import Decision
from talentloop.schemas.search import Query
from talentloop.serving.models.version import Model
from talentloop.serving.search.rank.exploration import explore
from talentloop.serving.search.rank.features import FEATURES
from talentloop.serving.text.load import load_encoder

START = datetime.now(UTC) - timedelta(days=100)


def _page(search_id, people, *, job="j", minute=0, shown=None, offset=0, columns=None, **more):
    columns = columns or {"years": np.arange(len(people))}
    fields = {
        "search_id": search_id,
        "offset": offset,
        "at": START + timedelta(minutes=minute),
        "actor": None,
        "query": Query(job_id=job),
        "job_filters": None,
        "wanted": "secret title",
        "model": "0",
        "encoder": load_encoder(Settings()).id,
        "l2": None,
        "degraded": [],
        "ranked": len(people),
        "shown": len(people) if shown is None else shown,
        "candidates": list(people),
        "positions": list(range(offset, offset + len(people))),
        "scores": np.linspace(0.9, 0.1, len(people)).tolist(),
        "l2_scores": [None] * len(people),
        "feature_names": list(columns),
        "features": np.stack(list(columns.values()), axis=1).astype("<f4").tobytes(),
    }
    return Decision(**fields | more)


def _act(action, person, *, search=None, job=None, minute=1, **more):
    at = START + timedelta(minutes=minute)
    return FeedbackRecord(
        person, job, search, action, at, id=f"{action} {person} {search} {job} {minute}", **more
    )


def _labelled(pages, acts, departures=None, attributes=()):
    departures, served = departures or Departures(), {}
    for page in sorted(pages, key=lambda page: page.at):
        search = Served.of(page, departures)
        if served.setdefault(search.key, search) is not search:
            served[search.key].extend(search)
    standing = effective(acts, dict(served.keys()), departures)
    searches, _ = label(list(served.values()), standing)
    return Dataset.of(searches, attributes) if searches else None


@pytest.fixture(scope="session")
def page():
    return _page


@pytest.fixture(scope="session")
def act():
    return _act


@pytest.fixture(scope="session")
def labelled():
    return _labelled


@pytest.fixture(scope="session")
def cold_start():
    return Model.cold_start(Settings())


@pytest.fixture(scope="session")
def log(cold_start):
    """`log(searches)` gives pages and shortlists. `taste` maps feature columns to how much each is liked."""

    def middling_years(columns):
        return 4 * np.exp(-(((columns["years"] - 7) / 4) ** 2)) + 4 * columns["cosine"] - 5

    def make(searches, *, seed=0, exponent=0.7, taste=middling_years, jobs=True, explored=True):
        random, pages, acts = np.random.default_rng(seed), [], []
        for number in range(searches):
            cosine, bm25 = random.random(200), random.random(200)
            known = {
                "cosine": cosine,
                "bm25": bm25,
                "vector_rank": 1.0 + np.argsort(np.argsort(-cosine)),
                "bm25_rank": 1.0 + np.argsort(np.argsort(-bm25)),
                "years": np.where(random.random(200) < 0.05, np.nan, random.integers(0, 30, 200)),
                "recency": random.random(200),
            }
            unknown = np.full(200, np.nan, np.float32)
            scores = cold_start.blend(cold_start.l1(dict.fromkeys(FEATURES, unknown) | known), unknown)
            order = np.argsort(-scores)
            order = order[explore(scores[order], number)] if explored else order
            places = np.r_[:30, 50:200:15]
            rows = order[places]
            columns = {name: column[rows] for name, column in known.items()}
            people = [f"person-{number}-{row}" for row in rows]
            pages.append(
                _page(
                    f"s{number}",
                    people,
                    job=f"j{number}" if jobs else None,
                    wanted=f"secret title {number}",
                    minute=number,
                    shown=20,
                    columns=columns,
                    positions=places.tolist(),
                    scores=scores[rows].tolist(),
                )
            )
            liked = np.nan_to_num(taste(columns)[:20]) + random.logistic(size=20) > 0
            seen = random.random(20) < (1.0 + np.arange(20)) ** -exponent
            acts += [
                _act("shortlist", people[place], search=f"s{number}", minute=number + 1)
                for place in np.flatnonzero(liked & seen)
            ]
        return pages, acts

    return make


@pytest.fixture
def store(settings):
    async def write(pages, acts):
        async with opensearch.connect(settings) as client:
            stores = Stores(client, settings)
            await stores.ensure()
            await stores.decisions.add(pages)
            await stores.feedback.add(acts)

    return write
