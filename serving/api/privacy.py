"""A person's rights, over HTTP."""

from fastapi import APIRouter

from talentloop.infra.privacy import rights
from talentloop.infra.privacy.rights import Export, Receipt
from talentloop.serving.api.access import Admin
from talentloop.serving.api.context import TheSettings, TheStores
from talentloop.serving.api.parameters import PathId

router = APIRouter(tags=["privacy"])
ERASURE_WAIT_SECONDS = 10


@router.post("/v1/candidates/{candidate_id:path}/erase")
async def erase(_: Admin, stores: TheStores, settings: TheSettings, candidate_id: PathId) -> Receipt:
    """Erases a person for good, and waits up to ten seconds for the agents to finish."""
    return await rights.erase(stores, settings, candidate_id, ERASURE_WAIT_SECONDS)


@router.get("/v1/candidates/{candidate_id:path}/export")
async def export(_: Admin, stores: TheStores, settings: TheSettings, candidate_id: PathId) -> Export:
    """Everything that is held on a person."""
    return await rights.export(stores, settings, candidate_id)
