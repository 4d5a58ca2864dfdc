"""A person's page: their profile, their history, and the jobs that suit them."""

import asyncio

from fastapi import APIRouter
from pydantic import BaseModel

from talentloop.schemas.response import SuitedJob
from talentloop.serving.api.access import Searcher
from talentloop.serving.api.context import TheEngine, TheStores
from talentloop.serving.api.directory import TheDirectory
from talentloop.serving.api.parameters import Limit, PathId
from talentloop.serving.desk.held import held_person
from talentloop.serving.desk.people import JobHistory, Profile, history, profile_of

router = APIRouter(tags=["desk"])


class SuitedJobs(BaseModel):
    results: list[SuitedJob]


class History(BaseModel):
    jobs: list[JobHistory]


@router.get("/v1/candidates/{candidate_id:path}/profile")
async def profile(_: Searcher, directory: TheDirectory, candidate_id: PathId) -> Profile:
    """A profile with what was read from its résumé. A `search` key sees only `search.open_attributes`."""
    sent = (await held_person(directory.stores, candidate_id)).candidate
    reading = (await directory.readings([sent.id])).get(sent.id)
    return await asyncio.to_thread(profile_of, sent, directory.stores.scope, directory.today, reading)


@router.get("/v1/candidates/{candidate_id:path}/history")
async def person_history(_: Searcher, stores: TheStores, candidate_id: PathId) -> History:
    """The person's stage for each job, with the steps that led to it."""
    await held_person(stores, candidate_id)
    return History(jobs=await history(stores, candidate_id))


@router.get("/v1/candidates/{candidate_id:path}/jobs")
async def suited_jobs(
    _: Searcher, stores: TheStores, engine: TheEngine, candidate_id: PathId, limit: Limit = 20
) -> SuitedJobs:
    """The open jobs that suit a person, best first. None for someone who must not be contacted."""
    await held_person(stores, candidate_id)
    return SuitedJobs(results=await engine.jobs_for(candidate_id, stores.scope, limit))
