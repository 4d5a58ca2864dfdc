"""A person's document in the profile store, to and from their state."""

import secrets
from datetime import date, datetime
from typing import Any, NamedTuple

import orjson

from talentloop.infra.opensearch.client import Json
from talentloop.infra.stores.ids import document_id, qualified, split
from talentloop.infra.stores.records import read_stored
from talentloop.infra.stores.state.order import FOREVER, NEVER, moment, stored_stamp
from talentloop.infra.stores.state.person import PersonState, Source
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.scope import DEFAULT_TENANT, lowered


class StoredProfile(NamedTuple):
    id: str
    ref: int
    """A random positive 53-bit number that outlasts updates but no erasure. 0 without a candidate."""
    version: int
    """Grows with every change."""
    candidate: Candidate | None
    """None for someone erased or merged. It carries the restrictions of those merged into it."""
    updated_at: datetime
    erased: bool = False
    merged_into: str | None = None
    tenant: str = DEFAULT_TENANT

    @property
    def key(self) -> str:
        """The qualified id."""
        return qualified(self.tenant, self.id)


def document(person: PersonState, old: Json | None) -> Json:
    candidate, served = person.candidate, person.served
    times = [person.erased, person.merged[0], *person.restores, *(s.stamp for s in person.sources.values())]
    history: Json = {"sources": [(name, *source) for name, source in person.sources.items()]}
    if person.erased != NEVER or person.links or person.restores:
        history |= {"erased": person.erased, "merged": person.merged, "restores": person.restores}
    made: Json = {"live": served is not None, "at": max(0, *(time[0] for time in times))}
    if person.erased != NEVER or person.links:
        made |= {
            "departed": person.id,
            "into": person.into,
            "erased_until": person.erased_until,
            "erased_at": person.erased[0],
            "targets": sorted(person.links),
        }
    if person.inherited:
        made["inherited"] = orjson.dumps(person.inherited).decode()
    if groups := person.inherited.get("visible_to") or (candidate and candidate.visible_to):
        made["visible_to"] = sorted(lowered(groups))
    if document_id(person.id) != person.id:
        made["id"] = person.id
    erased_since = old and old.get("erased_at", NEVER[0]) != person.erased[0]
    ref = old["ref"] if old and not erased_since else 0
    # Two strings, which OpenSearch need not parse and pydantic reads directly.
    return made | {
        "ref": (ref or secrets.randbits(53) or 1) if served else 0,
        "candidate": candidate and candidate.model_dump_json(exclude_none=True),
        "history": orjson.dumps(history).decode(),
    }


def state(key: str, held: Json) -> PersonState:
    history = orjson.loads(held["history"])
    if isinstance(history, list):
        history = _from_format_1(*history)
    merged_at, target = history.get("merged", (NEVER, ""))
    return PersonState(
        key,
        _candidate(held),
        {
            n: Source(stored_stamp(at), place and tuple(place), kept)
            for n, at, place, kept in history["sources"]
        },
        tuple(history.get("erased", NEVER)),
        (tuple(merged_at), target),
        [tuple(at) for at in history.get("restores", ())],
        set(held.get("targets", ())),
        held.get("into"),
        _inherited(held),
    )


def stored(key: str, version: int, held: Json, candidate: Candidate | None) -> StoredProfile:
    tenant, name = split(key)
    erased, into = held.get("erased_until") == FOREVER, held.get("into")
    return StoredProfile(
        name, held["ref"], version, candidate, moment(held["at"]), erased, into and split(into)[1], tenant
    )


def read(hit: Json) -> StoredProfile:
    held = hit["_source"]
    candidate = _candidate(held) if held["live"] else None
    if candidate and "inherited" in held:
        candidate = candidate.model_copy(update=_inherited(held))
    return stored(held.get("id", hit["_id"]), hit["_version"], held, candidate)


def _candidate(held: Json) -> Candidate | None:
    return read_stored(Candidate, held["candidate"]) if held["candidate"] else None


def _inherited(held: Json) -> dict[str, Any]:
    values: Json = orjson.loads(held["inherited"]) if "inherited" in held else {}
    return {name: date.fromisoformat(v) if name == "consent_until" else v for name, v in values.items()}


def _from_format_1(sources: list[Any], erased: int, merged: tuple[int, str], restores: list[int]) -> Json:
    return {
        "sources": sources,
        "erased": (erased, 0),
        "merged": ((merged[0], 0), merged[1]),
        "restores": [(at, 0) for at in restores],
    }
