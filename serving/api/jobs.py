"""Listing jobs, and making and closing a recruiter's own."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Query, Request
from pydantic import Field

from talentloop.infra.clients import Clients
from talentloop.infra.stores import Stores
from talentloop.schemas.base import Name, Strict
from talentloop.schemas.errors import Forbidden, InvalidInput
from talentloop.schemas.events import JobClosed, JobEvent, JobUpserted, key_of, new_id
from talentloop.schemas.search import Query as SearchQuery
from talentloop.serving.api.access import Searcher
from talentloop.serving.api.announcing import announce
from talentloop.serving.api.bodies import parsed, takes
from talentloop.serving.api.context import TheClients, TheEngine, TheStores
from talentloop.serving.api.parameters import Limit, PathId
from talentloop.serving.desk.held import held_job
from talentloop.serving.desk.jobs import MADE_HERE, JobSummary, job_from

router = APIRouter(tags=["desk"])
DEEPEST_JOB = 9_900


class NewJob(Strict):
    title: Name = Field(min_length=1)
    search: SearchQuery = Field(SearchQuery(), description="The search that the job is to repeat.")


BODIES = (NewJob, SearchQuery)


@router.get("/v1/jobs")
async def jobs(
    _: Searcher,
    stores: TheStores,
    text: Annotated[str, Query(max_length=200, description="Words of the title, or the job's id.")] = "",
    limit: Limit = 20,
    offset: Annotated[int, Query(ge=0, le=DEEPEST_JOB)] = 0,
    closed: Annotated[bool, Query(description="The closed jobs, in place of the open ones.")] = False,
) -> list[JobSummary]:
    """Jobs, newest first. After a full page there may be more: ask again with `offset`."""
    named = await stores.jobs.get(text.strip()) if text.strip() else None
    if named and named.closed == closed:
        others = await stores.jobs.find(text, offset + limit, closed=closed)
        found = [named, *(one for one in others if one.job.id != named.job.id)][offset : offset + limit]
    else:
        found = await stores.jobs.find(text, limit, offset, closed)
    return [JobSummary.of(one.job.id, one) for one in found]


@router.get("/v1/jobs/{job_id:path}/summary")
async def job_summary(_: Searcher, stores: TheStores, job_id: PathId) -> JobSummary:
    """One job, open or closed."""
    return JobSummary.of(job_id, await held_job(stores, job_id))


@router.post("/v1/jobs", status_code=201, openapi_extra=takes("NewJob"))
async def make_job(
    _: Searcher,
    stores: TheStores,
    engine: TheEngine,
    clients: TheClients,
    request: Request,
    later: BackgroundTasks,
) -> JobSummary:
    """Makes a job from a search, so that its decisions are kept in a pipeline."""
    asked = await parsed(request, NewJob)
    if asked.search.job_id:
        raise InvalidInput("This search is already for a job. Search without the job to make another.")
    job = job_from(asked.title, await engine.understand(asked.search, stores.scope))
    event = JobUpserted(type="job.upserted", id=new_id(), at=_now(), tenant=stores.scope.tenant, job=job)
    return await _apply(event, stores, clients, later)


@router.post("/v1/jobs/{job_id:path}/close")
async def close_job(
    key: Searcher, stores: TheStores, clients: TheClients, job_id: PathId, later: BackgroundTasks
) -> JobSummary:
    """Closes a job. A `search` key may close only one that was made from a search."""
    await held_job(stores, job_id)
    if key.role == "search" and not job_id.startswith(MADE_HERE):
        raise Forbidden("This job comes from your applicant tracking system. Close it there.")
    event = JobClosed(type="job.closed", id=new_id(), at=_now(), tenant=stores.scope.tenant, job_id=job_id)
    return await _apply(event, stores, clients, later)


@router.post("/v1/understand", openapi_extra=takes("Query"))
async def understand(_: Searcher, stores: TheStores, engine: TheEngine, request: Request) -> SearchQuery:
    """How a query is read, without searching."""
    return await engine.understand(await parsed(request, SearchQuery), stores.scope)


async def _apply(event: JobEvent, stores: Stores, clients: Clients, later: BackgroundTasks) -> JobSummary:
    unsent = await stores.outbox.add([event])
    await stores.jobs.apply([event])
    await stores.jobs.refresh()
    later.add_task(announce, clients, stores, unsent)
    return JobSummary.of(key_of(event), await held_job(stores, key_of(event)))


def _now() -> datetime:
    return datetime.now(UTC)
