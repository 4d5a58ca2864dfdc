"""What the desk's pages cost, for a usual customer and for one ten times the size.

    talentloop up --detach
    python benchmarks/desk.py [--people 1000]

Each size is a new tenant of generated résumés, deleted afterwards. It has an open job and a saved search for
every 50 people, one job with a fifth of the pool as applicants, and one person in 100 twice. Times are medians, by the
clock and in CPU time of the API's process, which leaves OpenSearch's out.
"""

import argparse
import asyncio
import statistics
import subprocess
import sys
import uuid
from contextlib import contextmanager

import httpx
import psutil

from talentloop.infra import local
from talentloop.infra.ats.importers.sending import import_candidates, send
from talentloop.infra.clients import Clients
from talentloop.infra.settings import load_settings
from talentloop.infra.stores.api_keys import Keys
from talentloop.retrain.simulation import resumes
from talentloop.retrain.simulation.pool import openings

KINDS = 20
REPEATS = 5


async def create(settings):
    async with Clients(settings) as clients:
        await clients.tenants.create(settings.tenant)
        return await Keys(clients.opensearch, settings).create("benchmark", "search")


@contextmanager
def new_tenant(deployment):
    """Its settings, and a client with a `search` key. The tenant is deleted afterwards."""
    settings = deployment.for_tenant(f"benchmark-{uuid.uuid4().hex[:8]}")
    try:
        headers = {"Authorization": f"Bearer {asyncio.run(create(settings))}"}
        with httpx.Client(base_url=f"{settings.api.url}/v1/", headers=headers, timeout=120) as api:
            yield settings, api
    finally:
        subprocess.run([sys.executable, "-m", "talentloop", "tenants", "delete", settings.tenant])


def fill(settings, api, size):
    """Returns the paths to time."""
    pool = resumes.people(size, KINDS)
    jobs = [opening.job for opening in openings(size // 50, KINDS)]
    for one in jobs:
        search = {"name": one["id"], "search": {"text": one["title"]}}
        saved = api.post("saved-searches", json=search).raise_for_status().json()["id"]
    sent = [resumes.with_resume(person) for person in pool]
    import_candidates(settings, [*sent, *(one | {"id": f"{one['id']}-again"} for one in sent[::100])])
    job, person = jobs[0]["id"], pool[1].candidate
    actions = [("apply", one) for one in sent[: size // 5]] + [("reject", one) for one in sent[: size // 10]]
    feedback = [{"action": action, "job_id": job, "candidate_id": one["id"]} for action, one in actions]
    send(settings, [{"type": "job.upserted", "job": one} for one in jobs])
    send(settings, [{"type": "feedback", **one} for one in feedback])
    return {
        "A pipeline's page": f"jobs/{job}/pipeline",
        "Its counts, as polled": f"jobs/{job}/pipeline?limit=0",
        "Its CSV": f"jobs/{job}/pipeline.csv",
        "A lookup by name": f"candidates?q={person['name'].split()[-1]}",
        "A profile": f"candidates/{person['id']}/profile",
        "A person's history": f"candidates/{person['id']}/history",
        "A person's duplicates": f"candidates/{person['id']}/duplicates",
        "Jobs for a person": f"candidates/{person['id']}/jobs?limit=5",
        "All duplicates": "duplicates",
        "All saved searches": "saved-searches",
        "One's matches": f"saved-searches/{saved}/matches",
    }


def timed(api, process, path):
    api.get(path).raise_for_status()
    used, took = sum(process.cpu_times()[:2]), []
    for _ in range(REPEATS):
        took.append(api.get(path).raise_for_status().elapsed.total_seconds())
    cpu = (sum(process.cpu_times()[:2]) - used) / REPEATS
    return f"{statistics.median(took) * 1000:6.0f} ms ({cpu * 1000:4.0f} CPU)"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--people", type=int, default=1000)
    usual, deployment = parser.parse_args().people, load_settings()
    process, rows = psutil.Process(local.pids(deployment)["api"]), {}
    for size in (usual, 10 * usual):
        with new_tenant(deployment) as (settings, api):
            for name, path in fill(settings, api, size).items():
                rows.setdefault(name, []).append(timed(api, process, path))
    print(f"{'People':<24}{usual:>20,}{10 * usual:>20,}")
    for name, cells in rows.items():
        print(f"{name:<24}{''.join(cells)}")


if __name__ == "__main__":
    main()
