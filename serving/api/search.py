"""Searches over HTTP."""

from fastapi import APIRouter, Request, Response

from talentloop.schemas.response import SearchResponse
from talentloop.schemas.search import Search
from talentloop.serving.api.access import Admin, Searcher
from talentloop.serving.api.bodies import parsed, reply, takes
from talentloop.serving.api.context import TheEngine

router = APIRouter(tags=["search"])


@router.post("/v1/search", response_model=SearchResponse, openapi_extra=takes("Search"))
async def search(_: Searcher, engine: TheEngine, request: Request) -> Response:
    """Ranks people with the champion."""
    return reply(await engine.search(await parsed(request, Search)))


@router.post("/v1/models/{version}/search", response_model=SearchResponse, openapi_extra=takes("Search"))
async def search_with_version(_: Admin, engine: TheEngine, version: str, request: Request) -> Response:
    """Ranks people with any version, to compare it with another."""
    asked = await parsed(request, Search)
    return reply(await engine.search(asked, await engine.champion.version(version)))
