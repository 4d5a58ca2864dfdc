"""What the demo leaves on the recruiter's desk: open jobs with pipelines, saved searches and duplicates."""

import asyncio
import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from talentloop.infra.ats.importers.sending import send
from talentloop.infra.settings import Settings
from talentloop.retrain.simulation.desk import ACTOR, Desk
from talentloop.retrain.simulation.pool import SimulatedPerson
from talentloop.retrain.simulation.resumes import with_resume

Json = dict[str, Any]
JOBS = {
    "Senior Data Engineer": "You will build the pipelines behind our reporting.\n\nRequirements\n"
    "- 5+ years of experience\n- SQL\n- Spark or Databricks\n\nNice to have\n- Airflow\n- Kafka",
    "Critical Care Nurse": "Join the night team of our intensive care unit.\n\nRequirements\n"
    "- Registered Nurse (RN) license\n- BLS\n- 2+ years of experience\n\nNice to have\n- ACLS\n- Ventilators",
    "Account Executive": "Win new business customers in your own territory.\n\nRequirements\n"
    "- 3+ years of experience\n- Prospecting\n\nNice to have\n- CRM\n- Spanish",
    "Backend Developer": "Design and run the services behind our product.\n\nRequirements\n"
    "- Python or Go\n- Bachelor's degree\n\nNice to have\n- Docker\n- Redis",
    "Demand Planner": "Forecast demand for three product lines.\n\nRequirements\n"
    "- Forecasting\n- 2+ years of experience\n\nNice to have\n- MRP\n- Excel",
}
SAVED_SEARCHES = {
    "Nurses with ACLS": "nurse with ACLS",
    "Data engineers who know SQL": "data engineer with SQL",
}
APPLICANTS = 24
# How far the best applicants have come, the best first. The others wait, but for the last few.
_PROGRESS = [("shortlist", "interview"), ("shortlist", "interview"), ("shortlist",), (), ("shortlist",)]
_REJECTIONS = ["Lacks a must-have", "withdrew", "Location"]


def open_jobs() -> list[Json]:
    return [
        {"id": f"REQ-{101 + number}", "title": title, "description": description}
        for number, (title, description) in enumerate(JOBS.items())
    ]


async def fill_pipelines(settings: Settings, desk: Desk, jobs: Sequence[Json]) -> None:
    await _send(settings, [{"type": "job.upserted", "job": job} for job in reversed(jobs)])
    events: list[Json] = []
    for job in jobs:
        draw = random.Random(job["id"])
        found = await desk.post("/v1/search", {"job_id": job["id"], "size": 100, "actor": ACTOR})
        ids = [result["candidate_id"] for result in found["results"]]
        applicants = sorted(draw.sample(ids, min(APPLICANTS, len(ids))), key=ids.index)
        events += _feedback(job["id"], applicants, draw)
    await _send(settings, events)


async def add_late_arrivals(
    settings: Settings, desk: Desk, pool: Sequence[SimulatedPerson], arrivals: Sequence[SimulatedPerson]
) -> None:
    """Saves searches, then adds people who meet them, some who apply twice, and two who want no more calls."""
    known = {one["name"] for one in (await desk.get("/v1/saved-searches"))["saved_searches"]}
    for name in SAVED_SEARCHES.keys() - known:
        await desk.post("/v1/saved-searches", {"name": name, "search": {"text": SAVED_SEARCHES[name]}})
    first = [with_resume(person) for person in pool[:5]]
    twice = [one | {"id": f"{one['id']}-again"} for one in first[:3]]
    barred = [one | {"do_not_contact": True} for one in first[3:]]
    people = [*map(with_resume, arrivals), *twice, *barred]
    await _send(settings, [{"type": "candidate.upserted", "candidate": one} for one in people])


def _feedback(job_id: str, applicants: Sequence[str], draw: random.Random) -> Iterator[Json]:
    def event(person: str, action: str, days_ago: float, **rest: object) -> Json:
        at = datetime.now(UTC) - timedelta(days=days_ago + draw.random())
        return {
            "type": "feedback",
            "job_id": job_id,
            "candidate_id": person,
            "action": action,
            "at": at,
            **rest,
        }

    for person in applicants:
        yield event(person, "apply", draw.randint(7, 20))
    for person, actions in zip(applicants, _PROGRESS, strict=False):
        yield from (event(person, action, 5 - 4 * step, actor=ACTOR) for step, action in enumerate(actions))
    for person, reason in zip(applicants[: len(_PROGRESS) : -1], _REJECTIONS, strict=False):
        yield event(person, "reject", 3, actor=ACTOR, reason=reason)


async def _send(settings: Settings, events: list[Json]) -> None:
    await asyncio.to_thread(send, settings, events)
