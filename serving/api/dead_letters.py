"""Dead letters, listed, replayed and dismissed."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from talentloop.infra.kafka.dead_letters import DeadLetters
from talentloop.schemas import limits
from talentloop.schemas.base import Name, Strict
from talentloop.schemas.dead_letter import DeadLetter
from talentloop.serving.api.access import Admin
from talentloop.serving.api.bodies import parsed, takes
from talentloop.serving.api.context import TheSettings, TheStores

router = APIRouter(tags=["health"])


class Letters(BaseModel):
    total: int = Field(description="How many have been neither replayed nor dismissed.")
    letters: list[DeadLetter] = Field(description="Newest first.")


class Which(Strict):
    ids: list[Name] | None = Field(None, max_length=limits.FILTER_IDS, description="All, if absent.")


class Hopeless(Strict):
    ids: list[Name] = Field(max_length=limits.FILTER_IDS)


class Replayed(BaseModel):
    sent: list[str]
    left: dict[str, str] = Field(description="Why each of the others was not sent.")


class Dismissed(BaseModel):
    dismissed: list[str]


BODIES = (Which, Hopeless)


@router.get("/v1/dead-letters")
async def dead_letters(
    _: Admin,
    stores: TheStores,
    settings: TheSettings,
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)] = 50,
) -> Letters:
    """Records that could not be processed, with their reasons."""
    letters, total = await DeadLetters(stores, settings).newest(limit)
    return Letters(total=total, letters=letters[::-1])


@router.post("/v1/dead-letters/replay", openapi_extra=takes("Which"))
async def replay(_: Admin, stores: TheStores, settings: TheSettings, request: Request) -> Replayed:
    """Sends dead letters through again, each once. One that would only fail again stays."""
    which = await parsed(request, Which)
    sent, left = await DeadLetters(stores, settings).replay(which.ids)
    return Replayed(sent=sent, left=left)


@router.post("/v1/dead-letters/dismiss", openapi_extra=takes("Hopeless"))
async def dismiss(_: Admin, stores: TheStores, settings: TheSettings, request: Request) -> Dismissed:
    """Takes dead letters off the list. They are never replayed."""
    hopeless = await parsed(request, Hopeless)
    return Dismissed(dismissed=await DeadLetters(stores, settings).dismiss(hopeless.ids))
