"""The decision log: every page that was served, for training and audits."""

import struct
from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import datetime

from talentloop.infra import opensearch
from talentloop.infra.opensearch import Json
from talentloop.infra.stores.departures import Departures
from talentloop.infra.stores.store import DATE, KEYWORD, Log, between, digest
from talentloop.schemas.decision import Decision
from talentloop.schemas.filters import Filters

_UNKNOWN = struct.pack("<f", float("nan"))


class Decisions(Log):
    name = "decisions"
    fields = {"at": DATE, "search_id": KEYWORD, "job_id": KEYWORD, "people": KEYWORD}

    async def add(self, decisions: Iterable[Decision]) -> None:
        """A search that is answered twice alike is stored once."""
        keyed = [(digest(d.search_id, d.offset, d.model, d.query.job_id, d.query.text), d) for d in decisions]
        await self.append((key, _document(decision)) for key, decision in keyed)

    async def scan(
        self, since: datetime | None = None, until: datetime | None = None
    ) -> AsyncIterator[Decision]:
        """Every page written before the call, oldest first."""
        await self.refresh()
        query = between(since, until)
        async for hit in opensearch.scan(self.client, self.index, query, sort=["at"], _source=["record"]):
            yield _decision(hit["_source"])

    async def find(
        self, *, candidates: Iterable[str] = (), searches: Iterable[str] = (), jobs: Iterable[str] = ()
    ) -> list[Decision]:
        """The pages that name any of these ids, in a row or in the query, oldest first."""
        await self.refresh()
        terms = {"people": candidates, "search_id": searches, "job_id": jobs}
        hits = await opensearch.find(self.client, self.index, terms, _source=["record"])
        return sorted((_decision(hit["_source"]) for hit in hits), key=lambda page: (page.at, page.offset))

    async def unlink(self, aliases: Mapping[str, str], departures: Departures) -> None:
        """Put an alias in place of each of these people, where an erasure covers the page."""

        def change(_: str, old: Json | None) -> Json | None:
            if old is None:
                return None
            page = _decision(old)
            due = {p: aliases[p] for p in old["people"] if p in aliases and departures.erased(p, page.at)}
            return _document(without(page, due)) if due else None

        await self.refresh()
        hits = await opensearch.find(self.client, self.index, {"people": aliases}, _source=False)
        for some in opensearch.chunks([hit["_id"] for hit in hits], 200):
            await self.update(some, change)


def people(decision: Decision) -> set[str]:
    """Everyone whom a page names."""
    return {*decision.candidates, *(person for ids in _id_lists(decision) for person in ids)}


def without(decision: Decision, aliases: Mapping[str, str]) -> Decision:
    """The page with these people under their aliases, and nothing that was read from their profiles."""
    page = decision.model_copy(deep=True)
    if aliases.keys() & set(page.query.like or ()):
        page.wanted, page.query.preferences = "", None
    width = len(page.feature_names) * len(_UNKNOWN)
    features = bytearray(page.features)
    for row, person in enumerate(page.candidates):
        if person in aliases:
            features[row * width : (row + 1) * width] = _UNKNOWN * len(page.feature_names)
    page.features = bytes(features)
    scored = zip(page.candidates, page.l2_scores, strict=False)
    page.l2_scores = [None if person in aliases else score for person, score in scored]
    for ids in (page.candidates, *_id_lists(page)):
        ids[:] = [aliases.get(person, person) for person in ids]
    return page


def _id_lists(decision: Decision) -> list[list[str]]:
    filters: list[Filters] = [f for f in (decision.query.filters, decision.job_filters) if f]
    lists = [decision.query.like, *(ids for f in filters for ids in (f.candidate_ids, f.exclude_ids))]
    return [ids for ids in lists if ids]


def _document(decision: Decision) -> Json:
    return {
        "at": decision.at.isoformat(),
        "search_id": decision.search_id,
        "job_id": decision.query.job_id,
        "people": sorted(people(decision)),
        "record": decision.model_dump_json(),
    }


def _decision(document: Json) -> Decision:
    return Decision.model_validate_json(document["record"])
