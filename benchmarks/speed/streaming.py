"""Events, from Kafka to where they count."""

import asyncio
import itertools
import random
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing

import orjson
from kafka import KafkaProducer
from opensearchpy import AsyncOpenSearch

from benchmarks.speed.searching import Api, latency
from benchmarks.speed.work import Json, Source, event, spread
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.connection import client_config
from talentloop.infra.opensearch import indexes
from talentloop.infra.settings import Settings
from talentloop.retrain.simulation.pool import openings
from talentloop.schemas.scope import DEFAULT_TENANT

UPDATES_PER_SECOND = 200


async def ingest(settings: Settings, client: AsyncOpenSearch, people: Iterable[tuple[str, Json]]) -> float:
    """People a second, from the first record sent to the last one searchable. Each comes with their tenant."""
    numbers = itertools.count()
    events = (
        (one["id"], event("candidate.upserted", f"{time.time_ns()}-{number}", candidate=one, tenant=tenant))
        for (tenant, one), number in zip(people, numbers, strict=False)
    )
    started = await asyncio.to_thread(_through_the_agents, settings, settings.topics.imports, events)
    await indexes.refresh(client, settings)
    return next(numbers) / (time.perf_counter() - started)


def of_default(source: Source, start: int, stop: int) -> Iterator[tuple[str, Json]]:
    return ((DEFAULT_TENANT, one) for one in source.candidates(start, stop))


async def settled(client: AsyncOpenSearch) -> None:
    """Waits for merges, so that one system's leftovers do not slow the other."""
    quiet = 0
    while quiet < 3:
        await asyncio.sleep(0.5)
        merges = (await client.indices.stats(metric="merge"))["_all"]["total"]["merges"]["current"]
        quiet = 0 if merges else quiet + 1


async def rebuild(settings: Settings, client: AsyncOpenSearch) -> float:
    """Seconds until a deleted search index is whole again, which is the work of an upgrade."""
    (index,) = await indexes.every(client, settings)
    await client.indices.delete(index=index.name)
    started = time.perf_counter()
    while not await indexes.ready(client, settings, index.spec.encoder):
        await asyncio.sleep(0.2)
    return time.perf_counter() - started


async def feedback(settings: Settings, api: Api, pool: int, count: int) -> float:
    """Events a second into the feedback log and Redis's counts."""
    jobs = [opening.job for opening in openings(2000, seed=99)]
    await api.post("/v1/events", [event("job.upserted", job["id"], job=job) for job in jobs])
    draw = random.Random(0)
    odds = {
        "click": 50,
        "contact": 12,
        "reply": 4,
        "shortlist": 12,
        "reject": 20,
        "interview": 1.7,
        "hire": 0.3,
    }
    events = (
        (who, event("feedback", n, action=action, candidate_id=who, job_id=draw.choice(jobs)["id"]))
        for n, action in enumerate(draw.choices(list(odds), list(odds.values()), k=count))
        for who in [f"person-{draw.randrange(pool)}"]
    )
    started = await asyncio.to_thread(_through_the_agents, settings, settings.topics.feedback, events)
    return count / (time.perf_counter() - started)


def _through_the_agents(settings: Settings, topic: str, events: Iterable[tuple[str, Json]]) -> float:
    """Makes the records first. Returns, once they are all processed, the time at which sending began."""
    options = {"compression_type": "lz4", "batch_size": 262_144, "linger_ms": 20, "metrics_enabled": False}
    with tempfile.TemporaryFile() as file:
        file.writelines(key.encode() + b" " + orjson.dumps(value) + b"\n" for key, value in events)
        file.seek(0)
        with closing(KafkaProducer(**client_config(settings), **options)) as producer:
            started = time.perf_counter()
            for number, line in enumerate(file, 1):
                key, _, value = line.partition(b" ")
                producer.send(topic, value, key)
                if not number % 20_000:
                    producer.flush()
            producer.flush()
    ends = {key: span.stop for key, span in kafka.unread(settings, kafka.group(settings), [topic]).items()}
    with kafka.admin(settings) as admin:
        while True:
            done = kafka.committed(admin, kafka.group(settings))
            if all(done.get(key, 0) >= end for key, end in ends.items()):
                return started
            time.sleep(0.2)


async def freshness(api: Api, source: Source, pool: int, probes: int = 25) -> Json:
    """From sending an update or an erasure to a search that shows it, under a steady stream of other updates."""

    async def churn() -> None:
        draw, due = random.Random(pool), time.perf_counter()
        while True:
            first = draw.randrange(pool - 20)
            batch = [
                event("candidate.upserted", time.time_ns(), candidate=c)
                for c in source.candidates(first, first + 20)
            ]
            await api.post("/v1/events", batch)
            due += len(batch) / UPDATES_PER_SECOND
            await asyncio.sleep(due - time.perf_counter())

    async def until(sent: Json, who: str, present: bool) -> float:
        await asyncio.sleep(random.random() / 2)  # out of step with the index's refreshes
        started = time.perf_counter()
        await api.post("/v1/events", [sent])
        while (
            bool((await api.search({"text": "chef", "filters": {"candidate_ids": [who]}}))["results"])
            != present
        ):
            await asyncio.sleep(0.05)
        return (time.perf_counter() - started) * 1000

    churning, updates, erasures = asyncio.create_task(churn()), [], []
    for _ in range(probes):
        who = f"probe-{time.time_ns()}"
        updates.append(
            await until(event("candidate.upserted", who, candidate={"id": who, "title": "Chef"}), who, True)
        )
        erasures.append(await until(event("candidate.erased", who, candidate_id=who), who, False))
    assert churning.cancel(), churning.exception()
    return {"update": spread(updates), "erasure": spread(erasures)}


async def during_an_import(
    settings: Settings, client: AsyncOpenSearch, api: Api, source: Source, pool: int, searches: Iterable[Json]
) -> Json:
    """Searches and live updates while the agents work through a backlog of people who are sent again."""
    importing = asyncio.create_task(ingest(settings, client, of_default(source, 0, min(pool, 60_000))))
    topic = settings.topics.imports
    while not (await asyncio.to_thread(kafka.lag, settings))[topic] and not importing.done():
        await asyncio.sleep(0.5)
    figures = {"search": await latency(api.search, searches), **await freshness(api, source, pool, probes=5)}
    figures["import_outlasted_it"] = not importing.done()
    await importing
    return figures
