"""What a search page needs beside the search: its key, the jobs, a profile, and what was decided so far."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel

from talentloop.infra.stores.api_keys import Role
from talentloop.infra.stores.state.feedback import effective
from talentloop.schemas import limits
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import NotFound
from talentloop.schemas.events import Action
from talentloop.serving.api.access import Anyone, Searcher
from talentloop.serving.api.context import TheEngine

router = APIRouter(tags=["lookups"])
PathId = Annotated[str, Path(min_length=1, max_length=limits.ID_CHARACTERS)]
_OPENING_CHARACTERS = 80


class Caller(BaseModel):
    id: str
    name: str
    role: Role


class OpenJob(BaseModel):
    id: str
    title: str


@router.get("/v1/me")
async def me(key: Anyone) -> Caller:
    """The key that makes this request."""
    return Caller(id=key.id, name=key.name, role=key.role)


@router.get("/v1/jobs")
async def jobs(
    _: Searcher,
    engine: TheEngine,
    text: Annotated[str, Query(max_length=200, description="Words of the title, or the job's id.")] = "",
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)] = 20,
) -> list[OpenJob]:
    """Open jobs to search with, newest first. One without a title shows how its description opens."""
    found = await engine.stores.jobs.find(text, limit)
    if named := text.strip() and await engine.stores.jobs.get(text.strip()):
        found = [named, *(stored for stored in found if stored.job.id != named.job.id)]
    return [
        OpenJob(id=job.id, title=job.title or (job.description or "")[:_OPENING_CHARACTERS])
        for job, closed in found[:limit]
        if not closed
    ]


@router.get("/v1/jobs/{job_id:path}/feedback")
async def job_feedback(_: Searcher, engine: TheEngine, job_id: PathId) -> dict[str, list[Action]]:
    """By candidate, the actions that stand among the feedback that names this job."""
    acts = await engine.stores.feedback.find(jobs=[job_id])
    departures = await engine.stores.profiles.departures({act.candidate_id for act in acts})
    actions: dict[str, dict[Action, None]] = {}
    for act in effective(acts, {}, departures):
        actions.setdefault(act.candidate_id, {})[act.action] = None
    return {person: list(done) for person, done in actions.items()}


@router.get("/v1/candidates/{candidate_id:path}/profile")
async def profile(_: Searcher, engine: TheEngine, candidate_id: PathId) -> Candidate:
    """A person's profile, without `attributes`, which only an export shows."""
    stored = (await engine.stores.profiles.get([candidate_id])).get(candidate_id)
    if not (stored and stored.candidate):
        raise NotFound("No profile is held under that id. It may have been erased or merged: search again.")
    return stored.candidate.model_copy(update={"attributes": None})
