"""The profile store: the truth from which every search index is derived."""

from collections.abc import AsyncIterator, Iterable

from talentloop.infra.opensearch.client import Json, chunks
from talentloop.infra.stores import profile_writer
from talentloop.infra.stores.ids import EVERY_TENANT, qualified
from talentloop.infra.stores.profile_document import StoredProfile, read, state
from talentloop.infra.stores.profile_writer import Applied
from talentloop.infra.stores.state.departures import Departure, Departures
from talentloop.infra.stores.state.person import Place
from talentloop.infra.stores.store import KEYWORD, Store
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import CandidateEvent, key_of

__all__ = ["Applied", "Profiles", "StoredProfile"]

_DEPARTURE = ["departed", "into", "erased_until"]


class Profiles(Store):
    """Someone outside the scope's groups is left out of every read, as if no event had named them."""

    name = "profiles"
    fields = {
        "live": {"type": "boolean", "doc_values": False},
        "departed": KEYWORD,
        "into": KEYWORD,
        "visible_to": KEYWORD,
    }

    async def get(self, ids: Iterable[str]) -> dict[str, StoredProfile]:
        """As of now. An id that no event has named is left out."""
        return {key: read(hit) for key, hit in (await self.documents(ids)).items() if self._sees(hit)}

    async def as_sent(self, ids: Iterable[str]) -> list[Candidate]:
        """The profiles held under these ids, also those that a merge hides."""
        people = (
            state(key, hit["_source"]) for key, hit in (await self.documents(ids)).items() if self._sees(hit)
        )
        return sorted((one.candidate for one in people if one.candidate), key=lambda one: one.id)

    async def visible(self, ids: Iterable[str]) -> set[str]:
        """Those who have a profile that the scope may see."""
        return {key async for key, hit in self._glance(ids) if hit["_source"]["live"] and self._sees(hit)}

    async def hidden(self, ids: Iterable[str]) -> set[str]:
        """Those whom the scope's groups keep from it."""
        if self.scope.groups is None:
            return set()
        return {key async for key, hit in self._glance(ids) if not self._sees(hit)}

    async def scan(self) -> AsyncIterator[StoredProfile]:
        """Everyone written before the call, the erased and the merged too."""
        await self.refresh()
        async for page in self.hit_pages(self._open, version=True):
            for hit in page:
                yield read(hit)

    async def count(self) -> int:
        """People who have a profile, as of a second ago."""
        query = {"bool": {"filter": [self.own, self._open, {"term": {"live": True}}]}}
        return int((await self.client.count(index=self.index, body={"query": query}))["count"])

    async def apply(self, events: Iterable[tuple[CandidateEvent, Place | None]]) -> Applied:
        keyed = ((qualified(self.owner(e.tenant), key_of(e)), e, place) for e, place in events)
        return await profile_writer.apply(Profiles(self.client, self.settings, EVERY_TENANT), keyed)

    async def departures(self, ids: Iterable[str] | None = None) -> Departures:
        """The erasures and merges that bear on rows about these ids, or on anyone."""
        found, asked = Departures(), set[str]()
        if ids is None:
            async for page in self.hit_pages({"exists": {"field": "departed"}}, _source=_DEPARTURE):
                found.update(map(self._departure, page))
            return found
        wanted = set(ids)
        while wanted:
            found.update(map(self._departure, await self.matching({"departed": wanted}, _source=_DEPARTURE)))
            asked |= wanted
            wanted = {departure.into for departure in found.values() if departure.into} - asked
        return found

    async def with_duplicates(self, ids: Iterable[str]) -> set[str]:
        """These ids, and every id that was merged into one of them, directly or not."""
        found = set(ids)
        wanted = found.copy()
        while wanted:
            hits = await self.matching({"into": wanted}, _source=["departed"])
            wanted = {self.plain(hit["_source"]["departed"]) for hit in hits} - found
            found |= wanted
        return found

    async def same_person(self, ids: Iterable[str]) -> set[str]:
        """These ids, and every id that merges make one person with any of them."""
        named = set(ids)
        return await self.with_duplicates({*named, *map((await self.departures(named)).survivor, named)})

    async def merge_targets(self, ids: Iterable[str]) -> set[str]:
        """Every id that a merge ever joined to one of these, also where that merge no longer stands."""
        found = await self.documents(ids, _source_includes="targets")
        return {self.plain(key) for hit in found.values() for key in hit["_source"].get("targets", ())}

    @property
    def _open(self) -> Json:
        if self.scope.groups is None:
            return {"match_all": {}}
        to_all = {"bool": {"must_not": {"exists": {"field": "visible_to"}}}}
        return {"bool": {"should": [to_all, {"terms": {"visible_to": sorted(self.scope.groups)}}]}}

    def _sees(self, hit: Json) -> bool:
        return self.scope.sees(hit["_source"].get("visible_to", ()))

    async def _glance(self, ids: Iterable[str]) -> AsyncIterator[tuple[str, Json]]:
        for some in chunks(list(set(ids)), 5000):
            for found in (await self.documents(some, _source_includes="live,visible_to")).items():
                yield found

    def _departure(self, hit: Json) -> tuple[str, Departure]:
        held = hit["_source"]
        into = held.get("into")
        return self.plain(held["departed"]), Departure(into and self.plain(into), held.get("erased_until"))
