"""Indexing speed with and without saved searches, and the time until a match shows.

    talentloop up --detach
    python benchmarks/alerts.py [--searches 10000] [--people 30000]

Two new tenants get the same generated people, in turns, and one of them has the saved searches: each a title and
two skills, and half of them with years or a town. Both tenants are deleted afterwards.
"""

import argparse
import asyncio
import json
import random
import statistics
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime

import httpx
import numpy as np
import psutil

from talentloop.infra import local
from talentloop.infra.ats.importers.sending import import_candidates
from talentloop.infra.clients import Clients
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.settings import load_settings
from talentloop.infra.stores.api_keys import Keys
from talentloop.retrain.simulation.pool import openings, people
from talentloop.schemas.saved_search import NewSavedSearch
from talentloop.schemas.scope import Scope
from talentloop.serving.alerts.saving import saved_search
from talentloop.serving.search.query.interpret import Sources, interpret
from talentloop.serving.text.load import load_encoder

ROUNDS = 3
PROBES = 10


def searches(count, settings, scope):
    chance, encoder = random.Random(0), load_encoder(settings)
    towns = sorted({city for one in people(2000) if (city := one.candidate.get("location", {}).get("city"))})
    for opening in openings(count):
        text = f"{opening.job['title']} with {opening.skills[0]} and {opening.skills[1]}"
        filters = chance.choice(
            [{}, {}, {"min_years": chance.randint(2, 8)}, {"location": {"city": chance.choice(towns)}}]
        )
        new = NewSavedSearch(name=text, search={"text": text, "filters": filters})
        yield saved_search(new, interpret(Sources(new.search.query()), encoder), scope, datetime.now(UTC), ())


async def prepare(plain, watched, count):
    """Returns a key of the tenant that has the searches."""
    async with Clients(watched) as clients:
        for settings in (plain, watched):
            await clients.tenants.create(settings.tenant)
        scope = Scope(watched.tenant, frozenset())
        await clients.stores(scope).saved_searches.add(searches(count, watched, scope))
        return await Keys(clients.opensearch, watched).create("benchmark", "admin")


def timed(settings, candidates):
    """Seconds by the clock, and of the CPU time of the `streams` role."""
    streams = psutil.Process(local.pids(settings)["streams"])

    def clocks():
        used = sum(sum(one.cpu_times()[:2]) for one in (streams, *streams.children(recursive=True)))
        return np.array([time.perf_counter(), used])

    started = clocks()
    import_candidates(settings, candidates)
    return clocks() - started


def until_shown(api):
    """Seconds from sending a profile to finding it among a new search's matches."""
    word = f"zq{uuid.uuid4().hex[:8]}"
    saved = api.post("/v1/saved-searches", json={"name": word, "search": {"text": f"+{word}"}}).json()["id"]
    event = {"type": "candidate.upserted", "id": word, "at": datetime.now(UTC).isoformat()}
    started = time.perf_counter()
    api.post("/v1/events", json=[event | {"candidate": {"id": word, "summary": word}}]).raise_for_status()
    while not api.get(f"/v1/saved-searches/{saved}/matches").json()["results"]:
        time.sleep(0.05)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--searches", type=int, default=10_000)
    parser.add_argument("--people", type=int, default=30_000)
    arguments = parser.parse_args()
    settings = load_settings()
    plain, watched = (settings.for_tenant(f"alerts-{uuid.uuid4().hex[:8]}") for _ in range(2))
    try:
        headers = {"Authorization": f"Bearer {asyncio.run(prepare(plain, watched, arguments.searches))}"}
        with httpx.Client(base_url=settings.api.url, headers=headers, timeout=60) as api:
            print(f"The first match, for which the agents load every search: {until_shown(api):.1f} s")
            seconds, size = {plain.tenant: 0.0, watched.tenant: 0.0}, arguments.people // ROUNDS
            timed(plain, [one.candidate for one in people(size, seed=1)])  # warms the agents' caches
            for turn in range(ROUNDS):
                some = [one.candidate for one in people(size, start=turn * size)]
                for tenant in (plain, watched) if turn % 2 else (watched, plain):
                    seconds[tenant.tenant] += timed(tenant, some)
            delays = [until_shown(api) for _ in range(PROBES)]
        rates = (size * ROUNDS / spent for spent in seconds.values())
        for clock, without, beside in zip(("second", "CPU second of `streams`"), *rates, strict=True):
            print(f"People a {clock}: {without:,.0f} without, {beside:,.0f} with ({beside / without:.0%})")
        topic = [settings.topics.matches]
        records = kafka.read(settings, kafka.unread(settings, "nobody", topic))
        told = (json.loads(record.value) for record in records)
        matches = sum(len(one["saved_searches"]) for one in told if one["tenant"] == watched.tenant)
        print(f"Matches for each person: {matches / (size * ROUNDS):.2f}")
        print(f"Until a match shows: median {statistics.median(delays):.1f} s, longest {max(delays):.1f} s")
    finally:
        for one in (plain, watched):
            subprocess.run([sys.executable, "-m", "talentloop", "tenants", "delete", one.tenant])


if __name__ == "__main__":
    main()
