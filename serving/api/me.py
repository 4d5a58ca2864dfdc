"""Who is asking."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from talentloop.infra.stores.api_keys import Role
from talentloop.serving.api.access import Anyone

router = APIRouter(tags=["desk"])


class Caller(BaseModel):
    id: str
    name: str
    role: Role
    tenant: str
    groups: list[str] = Field(description="It also sees the people whose `visible_to` names one of these.")


@router.get("/v1/me")
async def me(key: Anyone) -> Caller:
    """The key that makes this request."""
    return Caller(id=key.id, name=key.name, role=key.role, tenant=key.tenant, groups=key.groups)
