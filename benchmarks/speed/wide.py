"""The larger kinds of search over HTTP, and the command line."""

import asyncio
import random
import sys
from asyncio.subprocess import DEVNULL
from collections.abc import Iterator
from itertools import islice

from benchmarks.speed.searching import Api, latency, second_api
from benchmarks.speed.work import Json, each_timed, event, spread
from talentloop.infra.settings import Settings
from talentloop.retrain.simulation.pool import openings

EACH = 15


async def searches(settings: Settings, api: Api, pool: int, asked: Iterator[Json]) -> Json:
    draw = random.Random(0)
    jobs = openings(3000, seed=7)
    skills = sorted({skill for job in jobs for skill in job.skills if '"' not in skill})
    await api.post("/v1/events", [event("job.upserted", n, job=job.job) for n, job in enumerate(jobs[:100])])

    def ids(count: int) -> list[str]:
        return [f"person-{number}" for number in draw.sample(range(pool), min(count, pool))]

    def description(size: int) -> str:
        return "\n".join(job.job["description"] for job in draw.sample(jobs, size // 100))[:size]

    def boolean(terms: int) -> str:
        groups = (" OR ".join(f'"{skill}"' for skill in draw.sample(skills, terms // 2)) for _ in range(2))
        return " AND ".join(f"({group})" for group in groups)

    kinds = {
        "a 1 KB job description": lambda: {"job_description": description(1000)},
        "a 10 KB job description": lambda: {"job_description": description(10_000)},
        "a 100 KB job description": lambda: {"job_description": description(100_000)},
        "a stored job": lambda: {"job_id": draw.choice(jobs[:100]).job["id"]},
        "2 example people": lambda: {"like": ids(2)},
        "20 example people": lambda: {"like": ids(20)},
        "a 50-term boolean query": lambda: {"text": boolean(50)},
        "four facets": lambda: next(asked) | {"facets": ["skills", "title", "city", "years"]},
        "explanations": lambda: next(asked) | {"explain": True},
        "100 results": lambda: next(asked) | {"size": 100},
        "1,000 applicants": lambda: {"text": next(asked)["text"], "filters": {"candidate_ids": ids(1000)}},
        "10,000 applicants": lambda: {"text": next(asked)["text"], "filters": {"candidate_ids": ids(10_000)}},
        "filters alone": lambda: {"filters": {"skills": [draw.choice(skills)]}},
    }
    figures = {}
    for name, make in kinds.items():
        await latency(api.search, [make() for _ in range(EACH // 3)])
        figures[name] = await latency(api.search, [make() for _ in range(EACH)])

    cursors, page = [], await api.search({"text": next(asked)["text"]})
    while page["cursor"]:
        cursors.append({"cursor": page["cursor"]})
        page = await api.search(cursors[-1])
    figures["a later page, up to the 50th"] = await latency(api.search, cursors)
    async with second_api(settings, "funnel.retrieve=10000", "funnel.fused=10000") as deep:
        await latency(deep.search, islice(asked, EACH // 3))
        figures["depths of 10,000"] = await latency(deep.search, islice(asked, EACH))
    return figures


async def commands(settings: Settings) -> Json:
    """The median time of whole commands, from the start of Python."""

    async def run(words: str) -> None:
        command = [sys.executable, "-m", "talentloop", "--home", settings.home, *words.split()]
        process = await asyncio.create_subprocess_exec(*command, stdout=DEVNULL, stderr=DEVNULL)
        assert await process.wait() == 0, words

    lines = ("--help", "search chef", "status", "models list")
    return {line: spread(await each_timed(run, [line] * 3))["median_ms"] for line in lines}
