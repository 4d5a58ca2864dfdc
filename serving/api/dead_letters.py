"""Dead letters, listed and replayed."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from talentloop.infra.kafka.dead_letters import DeadLetters
from talentloop.schemas import limits
from talentloop.schemas.base import Name, Strict
from talentloop.schemas.dead_letter import DeadLetter
from talentloop.serving.api.access import Admin
from talentloop.serving.api.bodies import parsed, takes
from talentloop.serving.api.context import TheEngine

router = APIRouter(tags=["health"])
SHOWN_CHARACTERS = 2000


class Letters(BaseModel):
    total: int = Field(description="How many have not been replayed.")
    letters: list[DeadLetter] = Field(
        description=f"Newest first, each `value` cut to {SHOWN_CHARACTERS:,} characters."
    )


class Which(Strict):
    ids: list[Name] | None = Field(None, max_length=limits.FILTER_IDS, description="All, if absent.")


class Replayed(BaseModel):
    sent: list[str]
    left: dict[str, str] = Field(description="Why each of the others was not sent.")


@router.get("/v1/dead-letters")
async def dead_letters(
    _: Admin, engine: TheEngine, limit: Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)] = 50
) -> Letters:
    """Records that could not be processed, with their reasons."""
    letters, total = await DeadLetters(engine.stores, engine.settings).newest(limit)
    for letter in letters:
        letter.value = letter.value[:SHOWN_CHARACTERS]
    return Letters(total=total, letters=letters[::-1])


@router.post("/v1/dead-letters/replay", openapi_extra=takes("Which"))
async def replay(_: Admin, engine: TheEngine, request: Request) -> Replayed:
    """Sends dead letters through again. One that would only fail again stays."""
    which = await parsed(request, Which)
    sent, left = await DeadLetters(engine.stores, engine.settings).replay(which.ids)
    return Replayed(sent=sent, left=left)
