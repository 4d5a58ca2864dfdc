"""The studies that need the real services: the headline once more, and training on a large log."""

import asyncio
import json
import os
import random
import subprocess
import sys
import time
from datetime import timedelta

import httpx
import numpy as np

from benchmarks.learning.capture import Capture
from benchmarks.learning.replay import Replay
from benchmarks.learning.studies import cold_start
from talentloop.infra import local
from talentloop.infra.ats.importers.sending import import_candidates, send
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.retrain.simulation.demo import serving
from talentloop.retrain.simulation.desk import Desk
from talentloop.retrain.simulation.recruiters import Recruiters
from talentloop.retrain.trainer import train
from talentloop.schemas.search import Query

COPIED = 1000


def live(settings: Settings, capture: Capture, searches: int) -> dict:
    """Over HTTP, through Kafka and the agents, into MLflow and back to the API."""
    settings = local.up(settings, roles=("api", "streams"))
    try:
        import_candidates(settings, (person.candidate for person in capture.people))
        jobs = capture.past_jobs + capture.unseen_jobs
        send(settings, [{"type": "job.upserted", "job": each.opening.job} for each in jobs])
        return asyncio.run(_live(settings, capture, searches))
    finally:
        local.down(settings)


async def _live(settings: Settings, capture: Capture, searches: int) -> dict:
    past, unseen = ([each.opening for each in jobs] for jobs in (capture.past_jobs, capture.unseen_jobs))
    headers = {"Authorization": f"Bearer {local.api_key(settings)}"}
    async with httpx.AsyncClient(
        base_url=settings.api.url, headers=headers, timeout=120, trust_env=False
    ) as http:
        desk = Desk(http, Recruiters(capture.people))
        cold = await desk.quality(unseen)
        await desk.work(random.Random(0).choices(past, k=searches))
        trained = await train(settings)
        async with Registry(settings) as registry:
            await registry.promote(trained.version, by="the study")
        await serving(desk, unseen[0], trained.version)
        learned = await desk.quality(unseen)
    return {"searches": searches, "cold start": cold, "learned": learned, "gain": learned / cold - 1}


def scale(settings: Settings, capture: Capture, searches: int) -> dict:
    """`talentloop train` on copies of a replayed log, whose repetition keeps the trees growing to their limit."""
    asyncio.run(_fill(settings, capture, searches))
    command = [sys.executable, "-m", "talentloop", "--home", settings.home, "train", "--json"]
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as trainer:
        data = json.loads(trainer.stdout.read())["data"]
        usage = os.wait4(trainer.pid, 0)[2]
    return {
        "searches": sum(part["searches"] for part in data.values()),
        "seconds": time.monotonic() - start,
        "CPU seconds": usage.ru_utime + usage.ru_stime,
        "peak GB": usage.ru_maxrss / 2**20,
        "load average": os.getloadavg()[1],
    }


async def _fill(settings: Settings, capture: Capture, searches: int) -> None:
    replay = Replay(capture, Recruiters(capture.people), 0)
    replay.run(cold_start(), COPIED)
    async with opensearch.connect(settings, timeout=300) as client:
        stores = Stores(client, settings)
        await stores.ensure()
        for copy in range(int(np.ceil(searches / COPIED))):
            later = timedelta(seconds=copy)

            def named(key: str | None, copy: int = copy) -> str | None:
                return key and f"{copy}-{key}"

            await stores.decisions.add(
                page.model_copy(
                    update={
                        "search_id": named(page.search_id),
                        "at": page.at + later,
                        "query": Query(job_id=named(page.query.job_id)),
                    }
                )
                for page in replay.pages
            )
            await stores.feedback.add(
                act._replace(
                    id=named(act.id),
                    search_id=named(act.search_id),
                    job_id=named(act.job_id),
                    at=act.at + later,
                )
                for act in replay.acts
            )
