"""The decision log: every page that was served, for training and audits."""

import struct
from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import datetime
from functools import partial

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch.client import Json
from talentloop.infra.stores.ids import EVERY_TENANT, digest, qualified
from talentloop.infra.stores.records import read_stored
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.store import DATE, KEYWORD, Log, between
from talentloop.schemas.decision import Decision
from talentloop.schemas.filters import Filters

_UNKNOWN = struct.pack("<f", float("nan"))


class Decisions(Log):
    name = "decisions"
    fields = {"at": DATE, "search_id": KEYWORD, "job_id": KEYWORD, "people": KEYWORD, "examples": KEYWORD}

    async def add(self, decisions: Iterable[Decision]) -> None:
        """A search that is answered twice alike is stored once."""
        owned = [page.model_copy(update={"tenant": self.owner(page.tenant)}) for page in decisions]
        store = Decisions(self.client, self.settings, EVERY_TENANT)
        await store.append((qualified(page.tenant, _key(page)), _document(page)) for page in owned)

    async def scan(
        self, since: datetime | None = None, until: datetime | None = None
    ) -> AsyncIterator[Decision]:
        """Every page written before the call, oldest first."""
        await self.refresh()
        async for page in self.hit_pages(between(since, until), sort=["at"], _source=["record"]):
            for hit in page:
                yield _decision(hit["_source"])

    async def searches_for(self, jobs: Iterable[str]) -> set[str]:
        """The ids of the searches that were made for these jobs."""
        await self.refresh()
        hits = await self.matching({"job_id": jobs}, _source=["search_id"])
        return {self.plain(hit["_source"]["search_id"]) for hit in hits}

    async def find(self, *, candidates: Iterable[str] = (), searches: Iterable[str] = ()) -> list[Decision]:
        """The pages that name any of these ids, in a row or in the query, oldest first."""
        await self.refresh()
        hits = await self.matching({"people": candidates, "search_id": searches}, _source=["record"])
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
                _forget_examples(page)
            return _document(without(page, due(page, people(page))))

        await self.refresh()
        examples = await self.matching({"examples": aliases})
        first_pages = [_decision(hit["_source"]) for hit in examples]
        # Later pages of such a search repeat what was read from the person, without naming them.
        by_example = {page.search_id for page in first_pages if due(page, page.query.like or ())}
        terms = {"search_id": by_example, "people": aliases}
        keys = {self.plain(hit["_id"]) for hit in await self.matching(terms, _source=False)}
        # Those that name the example go last, so that a retry still finds the others.
        last = {self.plain(hit["_id"]) for hit in examples}
        for some in (*opensearch.chunks([*keys - last], 200), *opensearch.chunks([*last], 200)):
            await self.update(some, change)


def people(decision: Decision) -> set[str]:
    """Everyone whom a page names."""
    return {*decision.candidates, *(person for ids in _id_lists(decision) for person in ids)}


def without(decision: Decision, aliases: Mapping[str, str]) -> Decision:
    """The page with these people under their aliases, and nothing that was read from their profiles."""
    page = decision.model_copy(deep=True)
    if aliases.keys() & set(page.query.like or ()):
        _forget_examples(page)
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


def _forget_examples(page: Decision) -> None:
    page.wanted, page.query = "", page.query.unread()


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
    ours, job = partial(qualified, decision.tenant), decision.query.job_id
    return {
        "at": decision.at.isoformat(),
        "search_id": ours(decision.search_id),
        "job_id": job and ours(job),
        "people": sorted(map(ours, people(decision))),
        "examples": [ours(person) for person in decision.query.like or ()],
        "record": decision.model_dump_json(),
    }


def _decision(document: Json) -> Decision:
    return read_stored(Decision, document["record"])
