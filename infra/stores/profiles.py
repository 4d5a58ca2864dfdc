"""The profile store: the truth from which every search index is derived."""

import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from datetime import datetime
from typing import NamedTuple

import orjson

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch.client import Json
from talentloop.infra.stores.state.departures import Departure, Departures
from talentloop.infra.stores.state.person import FOREVER, PersonState, Place, Source
from talentloop.infra.stores.store import KEYWORD, Store, moment
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import CandidateEvent, key_of

_DEPARTURE = ["into", "erased_until"]


class StoredProfile(NamedTuple):
    id: str
    ref: int
    """A random positive 53-bit number that outlasts updates but no erasure. 0 without a candidate."""
    version: int
    """Grows with every change."""
    candidate: Candidate | None
    """None for someone erased or merged."""
    updated_at: datetime
    erased: bool = False
    merged_into: str | None = None


class Applied(NamedTuple):
    profiles: list[StoredProfile]
    missing: set[Place]
    """Records to read from Kafka again, and to apply."""


class Profiles(Store):
    name = "profiles"
    fields = {"live": {"type": "boolean", "doc_values": False}, "departed": KEYWORD, "into": KEYWORD}

    async def get(self, ids: Iterable[str]) -> dict[str, StoredProfile]:
        """As of now. An id that no event has named is left out."""
        found = await opensearch.mget(self.client, self.index, ids)
        return {key: _read(doc) for key, doc in found.items()}

    async def scan(self) -> AsyncIterator[StoredProfile]:
        """Everyone written before the call, the erased and the merged too."""
        await self.refresh()
        async for hit in opensearch.scan(self.client, self.index, version=True):
            yield _read(hit)

    async def count(self) -> int:
        """People who have a profile, as of a second ago."""
        return int(
            (await self.client.count(index=self.index, body={"query": {"term": {"live": True}}}))["count"]
        )

    async def apply(self, events: Iterable[tuple[CandidateEvent, Place | None]]) -> Applied:
        """Fold events in, and return how each person that they name now stands, changed or not."""
        by_person = defaultdict(list)
        for placed in events:
            by_person[key_of(placed[0])].append(placed)
        folded: dict[str, tuple[PersonState, Json]] = {}

        def change(key: str, old: Json | None) -> Json:
            person = _person(key, old) if old else PersonState(key)
            erased = person.erased
            for event, place in by_person[key]:
                person.apply(event, place)
            folded[key] = person, _document(person, old["ref"] if old and person.erased == erased else 0)
            return folded[key][1]

        versions = await self.update(by_person, change)
        if any(person.ever_left for person, _ in folded.values()):
            await self.refresh()  # `departures` is a search
        return Applied(
            [_stored(key, versions[key], doc, person.candidate) for key, (person, doc) in folded.items()],
            {place for person, _ in folded.values() for place in person.missing},
        )

    async def departures(self, ids: Iterable[str] | None = None) -> Departures:
        """The erasures and merges that bear on rows about these ids, or on anyone."""
        if ids is None:
            hits = opensearch.scan(
                self.client, self.index, {"exists": {"field": "departed"}}, _source=_DEPARTURE
            )
            return Departures({hit["_id"]: _departure(hit) async for hit in hits})
        found, asked = Departures(), set[str]()
        wanted = set(ids)
        while wanted:
            hits_ = await opensearch.find(self.client, self.index, {"departed": wanted}, _source=_DEPARTURE)
            found.update({hit["_id"]: _departure(hit) for hit in hits_})
            asked |= wanted
            wanted = {departure.into for departure in found.values() if departure.into} - asked
        return found

    async def with_duplicates(self, ids: Iterable[str]) -> set[str]:
        """These ids, and every id that was merged into one of them, directly or not."""
        found = set(ids)
        wanted = found.copy()
        while wanted:
            hits = await opensearch.find(self.client, self.index, {"into": wanted}, _source=False)
            wanted = {hit["_id"] for hit in hits} - found
            found |= wanted
        return found

    async def merge_targets(self, ids: Iterable[str]) -> set[str]:
        """Every id that one of these was ever merged into, also where that merge no longer stands."""
        found = await opensearch.mget(self.client, self.index, ids, _source_includes="targets")
        return {target for doc in found.values() for target in doc["_source"].get("targets", ())}


def _document(person: PersonState, ref: int) -> Json:
    candidate = person.candidate
    times = [
        person.erased,
        person.merged[0],
        *person.restores,
        *(s.stamp[0] for s in person.sources.values()),
    ]
    sources = [(name, *source) for name, source in person.sources.items()]
    # Two strings, which OpenSearch need not parse and pydantic reads directly.
    document: Json = {
        "live": candidate is not None,
        "ref": (ref or secrets.randbits(53) or 1) if candidate else 0,
        "at": max(0, *times),
        "candidate": candidate and candidate.model_dump_json(exclude_none=True),
        "history": orjson.dumps([sources, person.erased, person.merged, person.restores]).decode(),
    }
    if person.ever_left:
        document |= {
            "departed": person.id,
            "into": person.merged_into,
            "erased_until": person.erased_until,
            "targets": person.targets,
        }
    return document


def _candidate(document: Json) -> Candidate | None:
    return Candidate.model_validate_json(document["candidate"]) if document["live"] else None


def _person(key: str, document: Json) -> PersonState:
    sources, erased, merged, restores = orjson.loads(document["history"])
    by_field = {name: Source(tuple(at), place and tuple(place), kept) for name, at, place, kept in sources}
    targets = document.get("targets", [])
    return PersonState(key, _candidate(document), by_field, erased, tuple(merged), restores, targets)


def _stored(key: str, version: int, document: Json, candidate: Candidate | None) -> StoredProfile:
    erased = document.get("erased_until") == FOREVER
    at = moment(document["at"])
    return StoredProfile(key, document["ref"], version, candidate, at, erased, document.get("into"))


def _read(hit: Json) -> StoredProfile:
    return _stored(hit["_id"], hit["_version"], hit["_source"], _candidate(hit["_source"]))


def _departure(hit: Json) -> Departure:
    return Departure(hit["_source"].get("into"), hit["_source"].get("erased_until"))
