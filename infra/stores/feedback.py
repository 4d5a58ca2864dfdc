"""Every feedback event, as it was sent. `state.feedback.effective` makes sense of them."""

from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Mapping
from datetime import datetime
from typing import Any

from talentloop.infra.opensearch.client import Json, chunks
from talentloop.infra.stores.decisions import Decisions
from talentloop.infra.stores.ids import digest, qualified, split
from talentloop.infra.stores.profiles import Profiles
from talentloop.infra.stores.searches import Purpose, Searches
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord, job_meant
from talentloop.infra.stores.store import DATE, KEYWORD, Log, between
from talentloop.schemas.decision import Decision

Pages = AsyncGenerator[list[FeedbackRecord], None]


class FeedbackLog(Log):
    """Feedback on someone outside the scope's groups is left out of every read."""

    name = "feedback"
    fields = {"at": DATE, "candidate_id": KEYWORD, "search_id": KEYWORD, "job_id": KEYWORD}

    async def add(self, records: Iterable[FeedbackRecord]) -> list[FeedbackRecord]:
        """Store each record whose id is new, and return what is stored under all their ids."""
        keyed: dict[str, FeedbackRecord] = {}
        for record in records:
            tenant = split(self.qualified(record.candidate_id))[0]
            keyed.setdefault(self.plain(qualified(tenant, digest(record.id))), record)
        known = await self.append((key, self._document(record)) for key, record in keyed.items())
        first = await self.documents(known)
        return list((keyed | {key: self._record(hit) for key, hit in first.items()}).values())

    async def scan(self, until: datetime | None = None) -> AsyncIterator[FeedbackRecord]:
        """Everything written before the call, in no order."""
        async for page in self._pages(between(None, until)):
            for record in page:
                yield record

    def pages(self, since: datetime | None = None) -> Pages:
        return self._pages(between(since, None))

    def newest_first(self, until: datetime | None) -> Pages:
        """In order to the millisecond."""
        return self._pages(between(None, until), sort=[{"at": "desc"}])

    def on_jobs_or_searches(self, jobs: Iterable[str], until: datetime | None) -> Pages:
        """What names one of these jobs, or any search."""
        named = [{"terms": {"job_id": some}} for some in chunks([*map(self.qualified, jobs)], 50_000)]
        either = {"bool": {"should": [*named, {"exists": {"field": "search_id"}}]}}
        return self._pages(between(None, until), either)

    async def count_before(self, until: datetime | None) -> int:
        query = {"bool": {"filter": [self.own, between(None, until)]}}
        return int((await self.client.count(index=self.index, body={"query": query}))["count"])

    async def find(
        self, *, candidates: Iterable[str] = (), searches: Iterable[str] = (), jobs: Iterable[str] = ()
    ) -> list[FeedbackRecord]:
        """What names any of these ids, oldest first.

        For `jobs`, also what names only a search that was for one of them, with its `job_id` filled in.
        """
        await self.refresh()
        wanted = set(jobs)
        terms = {"candidate_id": candidates, "search_id": searches, "job_id": wanted}
        found = {hit["_id"]: self._record(hit) for hit in await self.matching(terms)}
        if wanted and (named := await self._decisions.searches_for(wanted)):
            hits = [hit for hit in await self.matching({"search_id": named}) if not hit["_source"]["job_id"]]
            records, _ = await self.with_jobs([self._record(hit) for hit in hits])
            found |= {hit["_id"]: one for hit, one in zip(hits, records, strict=True) if one.job_id in wanted}
        return sorted(await self._seen(found.values()), key=lambda record: (record.when, record.id))

    async def with_jobs(
        self, records: list[FeedbackRecord]
    ) -> tuple[list[FeedbackRecord], dict[str, Purpose]]:
        """Each record with the job of its search, where it names only that; and those searches, if known."""
        named = {record.search_id for record in records if record.search_id and not record.job_id}
        purposes = await Searches(self.client, self.settings, self.scope).get(named)
        showing: dict[tuple[str, str], list[Decision]] = defaultdict(list)
        if reused := [key for key, purpose in purposes.items() if purpose.reused]:
            for page in await self._decisions.find(searches=reused):
                search = self.plain(qualified(page.tenant, page.search_id))
                for person in page.candidates[: page.shown]:
                    showing[search, person].append(page)

        def job(record: FeedbackRecord, search: str) -> str | None:
            if not purposes[search].reused:
                return purposes[search].job_id
            tenant, person = split(self.qualified(record.candidate_id))
            meant = job_meant(record.at, showing[search, person])
            return meant and self.plain(qualified(tenant, meant))

        return [
            one._replace(job_id=job(one, one.search_id))
            if not one.job_id and one.search_id in purposes
            else one
            for one in records
        ], purposes

    async def unlink(self, aliases: Mapping[str, str], departures: Departures) -> None:
        """Put an alias in place of each of these people, where an erasure covers the record."""

        def change(key: str, old: Json | None) -> Json | None:
            person = self.plain(old["candidate_id"]) if old else ""
            if not old or person not in aliases or not departures.erased(person, _at(old)):
                return None
            # A sender's event id may spell out the person's.
            return old | {"candidate_id": self.qualified(aliases[person]), "reason": None, "id": key}

        await self.refresh()
        hits = await self.matching({"candidate_id": aliases}, _source=False)
        for some in chunks([self.plain(hit["_id"]) for hit in hits], 1000):
            await self.update(some, change)

    @property
    def _decisions(self) -> Decisions:
        return Decisions(self.client, self.settings, self.scope)

    async def _pages(self, *clauses: Json, **body: Any) -> Pages:
        await self.refresh()
        async for page in self.hit_pages(*clauses, size=5000, **body):
            yield await self._seen(map(self._record, page))

    async def _seen(self, records: Iterable[FeedbackRecord]) -> list[FeedbackRecord]:
        listed = list(records)
        profiles = Profiles(self.client, self.settings, self.scope)
        hidden = await profiles.hidden(record.candidate_id for record in listed)
        return [record for record in listed if record.candidate_id not in hidden] if hidden else listed

    def _document(self, record: FeedbackRecord) -> Json:
        return record.renamed(self.qualified)._asdict()

    def _record(self, hit: Json) -> FeedbackRecord:
        held = hit["_source"] | {"at": _at(hit["_source"])}
        owned = held.pop("tenant", None)
        return FeedbackRecord(**held).renamed(self.plain) if owned else FeedbackRecord(**held)


def _at(document: Json) -> datetime:
    return datetime.fromisoformat(document["at"])
