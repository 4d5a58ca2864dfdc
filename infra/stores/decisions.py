"""The decision log: every page that was served, for training and audits."""

import struct
from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import datetime

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch.client import Json
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.store import DATE, KEYWORD, Log, between, digest
from talentloop.schemas.decision import Decision
from talentloop.schemas.filters import Filters

_UNKNOWN = struct.pack("<f", float("nan"))


class Decisions(Log):
    name = "decisions"
    fields = {"at": DATE, "search_id": KEYWORD, "job_id": KEYWORD, "people": KEYWORD, "examples": KEYWORD}

    async def add(self, decisions: Iterable[Decision]) -> None:
        """A search that is answered twice alike is stored once."""
        await self.append((_key(decision), _document(decision)) for decision in decisions)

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

        def due(page: Decision, named: Iterable[str]) -> dict[str, str]:
            return {p: aliases[p] for p in named if p in aliases and departures.erased(p, page.at)}

        def change(_: str, old: Json | None) -> Json | None:
            if old is None:
                return None
            page = _decision(old)
            if page.search_id in by_example:
                page.wanted, page.query.preferences = "", None
            return _document(without(page, due(page, old["people"])))

        await self.refresh()
        examples = await opensearch.find(self.client, self.index, {"examples": aliases})
        first_pages = [_decision(hit["_source"]) for hit in examples]
        # Later pages of such a search repeat what was read from the person, without naming them.
        by_example = {page.search_id for page in first_pages if due(page, page.query.like or ())}
        terms = {"search_id": by_example, "people": aliases}
        keys = {hit["_id"] for hit in await opensearch.find(self.client, self.index, terms, _source=False)}
        # Those that name the example go last, so that a retry still finds the others.
        last = {hit["_id"] for hit in examples}
        for some in (*opensearch.chunks([*keys - last], 200), *opensearch.chunks([*last], 200)):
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


def _key(decision: Decision) -> str:
    """Leaves out people's ids, which could be guessed from it after their erasure."""
    query = decision.query.model_dump_json(
        exclude={"like": True, "filters": {"candidate_ids", "exclude_ids"}}
    )
    return digest(decision.search_id, decision.offset, decision.model, query)


def _document(decision: Decision) -> Json:
    return {
        "at": decision.at.isoformat(),
        "search_id": decision.search_id,
        "job_id": decision.query.job_id,
        "people": sorted(people(decision)),
        "examples": decision.query.like,
        "record": decision.model_dump_json(),
    }


def _decision(document: Json) -> Decision:
    return Decision.model_validate_json(document["record"])
