"""The whole loop on a running deployment, with simulated recruiters."""

import asyncio
import random
import time
from collections.abc import Callable, Sequence
from typing import Any

import httpx
from pydantic import BaseModel

from talentloop.infra.ats.importers.sending import send
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.settings import Settings, required
from talentloop.infra.stores import Stores
from talentloop.retrain.simulation import demo_desk, own_pool, pool, resumes
from talentloop.retrain.simulation.desk import Desk
from talentloop.retrain.simulation.pool import Opening, SimulatedPerson
from talentloop.retrain.simulation.recruiters import Recruiters
from talentloop.retrain.trainer import train
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import InvalidInput, Unavailable

MARKER = "demo"
"""A file in a home whose feedback and models come from the demo."""
SEARCHES_A_JOB = 2
UNSEEN_JOBS = 25
LATE_ARRIVALS = 120
SWAP_SECONDS = 60


class Snapshot(BaseModel):
    model: str
    ndcg20: float
    """Against the simulated recruiters' hidden tastes, on jobs that had no feedback."""
    example: list[dict[str, Any]]


class Outcome(BaseModel):
    simulated: bool = True
    candidates: int
    searches: int
    actions: int
    passed: bool
    verdict: str
    example_job: str
    before: Snapshot
    after: Snapshot


async def claim(settings: Settings, *, generating: bool) -> None:
    """Refuses a deployment whose real pool or real learning the demo would spoil."""
    async with opensearch.connect(settings) as client:
        stores = Stores(client, settings)
        await stores.ensure()
        found = "real feedback" if await stores.feedback.count() and not _claimed(settings) else None
        if generating and not found:
            async for profile in stores.profiles.scan():
                if profile.candidate and not _is_generated(profile.candidate):
                    found = "candidates of your own"
                    break
    if found:
        raise InvalidInput(
            f"The deployment in {settings.home} holds {found}, which the demo would mix with made-up data. "
            "Give the demo a home of its own: talentloop --home FOLDER demo"
        )
    (settings.home / MARKER).write_text("This deployment holds the demo's simulated feedback.\n")


async def stored_people(settings: Settings, generated: Sequence[SimulatedPerson]) -> list[SimulatedPerson]:
    """The truth about a generated person is known. Anyone else's is read from their profile."""
    known = {person.candidate["id"]: person for person in generated}
    async with opensearch.connect(settings) as client:
        profiles = Stores(client, settings).profiles.scan()
        return [
            known.get(one.id) or own_pool.person(one.candidate) async for one in profiles if one.candidate
        ]


async def play(
    settings: Settings,
    key: str,
    generated: Sequence[SimulatedPerson] | None,
    searches: int,
    say: Callable[[str], object],
) -> Outcome:
    """The people are loaded already. Without `generated`, jobs are made up for whoever is there."""
    seed, count = int(time.time()), max(searches // SEARCHES_A_JOB, 1)
    people = await stored_people(settings, generated or ())
    if generated:
        openings = pool.openings(count + UNSEEN_JOBS, seed, kinds=pool.breadth(len(generated)))
    else:
        openings = own_pool.openings(people, count + UNSEEN_JOBS, seed)
    await asyncio.to_thread(send, settings, [{"type": "job.upserted", "job": each.job} for each in openings])
    past, unseen = openings[:count], openings[count:]
    recruiters = Recruiters(people)
    url, headers = required(settings.api.url, "api.url"), {"Authorization": f"Bearer {key}"}
    async with httpx.AsyncClient(base_url=url, headers=headers, timeout=60, trust_env=False) as http:
        desk = Desk(http, recruiters, seed)
        before = await _snapshot(desk, recruiters, unseen)
        say(
            f"Simulated recruiters run {searches:,} searches for {count:,} jobs, and click, shortlist and reject"
        )
        await desk.work(random.Random(seed).choices(past, k=searches))
        trained = await train(settings, progress=say)
        say(f"Registered model {trained.version}. {trained.verdict}")
        reason = None if trained.passed else "The demo shows a promotion whatever the gate says."
        say(f"Promoting it. {reason or ''}")
        async with Registry(settings) as registry:
            await registry.promote(trained.version, by="the demo", reason=reason)
        await serving(desk, unseen[0], trained.version)
        outcome = Outcome(
            candidates=len(people),
            searches=searches,
            actions=desk.actions,
            passed=trained.passed,
            verdict=trained.verdict,
            example_job=unseen[0].job["title"],
            before=before,
            after=await _snapshot(desk, recruiters, unseen),
        )
        say("Filling the console's pipelines")
        left_open = (
            demo_desk.open_jobs() if generated else [each.job for each in unseen[: len(demo_desk.JOBS)]]
        )
        await asyncio.to_thread(
            send, settings, [{"type": "job.closed", "job_id": each.job["id"]} for each in openings]
        )
        await demo_desk.fill_pipelines(settings, desk, left_open)
        if generated:
            size = len(generated)
            arrivals = resumes.people(LATE_ARRIVALS, pool.breadth(size), start=size)
            await demo_desk.add_late_arrivals(settings, desk, generated, arrivals)
        return outcome


async def serving(desk: Desk, opening: Opening, version: str) -> None:
    """Returns once searches are ranked by that version."""
    deadline = time.monotonic() + SWAP_SECONDS
    while (await desk.search(opening))["model"] != version:
        if time.monotonic() > deadline:
            raise Unavailable(
                f"Model {version} is promoted, but does not serve. `talentloop status` says why."
            )
        await asyncio.sleep(0.5)


async def _snapshot(desk: Desk, recruiters: Recruiters, unseen: Sequence[Opening]) -> Snapshot:
    answer = await desk.search(unseen[0])
    grades = recruiters.grades(unseen[0])[desk.rows(answer)].tolist()
    example = [
        {name: result["profile"].get(name) for name in ("title", "years_experience", "last_active")}
        | {"grade": grade}
        for result, grade in zip(answer["results"][:8], grades, strict=False)
    ]
    return Snapshot(model=answer["model"], ndcg20=await desk.quality(unseen), example=example)


def _is_generated(candidate: Candidate) -> bool:
    return resumes.GENERATED in (candidate.attributes or {}) or (candidate.name or "").startswith(pool.NAME)


def _claimed(settings: Settings) -> bool:
    return (settings.home / MARKER).exists()
