"""A job's pipeline, and the decisions that move people through it."""

from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Query, Request, Response
from pydantic import BaseModel, Field

from talentloop.schemas import limits
from talentloop.schemas.base import Id
from talentloop.schemas.events import Action
from talentloop.serving.api.access import Searcher
from talentloop.serving.api.announcing import announce
from talentloop.serving.api.bodies import parsed, takes
from talentloop.serving.api.context import TheClients, TheEngine, TheStores
from talentloop.serving.api.parameters import PathId
from talentloop.serving.desk.deciding import StageChange, decide
from talentloop.serving.desk.held import held_job
from talentloop.serving.desk.pipeline import Pipeline, PipelinePage, records_for
from talentloop.serving.desk.stages import Stage, StageName, stages_by

router = APIRouter(tags=["desk"])
BODIES = (StageChange,)


class Decided(BaseModel):
    now: Stage | None = Field(description="The person's stage for that job or search.")
    changed: bool = Field(description="False if it was already so.")


@router.post("/v1/candidates/{candidate_id:path}/stage", openapi_extra=takes("StageChange"))
async def change_stage(
    key: Searcher,
    stores: TheStores,
    clients: TheClients,
    candidate_id: PathId,
    request: Request,
    later: BackgroundTasks,
) -> Decided:
    """Makes or takes back a decision, in the key's name and by the server's clock. Safe to send twice."""
    stage, unsent = await decide(stores, candidate_id, await parsed(request, StageChange), key)
    if unsent:
        later.add_task(announce, clients, stores, unsent)
    return Decided(now=stage, changed=bool(unsent))


@router.get("/v1/jobs/{job_id:path}/pipeline")
async def pipeline(
    _: Searcher,
    stores: TheStores,
    engine: TheEngine,
    job_id: PathId,
    stage: StageName | None = None,
    limit: Annotated[int, Query(ge=0, le=limits.PAGE_SIZE, description="0 gives only the counts.")] = 20,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> PipelinePage:
    """Those who came furthest first, then the applicants ranked, then the rejected."""
    return await Pipeline(stores, engine, await held_job(stores, job_id)).page(stage, offset, limit)


@router.get(
    "/v1/jobs/{job_id:path}/pipeline.csv",
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}},
)
async def pipeline_csv(_: Searcher, stores: TheStores, engine: TheEngine, job_id: PathId) -> Response:
    """The whole pipeline, for a spreadsheet. A cell that would be a formula starts with an apostrophe."""
    text = await Pipeline(stores, engine, await held_job(stores, job_id)).csv()
    headers = {"Content-Disposition": 'attachment; filename="pipeline.csv"'}
    return Response(text, media_type="text/csv", headers=headers)


@router.get("/v1/jobs/{job_id:path}/stages")
async def job_stages(
    _: Searcher,
    stores: TheStores,
    job_id: PathId,
    candidate_id: Annotated[list[Id], Query(max_length=limits.PAGE_SIZE, description="Repeat it for each.")],
) -> dict[str, Stage]:
    """The stages of these people, such as those on a page of results. Someone who has none is left out."""
    return stages_by(await records_for(stores, job_id, candidate_id), lambda one: one.candidate_id)


@router.get("/v1/jobs/{job_id:path}/feedback")
async def job_feedback(_: Searcher, stores: TheStores, job_id: PathId) -> dict[str, list[Action]]:
    """By candidate, every action for this job that was not taken back."""
    actions: dict[str, dict[Action, None]] = {}
    for record in await records_for(stores, job_id):
        actions.setdefault(record.candidate_id, {})[record.action] = None
    return {person: list(done) for person, done in actions.items()}
