"""Importing one file over HTTP."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Annotated

from fastapi import APIRouter, FastAPI, Query, Request
from pydantic import BaseModel, Field

from talentloop.infra.ats.importers.posted import FileReader
from talentloop.infra.ats.importers.reading import Problem
from talentloop.infra.ats.importers.source import Kind, Options
from talentloop.schemas.base import Id, Name
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import Forbidden, InvalidInput
from talentloop.schemas.events import CandidatePatched, CandidateUpserted, new_id
from talentloop.schemas.scope import Scope, lowered
from talentloop.serving.api.access import Anyone
from talentloop.serving.api.bodies import body
from talentloop.serving.api.context import TheClients, TheScope
from talentloop.serving.api.events import publish
from talentloop.serving.profiles.resume.completion import completed, reading_of

FILE_BYTES = 20_000_000
_FILE = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[dict[str, FileReader]]:
    with closing(FileReader()) as reader:
        yield {"file_reader": reader}


router = APIRouter(tags=["imports"], lifespan=_lifespan)


class Upload(BaseModel):
    name: str = Field(
        min_length=1, max_length=300, description="The file's name, whose ending says its format."
    )
    id: Id | None = Field(None, description="Whose résumé it is. Only that field of their profile changes.")
    visible_to: list[Name] = Field(
        [], max_length=100, description="Groups that alone may see a résumé's person."
    )
    kind: Kind | None = Field(None, description="What a table holds.")
    patch: bool = Field(False, description="A table's rows change only the fields that they give.")


class ImportedPerson(BaseModel):
    id: str
    name: str | None
    title: str | None


class Imported(BaseModel):
    candidates: list[ImportedPerson]
    accepted: int = Field(description="The events that the file gave.")
    bad: int
    problems: list[Problem]
    left_out: list[str]


@router.post("/v1/files", status_code=202, openapi_extra={"requestBody": _FILE})
async def import_file(
    key: Anyone, scope: TheScope, clients: TheClients, request: Request, upload: Annotated[Upload, Query()]
) -> Imported:
    """The body is the file itself. A `search` key may only add a résumé, and so changes nobody who is held."""
    may_change = key.role != "search"
    if not may_change and (upload.id or upload.kind or upload.patch):
        raise Forbidden("This key may add résumés. `id`, `kind` and `patch` need an `ingest` key.")
    if not may_change and scope.groups is not None and not lowered(upload.visible_to) <= scope.groups:
        raise Forbidden("`visible_to` may name only groups that this key belongs to.")
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InvalidInput("Send the file itself as the body, not a form: with curl, --data-binary @FILE.")
    now, days = datetime.now(UTC), clients.settings.retention.decisions_days
    options = Options(at=now, patch=upload.patch, kind=upload.kind, retention_days=days)
    reader: FileReader = request.state.file_reader
    read = await reader.read(await body(request, FILE_BYTES), upload.name, options, scope.tenant, may_change)
    events = read.events
    people = [e.candidate for e in events if isinstance(e, CandidateUpserted | CandidatePatched)]
    if read.is_document and people:
        sent = _person(people[0].resume or "", upload)
        # Unscoped, so that the answer is the same whether or not a hidden or erased person has that id.
        held = (await clients.stores(Scope(scope.tenant)).profiles.get([sent.id])).get(sent.id)
        known = not upload.id and held and (held.candidate or held.erased or held.merged_into)
        events = (
            [] if known else [CandidatePatched(type="candidate.patched", id=new_id(), at=now, candidate=sent)]
        )
        people = [await asyncio.to_thread(lambda: completed(sent, reading_of(sent, now.date(), None)))]
    elif read.is_document or upload.id or upload.visible_to:
        raise InvalidInput("A document must be a résumé, and only a résumé takes `id` or `visible_to`.")
    for event in events:
        event.tenant = scope.tenant
    await publish(clients, events, key)
    return Imported(
        candidates=[ImportedPerson(id=one.id, name=one.name, title=one.title) for one in people],
        accepted=len(read.events),
        bad=read.bad,
        problems=read.problems,
        left_out=read.left_out,
    )


def _person(resume: str, upload: Upload) -> Candidate:
    """The id comes from the text, never from a name or an address, which someone else may have too."""
    content = "\n".join([*sorted(lowered(upload.visible_to)), resume])
    identity = upload.id or f"file-{blake2b(content.encode(), digest_size=10).hexdigest()}"
    groups = {"visible_to": upload.visible_to} if upload.visible_to else {}
    return Candidate.model_validate({"id": identity, "resume": resume, **groups})
