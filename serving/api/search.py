"""Searches over HTTP."""

from fastapi import APIRouter, Request, Response

from talentloop.schemas.errors import Forbidden, InvalidInput
from talentloop.schemas.response import SearchResponse
from talentloop.schemas.scope import Scope, lowered
from talentloop.schemas.search import Search
from talentloop.serving.api.access import Admin, Searcher
from talentloop.serving.api.bodies import parsed, reply, takes
from talentloop.serving.api.context import TheEngine, TheScope

router = APIRouter(tags=["search"])


@router.post("/v1/search", response_model=SearchResponse, openapi_extra=takes("Search"))
async def search(key: Searcher, scope: TheScope, engine: TheEngine, request: Request) -> Response:
    """Ranks people with the champion."""
    return reply(await engine.search(await _asked(request, scope), scope, key.label))


@router.post("/v1/models/{version}/search", response_model=SearchResponse, openapi_extra=takes("Search"))
async def search_with_version(
    _: Admin, scope: TheScope, engine: TheEngine, version: str, request: Request
) -> Response:
    """Ranks people with any version, to compare it with another. It gives one page, and is not logged."""
    asked = await _asked(request, scope)
    model = await (await engine.champions.of(scope.tenant)).comparable(version)
    return reply(await engine.preview(asked, scope, model))


async def _asked(request: Request, scope: Scope) -> Search:
    asked = await parsed(request, Search)
    other_groups = asked.groups and scope.groups is not None and lowered(asked.groups) != scope.groups
    if asked.tenant not in (None, scope.tenant) or other_groups:
        raise Forbidden(
            "Over HTTP the key decides the tenant and the groups. Leave `tenant` and `groups` out."
        )
    if asked.reply_topic:
        raise InvalidInput("reply_topic: only a query on Kafka is answered on a topic. Leave it out.")
    return asked
