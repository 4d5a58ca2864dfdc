"""Saved searches, and the people who came to meet them."""

import secrets
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch.client import Json
from talentloop.infra.stores.ids import digest
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.store import DATE, KEYWORD, Store
from talentloop.schemas.saved_search import SavedSearch

Revision = tuple[int, float]
"""Changes whenever one of a tenant's searches is saved or deleted."""
LATEST = 100


class SavedSearches(Store):
    """A scope sees those that were saved with none but its own groups."""

    name = "saved-searches"
    fields = {
        "at": DATE,
        "owner": {"type": "keyword"},
        "nonce": {"type": "integer", "index": False},
        "groups": KEYWORD,
        "group_count": {"type": "integer"},
        "closed": {"type": "boolean"},
        "people": KEYWORD,
    }

    @property
    def shards(self) -> int:
        return 1

    async def add(self, searches: Iterable[SavedSearch]) -> None:
        """The agents check against them from the moment that this returns."""
        await self.append((saved.id, self._document(saved)) for saved in searches)
        await self.refresh()

    async def get(self, ids: Iterable[str]) -> dict[str, SavedSearch]:
        found = {key: _saved(hit["_source"]) for key, hit in (await self.documents(ids)).items()}
        return {key: saved for key, saved in found.items() if self._sees(saved)}

    async def newest(self, offset: int, size: int) -> list[SavedSearch]:
        clauses = [self.own, *([] if self.scope.open_attributes is None else [{"term": {"closed": False}}])]
        if (own := self.scope.groups) is not None:
            covered = {
                "terms_set": {"groups": {"terms": sorted(own), "minimum_should_match_field": "group_count"}}
            }
            clauses.append({"bool": {"should": [{"term": {"group_count": 0}}, *([covered] if own else [])]}})
        body = {
            "query": {"bool": {"filter": clauses}},
            "sort": [{"at": "desc"}],
            "from": offset,
            "size": size,
        }
        answer = opensearch.whole(await self.client.search(index=self.index, body=body))
        return [_saved(hit["_source"]) for hit in answer["hits"]["hits"]]

    async def ids(self) -> set[str]:
        pages = self.hit_pages(_source=False, size=10_000)
        return {self.plain(hit["_id"]) async for page in pages for hit in page}

    async def revisions(self, tenants: Collection[str]) -> dict[str, Revision]:
        """Of those among these tenants that have any, in one request."""
        terms = {
            "terms": {"field": "owner", "size": len(tenants)},
            "aggs": {"sum": {"sum": {"field": "nonce"}}},
        }
        body = {"query": {"terms": {"owner": sorted(tenants)}}, "size": 0, "aggs": {"owners": terms}}
        answer = opensearch.whole(await self.client.search(index=self.index, body=body))
        buckets = answer["aggregations"]["owners"]["buckets"]
        return {bucket["key"]: (bucket["doc_count"], bucket["sum"]["value"]) for bucket in buckets}

    async def remove(self, saved_id: str) -> None:
        await self.delete([saved_id])
        await self.refresh()

    async def naming(self, people: Iterable[str]) -> list[SavedSearch]:
        """Those that list one of these people, as an example or in a filter."""
        return [_saved(hit["_source"]) for hit in await self.matching({"people": people})]

    async def unlink(self, people: Collection[str], departures: Departures) -> None:
        """Take these people's ids out, where an erasure covers them."""

        def change(_: str, old: Json | None) -> Json | None:
            if old is None:
                return None
            saved = _saved(old)
            for listed in _lists_of_people(saved):
                listed[:] = [person for person in listed if not departures.erased(person, saved.saved_at)]
            return self._document(saved) | {"nonce": old["nonce"]}

        if named := await self.naming(people):
            await self.update([saved.id for saved in named], change)
            await self.refresh()

    def _sees(self, saved: SavedSearch) -> bool:
        own = self.scope.groups
        in_groups = own is None or (saved.groups is not None and own.issuperset(saved.groups))
        return in_groups and (self.scope.open_attributes is None or not saved.closed)

    def _document(self, saved: SavedSearch) -> Json:
        return {
            "at": saved.saved_at,
            "owner": self.scope.tenant,
            "nonce": secrets.randbits(31),
            "closed": saved.closed,
            "groups": saved.groups,
            "group_count": None if saved.groups is None else len(saved.groups),
            "people": sorted({self.qualified(one) for listed in _lists_of_people(saved) for one in listed}),
            "saved": saved.model_dump_json(by_alias=True, exclude_none=True),
        }


def _saved(document: Json) -> SavedSearch:
    return SavedSearch.model_validate_json(document["saved"])


def _lists_of_people(saved: SavedSearch) -> list[list[str]]:
    filters = filter(None, (saved.search.filters, *saved.filters))
    lists = [saved.search.like, *(ids for each in filters for ids in (each.candidate_ids, each.exclude_ids))]
    return [listed for listed in lists if listed]


class MatchRecord(NamedTuple):
    saved_search_id: str
    candidate_id: str
    at: datetime

    @property
    def id(self) -> str:
        return digest(self.saved_search_id, self.candidate_id)


class Matches(Store):
    name = "matches"
    fields = {"at": DATE, "saved_search_id": {"type": "keyword"}, "candidate_id": KEYWORD}

    async def add(self, matches: Iterable[MatchRecord]) -> None:
        await self.append(
            (
                one.id,
                {
                    "at": one.at,
                    "saved_search_id": self.qualified(one.saved_search_id),
                    "candidate_id": self.qualified(one.candidate_id),
                },
            )
            for one in matches
        )

    async def known(self, matches: Iterable[MatchRecord]) -> set[str]:
        """The ids of those that are stored, as of now."""
        return set(await self.documents((one.id for one in matches), _source="false"))

    async def newest(self, saved_id: str, size: int) -> list[MatchRecord]:
        query = {"term": {"saved_search_id": self.qualified(saved_id)}}
        body = {"query": query, "sort": [{"at": "desc"}, "_doc"], "size": size}
        answer = opensearch.whole(await self.client.search(index=self.index, body=body))
        return list(map(self._record, answer["hits"]["hits"]))

    async def latest(self, saved_ids: Sequence[str]) -> list[MatchRecord]:
        """Up to `LATEST` for each search, the newest first."""
        top = {"top": {"top_hits": {"size": LATEST, "sort": [{"at": "desc"}]}}}
        each = {"terms": {"field": "saved_search_id", "size": len(saved_ids) or 1}, "aggs": top}
        query = {"terms": {"saved_search_id": list(map(self.qualified, saved_ids))}}
        body = {"query": query, "size": 0, "aggs": {"each": each}}
        answer = opensearch.whole(await self.client.search(index=self.index, body=body))
        buckets = answer["aggregations"]["each"]["buckets"]
        return [self._record(hit) for bucket in buckets for hit in bucket["top"]["hits"]["hits"]]

    async def of_people(self, people: Iterable[str]) -> list[MatchRecord]:
        await self.refresh()
        return sorted(
            map(self._record, await self.matching({"candidate_id": people})), key=lambda one: one.at
        )

    async def unlink(self, people: Collection[str], departures: Departures) -> None:
        """Delete these people's matches, where an erasure covers them."""
        found = await self.of_people(people) if people else []
        if covered := [one.id for one in found if departures.erased(one.candidate_id, one.at)]:
            await self.delete(covered)
            await self.refresh()

    async def remove(self, saved_id: str) -> None:
        await self.delete_all({"term": {"saved_search_id": self.qualified(saved_id)}})

    def _record(self, hit: Json) -> MatchRecord:
        held = hit["_source"]
        ids = self.plain(held["saved_search_id"]), self.plain(held["candidate_id"])
        return MatchRecord(*ids, datetime.fromisoformat(held["at"]))
