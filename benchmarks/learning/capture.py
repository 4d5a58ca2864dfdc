"""Runs each job through the real funnel once, and keeps everyone whom retrieval found, with their features."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

import httpx
import numpy as np
import redis

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.local.home import write_private
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch import search_index
from talentloop.infra.settings import Settings, load_settings, required
from talentloop.infra.stores import Stores
from talentloop.retrain.simulation import pool
from talentloop.schemas.events import EVENT
from talentloop.schemas.search import Search
from talentloop.serving.search.engine import Engine
from talentloop.serving.search.funnel import Funnel
from talentloop.streams.indexing.writer import Indexer

L2_DEPTH = 400
"""A trained L1's finalists come from further down than the cold start's hundred."""


@dataclass
class Found:
    opening: pool.Opening
    asked: str
    rows: np.ndarray
    """Of the pool."""
    columns: dict[str, np.ndarray]
    l2: np.ndarray
    title_vector: np.ndarray


@dataclass
class Capture:
    people: list[pool.SimulatedPerson]
    vectors: np.ndarray
    past_jobs: list[Found]
    unseen_jobs: list[Found]


@contextmanager
def scratch_namespace() -> Iterator[Settings]:
    """On the services that the settings name. Only its runs in MLflow are left afterwards."""
    given = load_settings()
    redis_url = required(given.redis.url, "redis.url").get_secret_value()
    with tempfile.TemporaryDirectory() as home:
        write_private(
            Path(home) / "talentloop.toml",
            f'namespace = "study_{uuid4().hex[:12]}"\n'
            f'kafka.servers = "{given.kafka.servers}"\n'
            f'opensearch.url = "{given.opensearch.url}"\n'
            f'redis.url = "{redis_url}"\n'
            f'mlflow.url = "{given.mlflow.url}"\n',
        )
        settings = load_settings({"home": home}, environ={})
        try:
            yield settings
        finally:
            _wipe(settings)


def _wipe(settings: Settings) -> None:
    httpx.delete(f"{settings.opensearch.url}/{settings.namespace}-*", timeout=60)
    with kafka.admin(settings) as admin:
        if topics := set(admin.list_topics()) & set(settings.topics):
            admin.delete_topics(list(topics))
    with redis.Redis.from_url(settings.redis.url.get_secret_value()) as client:
        for key in client.scan_iter(f"{settings.namespace}:*", count=10_000):
            client.unlink(key)


def event(kind: str, **fields: object):
    return EVENT.validate_python({"type": kind, "id": uuid4().hex, "at": datetime.now(UTC), **fields})


async def capture(settings: Settings, size: int, past_jobs: int, unseen_jobs: int) -> Capture:
    kinds = pool.breadth(size)
    people = list(pool.people(size, kinds=kinds))
    openings = pool.openings(past_jobs, 1, kinds=kinds) + pool.openings(unseen_jobs, 2, kinds=kinds)
    async with opensearch.connect(settings, timeout=120) as client:
        stores = Stores(client, settings)
        await stores.ensure()
        await stores.jobs.apply([event("job.upserted", job=each.job) for each in openings])
        for some in opensearch.chunks(people, 1000):
            await stores.profiles.apply(
                [(event("candidate.upserted", candidate=p.candidate), None) for p in some]
            )
        await Indexer(client, settings).ensure()
        await search_index.refresh(client, settings)

    heard, rank = [], Funnel.rank

    async def listen(funnel, *arguments):
        ranked = await rank(funnel, *arguments)
        heard.append((funnel.intent, *ranked))
        return ranked

    everyone = settings.funnel.model_copy(update={"fused": 2000, "l2": L2_DEPTH, "l2_timeout_ms": 60_000})
    row_of = {person.candidate["id"]: row for row, person in enumerate(people)}
    found = []
    logging.getLogger("talentloop").setLevel(
        logging.ERROR
    )  # there are no outcomes yet, and each search says so
    async with Engine(settings.model_copy(update={"funnel": everyone})) as engine:
        vectors = np.zeros((size, engine.champion.model.encoder.dim), np.float32)
        with patch.object(Funnel, "rank", listen):
            for opening in openings:
                await engine.search(Search(job_id=opening.job["id"], explore=False, size=1))
                intent, cards, ranking = heard.pop()
                rows = np.array([row_of[key] for key in cards.ids])
                vectors[rows] = cards.profile_vectors
                found.append(
                    Found(
                        opening,
                        intent.asked,
                        rows,
                        ranking.features,
                        ranking.stages["l2"],
                        intent.title_vector,
                    )
                )
    return Capture(people, vectors, found[:past_jobs], found[past_jobs:])
