"""Every feedback event, as it was sent. `state.feedback.effective` makes sense of them."""

from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import datetime

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch.client import Json
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord
from talentloop.infra.stores.store import DATE, KEYWORD, Log, between, digest


class FeedbackLog(Log):
    name = "feedback"
    fields = {"at": DATE, "candidate_id": KEYWORD, "search_id": KEYWORD, "job_id": KEYWORD}

    async def add(self, acts: Iterable[FeedbackRecord]) -> list[FeedbackRecord]:
        """Store each act whose id is new, and return what is stored under all their ids."""
        keyed: dict[str, FeedbackRecord] = {}
        for act in acts:
            keyed.setdefault(digest(act.id), act)
        known = await self.append((key, act._asdict()) for key, act in keyed.items())
        first = await opensearch.mget(self.client, self.index, known)
        return list((keyed | {key: _act(doc) for key, doc in first.items()}).values())

    async def scan(
        self, since: datetime | None = None, until: datetime | None = None
    ) -> AsyncIterator[FeedbackRecord]:
        """Everything written before the call, in no order."""
        async for page in self.pages(since, until):
            for act in page:
                yield act

    async def pages(
        self, since: datetime | None = None, until: datetime | None = None
    ) -> AsyncIterator[list[FeedbackRecord]]:
        await self.refresh()
        async for page in opensearch.pages(self.client, self.index, between(since, until), size=5000):
            yield [_act(hit) for hit in page]

    async def find(
        self, *, candidates: Iterable[str] = (), searches: Iterable[str] = (), jobs: Iterable[str] = ()
    ) -> list[FeedbackRecord]:
        """What names any of these ids, oldest first."""
        await self.refresh()
        terms = {"candidate_id": candidates, "search_id": searches, "job_id": jobs}
        hits = await opensearch.find(self.client, self.index, terms)
        return sorted(map(_act, hits), key=lambda act: (act.at, act.id))

    async def unlink(self, aliases: Mapping[str, str], departures: Departures) -> None:
        """Put an alias in place of each of these people, where an erasure covers the act."""

        def change(key: str, old: Json | None) -> Json | None:
            person = old["candidate_id"] if old else ""
            if not old or person not in aliases or not departures.erased(person, _at(old)):
                return None
            # A sender's event id may spell out the person's.
            return old | {"candidate_id": aliases[person], "reason": None, "id": key}

        await self.refresh()
        hits = await opensearch.find(self.client, self.index, {"candidate_id": aliases}, _source=False)
        for some in opensearch.chunks([hit["_id"] for hit in hits], 1000):
            await self.update(some, change)


def _at(document: Json) -> datetime:
    return datetime.fromisoformat(document["at"])


def _act(hit: Json) -> FeedbackRecord:
    return FeedbackRecord(**hit["_source"] | {"at": _at(hit["_source"])})
