"""Finding a person apart from ranking, and their duplicates."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field

from talentloop.schemas.base import Id, Strict
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import Forbidden, InvalidInput, NotFound
from talentloop.serving.api.access import Searcher
from talentloop.serving.api.bodies import parsed, takes
from talentloop.serving.api.context import TheClients, TheEngine, TheStores
from talentloop.serving.api.events import Accepted, publish
from talentloop.serving.api.parameters import Limit, PathId
from talentloop.serving.directory import duplicates
from talentloop.serving.directory.lookup import Matched, look_up
from talentloop.serving.directory.people import Directory, ListedPerson, listed
from talentloop.serving.profiles.identity import Likeness, likeness

router = APIRouter(tags=["people"])
_GONE = "No profile is held under that id. It may have been erased or merged: search again."


async def _directory(engine: TheEngine, stores: TheStores) -> Directory:
    return Directory.of(await engine.index(stores.scope), stores)


TheDirectory = Annotated[Directory, Depends(_directory)]


class FoundPerson(ListedPerson):
    matched: Matched


class FoundPeople(BaseModel):
    candidates: list[FoundPerson]
    more: bool


class Duplicate(ListedPerson):
    same: list[Likeness]


class Duplicates(BaseModel):
    duplicates: list[Duplicate]


class DuplicateGroup(BaseModel):
    same: list[Likeness]
    candidates: list[ListedPerson]


class DuplicateGroups(BaseModel):
    groups: list[DuplicateGroup]
    more: bool


class Merge(Strict):
    into: Id = Field(description="The record that stays.")


BODIES = (Merge,)


@router.get("/v1/candidates")
async def find_people(
    _: Searcher,
    directory: TheDirectory,
    q: Annotated[
        str, Query(max_length=300, description="A name or part of one, an e-mail, a phone or an id.")
    ],
    limit: Limit = 20,
) -> FoundPeople:
    """Also finds those who are out of search, and marks them. Nothing is ranked or logged."""
    found = await look_up(q, directory, limit + 1)
    people = [FoundPerson(**listed(one, directory.today), matched=matched) for one, matched in found[:limit]]
    return FoundPeople(candidates=people, more=len(found) > limit)


@router.get("/v1/candidates/{candidate_id:path}/duplicates")
async def duplicates_of(_: Searcher, directory: TheDirectory, candidate_id: PathId) -> Duplicates:
    """Other records with this person's e-mail or phone, or nearly their résumé."""
    (person,) = await _held(directory, candidate_id)
    found = await duplicates.duplicates_of(person, directory)
    return Duplicates(
        duplicates=[Duplicate(**listed(one, directory.today), same=same) for one, same in found]
    )


@router.get("/v1/duplicates")
async def all_duplicates(_: Searcher, directory: TheDirectory, limit: Limit = 20) -> DuplicateGroups:
    """Groups of records that each seem to be one person."""
    found, more = await duplicates.groups(directory, limit)
    groups = [
        DuplicateGroup(same=same, candidates=[ListedPerson(**listed(one, directory.today)) for one in people])
        for same, people in found
    ]
    return DuplicateGroups(groups=groups, more=more)


@router.post("/v1/candidates/{candidate_id:path}/merge", status_code=202, openapi_extra=takes("Merge"))
async def merge(
    key: Searcher, directory: TheDirectory, clients: TheClients, request: Request, candidate_id: PathId
) -> Accepted:
    """This record leaves, and `into` gains its feedback and the fields that it lacks."""
    into = (await parsed(request, Merge)).into
    if into == candidate_id:
        raise InvalidInput("`into` names the same record. Name the one that should stay.")
    if not likeness(*await _held(directory, candidate_id, into)) and key.role != "admin":
        raise Forbidden(
            "These two share no e-mail, phone or résumé, so only an administrator may merge them."
        )
    stored = await directory.stores.profiles.get([candidate_id, into])
    sent = {one.id: one.candidate for one in stored.values() if one.candidate}
    if len(sent) < 2:
        raise NotFound(_GONE)
    events = duplicates.merging(sent[candidate_id], sent[into], datetime.now(UTC))
    for event in events:
        event.tenant = key.tenant
    return await publish(clients, events)


async def _held(directory: Directory, *ids: str) -> list[Candidate]:
    people = await directory.people(ids)
    if len(people) < len(ids):
        raise NotFound(_GONE)
    return list(people.values())
