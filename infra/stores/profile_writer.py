"""Folds candidate events, of any tenants, into the profile store. All ids here are qualified."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from talentloop.infra.opensearch.client import Json
from talentloop.infra.stores.ids import qualified, split
from talentloop.infra.stores.profile_document import StoredProfile, document, read, state, stored
from talentloop.infra.stores.state.merges import settle
from talentloop.infra.stores.state.order import NEVER
from talentloop.infra.stores.state.person import PersonState, Place
from talentloop.infra.stores.store import Store
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import CandidateEvent


class Applied(NamedTuple):
    profiles: list[StoredProfile]
    """How everyone whom the events name, or whom a merge joins to them, now stands: changed or not."""
    missing: set[Place]
    """Records to read from Kafka again, and to apply."""
    before: dict[str, Candidate | None]
    """How those whom the events changed stood earlier. None if they are new, or the events came before."""
    joined: dict[str, PersonState]
    """Those whom a merge ever joined to another."""


async def apply(store: Store, events: Iterable[tuple[str, CandidateEvent, Place | None]]) -> Applied:
    by_person = defaultdict(list)
    for key, event, place in events:
        by_person[key].append((event, place))
    folded: dict[str, tuple[PersonState, Json]] = {}
    before: dict[str, Candidate | None] = {}

    def change(key: str, old: Json | None) -> Json:
        person = state(key, old) if old else PersonState(key)
        was = person.served
        again = _has_taken(person, by_person[key])
        for event, place in by_person[key]:
            person.apply(event, place, qualified(split(key)[0], ""))
        folded[key] = person, document(person, old)
        if again or was != person.served:
            before[key] = None if again else was
        return folded[key][1]

    versions = await store.update(by_person, change)
    profiles = {key: stored(key, versions[key], held, one.served) for key, (one, held) in folded.items()}
    joined, hits = await _settle(store, {key for key, (person, _) in folded.items() if person.links})
    if joined or any(person.erased != NEVER for person, _ in folded.values()):
        await store.refresh()  # `departures` is a search
    return Applied(
        list((profiles | {key: read(hit) for key, hit in hits.items()}).values()),
        {place for person, _ in folded.values() for place in person.missing},
        before,
        joined,
    )


def _has_taken(person: PersonState, events: Sequence[tuple[CandidateEvent, Place | None]]) -> bool:
    places = {source.place for source in person.sources.values()}
    return any(place and place in places for _, place in events)


async def _settle(store: Store, keys: set[str]) -> tuple[dict[str, PersonState], Mapping[str, Json]]:
    """Several documents cannot be written at once, so every writer goes on until it reads them all in accord."""
    while True:
        hits: dict[str, Json] = {}
        people: dict[str, PersonState] = {}
        wanted = keys
        while wanted:
            hits |= await store.documents(wanted)
            people |= {k: state(k, hits[k]["_source"]) if k in hits else PersonState(k) for k in wanted}
            wanted = {link for key in wanted for link in people[key].links} - people.keys()
        settle(people)
        documents = {key: document(one, hits.get(key, {}).get("_source")) for key, one in people.items()}
        if not any(await store.swap(hits, documents)):
            return people, hits
