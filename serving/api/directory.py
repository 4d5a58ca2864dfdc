"""Finding a person apart from ranking, and their duplicates."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field

from talentloop.schemas.base import Id, OrDefault, Strict
from talentloop.schemas.errors import Forbidden, InvalidInput, NotFound
from talentloop.serving.api.access import Searcher
from talentloop.serving.api.bodies import parsed, takes
from talentloop.serving.api.context import TheClients, TheEngine, TheStores
from talentloop.serving.api.events import Accepted, publish
from talentloop.serving.api.parameters import Limit, PathId
from talentloop.serving.desk.held import NO_PROFILE
from talentloop.serving.directory import duplicates
from talentloop.serving.directory.lookup import Matched, look_up
from talentloop.serving.directory.people import Directory, ListedPerson, Record, listed
from talentloop.serving.profiles.identity import Likeness, likeness

router = APIRouter(tags=["people"])


async def _directory(engine: TheEngine, stores: TheStores) -> Directory:
    return Directory.of(await engine.index(stores.scope), stores)


TheDirectory = Annotated[Directory, Depends(_directory)]


class FoundPerson(ListedPerson):
    matched: Matched


class FoundPeople(BaseModel):
    candidates: list[FoundPerson]
    more: bool


class Twin(ListedPerson):
    updated_at: datetime = Field(description="When the record last changed.")


class Duplicate(Twin):
    same: list[Likeness]


class Duplicates(BaseModel):
    duplicates: list[Duplicate]
    updated_at: datetime = Field(description="When this person's own record last changed.")


class DuplicateGroup(BaseModel):
    same: list[Likeness]
    candidates: list[Twin] = Field(description="The first two are flagged as a pair.")


class DuplicateGroups(BaseModel):
    groups: list[DuplicateGroup]
    more: bool


class Merge(Strict):
    into: Id = Field(description="The record that stays.")


class Distinction(Strict):
    other: Id = Field(description="The record that is someone else's.")
    undo: Annotated[bool, OrDefault] = Field(False, description="Flags the two again.")


BODIES = (Merge, Distinction)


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
    (own,) = await _held(directory, candidate_id)
    found = await duplicates.duplicates_of(own, directory)
    others = [Duplicate(**vars(_twin(one, directory)), same=same) for one, same in found]
    return Duplicates(duplicates=others, updated_at=own.updated_at)


@router.post(
    "/v1/candidates/{candidate_id:path}/distinct", status_code=204, openapi_extra=takes("Distinction")
)
async def distinguish(_: Searcher, directory: TheDirectory, request: Request, candidate_id: PathId) -> None:
    """Says that two records are two people, so that they are flagged as duplicates no longer."""
    asked = await parsed(request, Distinction)
    if asked.other == candidate_id:
        raise InvalidInput("`other` names the same record. Name the one that is someone else's.")
    pair = frozenset(one.ref for one in await _held(directory, candidate_id, asked.other))
    distinct = directory.stores.distinct
    await (distinct.remove(pair) if asked.undo else distinct.add(pair))


@router.get("/v1/duplicates")
async def all_duplicates(_: Searcher, directory: TheDirectory, limit: Limit = 20) -> DuplicateGroups:
    """Groups of records that each seem to be one person."""
    found, more = await duplicates.groups(directory, limit)
    groups = [
        DuplicateGroup(same=same, candidates=[_twin(one, directory) for one in records])
        for same, records in found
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
    leaving, staying = await _held(directory, candidate_id, into)
    if not likeness(leaving.person, staying.person) and key.role != "admin":
        raise Forbidden(
            "These two share no e-mail, phone or résumé, so only an administrator may merge them."
        )
    stored = await directory.stores.profiles.get([candidate_id, into])
    sent = {one.id: one.candidate for one in stored.values() if one.candidate}
    if len(sent) < 2:
        raise NotFound(NO_PROFILE)
    events = duplicates.merging(sent[candidate_id], sent[into], datetime.now(UTC))
    for event in events:
        event.tenant = key.tenant
    return await publish(clients, events)


async def _held(directory: Directory, *ids: str) -> list[Record]:
    people = await directory.records(ids)
    if len(people) < len(ids):
        raise NotFound(NO_PROFILE)
    return list(people.values())


def _twin(record: Record, directory: Directory) -> Twin:
    return Twin(**listed(record.person, directory.today), updated_at=record.updated_at)
