"""Jobs: the newest upsert wins, and a job is closed until a later one."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from typing import NamedTuple

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch.client import Json
from talentloop.infra.stores.ids import EVERY_TENANT, qualified, split
from talentloop.infra.stores.records import read_stored
from talentloop.infra.stores.state.order import stamp, stored_stamp
from talentloop.infra.stores.store import Store
from talentloop.schemas.events import Job, JobEvent, JobUpserted, key_of


class StoredJob(NamedTuple):
    job: Job
    closed: bool


def fold(document: Json | None, events: Iterable[JobEvent]) -> Json:
    """The same document for the same events, in any order and however often each comes."""
    state: Json = dict(document or {"upserted": [], "closed": [], "job": None})
    state |= {name: list(stored_stamp(state[name])) for name in ("upserted", "closed")}
    for event in events:
        if not isinstance(event, JobUpserted):
            state["closed"] = max(state["closed"], list(stamp(event, 1)))
        elif (at := list(stamp(event, 0))) > state["upserted"]:
            state |= {"upserted": at, "job": event.job.model_dump_json(exclude_defaults=True)}
            state |= {"at": at[0], "words": f"{event.job.title or ''} {event.job.id}"}
    return state | {"open": state["upserted"] > state["closed"]}


def _stored(document: Json) -> StoredJob:
    return StoredJob(read_stored(Job, document["job"], essential="filters"), not document["open"])


class Jobs(Store):
    name = "jobs"
    fields = {"words": {"type": "text"}, "open": {"type": "boolean"}, "at": {"type": "long"}}

    async def get(self, job_id: str) -> StoredJob | None:
        return (await self.get_many([job_id])).get(job_id)

    async def get_many(self, ids: Iterable[str]) -> dict[str, StoredJob]:
        found = await self.documents(ids)
        return {key: _stored(doc["_source"]) for key, doc in found.items() if doc["_source"]["job"]}

    async def find(self, text: str, limit: int, offset: int = 0, closed: bool = False) -> list[StoredJob]:
        """The newest open jobs, or closed ones, whose title or id has these words, the last perhaps unfinished."""
        clauses: list[Json] = [self.own, {"term": {"open": not closed}}, {"exists": {"field": "at"}}]
        if text.strip():
            clauses.append({"match_bool_prefix": {"words": {"query": text[:200], "operator": "and"}}})
        body = {
            "query": {"bool": {"filter": clauses}},
            "sort": [{"at": "desc"}],
            "size": limit,
            "from": offset,
        }
        answer = opensearch.whole(await self.client.search(index=self.index, body=body))
        return [_stored(hit["_source"]) for hit in answer["hits"]["hits"]]

    async def scan(self) -> AsyncIterator[StoredJob]:
        async for page in self.pages():
            for stored in page.values():
                yield stored

    async def pages(self) -> AsyncIterator[dict[str, StoredJob]]:
        """Every job written before the call, by qualified id."""
        await self.refresh()
        async for page in self.hit_pages({"exists": {"field": "at"}}):
            found = ((split(hit["_id"])[0], _stored(hit["_source"])) for hit in page)
            yield {qualified(tenant, stored.job.id): stored for tenant, stored in found}

    async def apply(self, events: Iterable[JobEvent]) -> dict[str, StoredJob]:
        """Fold events in, and return the jobs that they name as they now stand, by qualified id."""
        by_job = defaultdict(list)
        for event in events:
            by_job[qualified(self.owner(event.tenant), key_of(event))].append(event)
        store = Jobs(self.client, self.settings, EVERY_TENANT)
        await store.update(by_job, lambda key, document: fold(document, by_job[key]))
        return await store.get_many(by_job)
