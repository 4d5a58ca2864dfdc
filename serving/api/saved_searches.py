"""Saved searches, and the people who came to meet them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request
from pydantic import BaseModel, Field

from talentloop.infra.opensearch.mapping import may_find
from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.infra.stores import Stores
from talentloop.infra.stores.saved_searches import LATEST, MatchRecord
from talentloop.schemas import search
from talentloop.schemas.errors import Conflict, NotFound
from talentloop.schemas.saved_search import NewSavedSearch, SavedSearch
from talentloop.serving.alerts.saving import saved_search
from talentloop.serving.api.access import Searcher
from talentloop.serving.api.bodies import parsed, takes
from talentloop.serving.api.context import TheEngine, TheStores
from talentloop.serving.api.parameters import Limit
from talentloop.serving.directory.people import Directory, Headline, headline

router = APIRouter(tags=["saved searches"])
BODIES = (NewSavedSearch,)
MOST_SAVED = 20_000
"""For a tenant."""
MATCHES_LISTED = 10_000
SavedId = Annotated[str, Path(min_length=1, max_length=64)]


class Saved(BaseModel):
    id: str
    name: str
    actor: str | None
    saved_at: datetime
    search: search.Query
    musts: list[str] = Field(
        description="What a match meets, beside the filters and the search box's syntax."
    )
    matches: int = Field(description=f"Counted up to {LATEST}.")
    last_match_at: datetime | None


class SavedSearchPage(BaseModel):
    saved_searches: list[Saved]
    more: bool


class Matched(Headline):
    candidate_id: str
    matched_at: datetime


class MatchPage(BaseModel):
    results: list[Matched]
    more: bool


@router.post("/v1/saved-searches", status_code=201, openapi_extra=takes("NewSavedSearch"))
async def save_search(_: Searcher, engine: TheEngine, stores: TheStores, request: Request) -> Saved:
    """From now on, whoever comes to meet the search is a match. Those who meet it already are not."""
    new, scope = await parsed(request, NewSavedSearch), stores.scope
    intent = await engine.intent(new.search.query(), scope)
    saved = saved_search(new, intent, scope, datetime.now(UTC), stores.settings.search.open_attributes)
    count, _sum = (await stores.saved_searches.revisions([scope.tenant])).get(scope.tenant, (0, 0))
    if count >= MOST_SAVED:
        raise Conflict(f"There are {MOST_SAVED:,} saved searches, which is the limit. Delete some first.")
    await stores.saved_searches.add([saved])
    return _shown(saved, [])


@router.get("/v1/saved-searches")
async def saved_searches(
    _: Searcher,
    engine: TheEngine,
    stores: TheStores,
    limit: Limit = 20,
    offset: Annotated[int, Query(ge=0, le=9_000)] = 0,
) -> SavedSearchPage:
    """The newest first."""
    found = await stores.saved_searches.newest(offset, limit + 1)
    return SavedSearchPage(
        saved_searches=await _counted(found[:limit], engine, stores), more=len(found) > limit
    )


@router.get("/v1/saved-searches/{saved_id}")
async def one_saved_search(_: Searcher, engine: TheEngine, stores: TheStores, saved_id: SavedId) -> Saved:
    """One saved search."""
    return (await _counted([await _held(saved_id, stores)], engine, stores))[0]


@router.delete("/v1/saved-searches/{saved_id}", status_code=204)
async def delete_saved_search(_: Searcher, stores: TheStores, saved_id: SavedId) -> None:
    """Its matches go with it."""
    await _held(saved_id, stores)
    await stores.saved_searches.remove(saved_id)
    await stores.matches.remove(saved_id)


@router.get("/v1/saved-searches/{saved_id}/matches")
async def matches(
    _: Searcher,
    engine: TheEngine,
    stores: TheStores,
    saved_id: SavedId,
    limit: Limit = 20,
    offset: Annotated[int, Query(ge=0, lt=MATCHES_LISTED)] = 0,
) -> MatchPage:
    """The newest first, less anyone whom this key may not find today."""
    await _held(saved_id, stores)
    index, size = await engine.index(stores.scope), offset + limit + 1
    while True:
        size = min(2 * size, MATCHES_LISTED)
        records = await stores.matches.newest(saved_id, size)
        found = await _findable(records, index, stores)
        if len(found) > offset + limit or len(records) < size or size == MATCHES_LISTED:
            break
    page = found[offset : offset + limit]
    people = await Directory.of(index, stores).people(one.candidate_id for one in page)
    results = [
        Matched(candidate_id=person.id, matched_at=one.at, **headline(person))
        for one in page
        if (person := people.get(one.candidate_id)) and may_find(stores.scope, person, index.today)
    ]
    return MatchPage(results=results, more=len(found) > offset + limit)


async def _held(saved_id: str, stores: Stores) -> SavedSearch:
    if saved := (await stores.saved_searches.get([saved_id])).get(saved_id):
        return saved
    raise NotFound("There is no such saved search. A colleague may have deleted it.")


async def _findable(records: Sequence[MatchRecord], index: SearchIndex, stores: Stores) -> list[MatchRecord]:
    """In the same order, each under the id that its person has now, and once."""
    departures = await stores.profiles.departures(one.candidate_id for one in records)
    moved = [one._replace(candidate_id=departures.survivor(one.candidate_id)) for one in records]
    ids = sorted({one.candidate_id for one in moved})
    found = set(await index.sample([{"terms": {"id": ids}}], len(ids))) if ids else set()
    earliest = {one[:2]: one for one in moved}
    return [one for one in moved if one.candidate_id in found and earliest[one[:2]] is one]


async def _counted(searches: list[SavedSearch], engine: TheEngine, stores: Stores) -> list[Saved]:
    records = await stores.matches.latest([saved.id for saved in searches])
    by_search = defaultdict(list)
    for one in await _findable(records, await engine.index(stores.scope), stores):
        by_search[one.saved_search_id].append(one)
    return [_shown(saved, by_search[saved.id]) for saved in searches]


def _shown(saved: SavedSearch, found: list[MatchRecord]) -> Saved:
    return Saved(
        id=saved.id,
        name=saved.name,
        actor=saved.actor,
        saved_at=saved.saved_at,
        search=saved.search,
        musts=[("not " if one.need == "exclude" else "") + one.label for one in saved.musts],
        matches=len(found),
        last_match_at=found[0].at if found else None,
    )
