"""Jobs: the newest upsert wins, and a job is closed until a later one."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from typing import NamedTuple

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch.client import Json
from talentloop.infra.stores.store import Store, stamp
from talentloop.schemas.events import Job, JobEvent, JobUpserted, key_of


class StoredJob(NamedTuple):
    job: Job
    closed: bool


def fold(document: Json | None, events: Iterable[JobEvent]) -> Json:
    """The same document for the same events, in any order and however often each comes."""
    state: Json = dict(document or {"upserted": [], "closed": [], "job": None})
    for event in events:
        if not isinstance(event, JobUpserted):
            state["closed"] = max(state["closed"], list(stamp(event, 1)))
        elif (at := list(stamp(event, 0))) > state["upserted"]:
            state |= {"upserted": at, "job": event.job.model_dump_json(exclude_defaults=True)}
            state |= {"at": at[0], "words": f"{event.job.title or ''} {event.job.id}"}
    return state | {"open": state["upserted"] > state["closed"]}


def _stored(document: Json) -> StoredJob:
    return StoredJob(Job.model_validate_json(document["job"]), document["closed"] > document["upserted"])


class Jobs(Store):
    name = "jobs"
    fields = {"words": {"type": "text"}, "open": {"type": "boolean"}, "at": {"type": "long"}}

    async def get(self, job_id: str) -> StoredJob | None:
        return (await self.get_many([job_id])).get(job_id)

    async def get_many(self, ids: Iterable[str]) -> dict[str, StoredJob]:
        found = await opensearch.mget(self.client, self.index, ids)
        return {key: _stored(doc["_source"]) for key, doc in found.items() if doc["_source"]["job"]}

    async def find(self, text: str, limit: int) -> list[StoredJob]:
        """The newest open jobs whose title or id has these words, the last perhaps unfinished."""
        clauses: list[Json] = [{"term": {"open": True}}]
        if text.strip():
            clauses.append({"match_bool_prefix": {"words": {"query": text[:200], "operator": "and"}}})
        body = {"query": {"bool": {"filter": clauses}}, "sort": [{"at": "desc"}], "size": limit}
        answer = opensearch.whole(await self.client.search(index=self.index, body=body))
        return [_stored(hit["_source"]) for hit in answer["hits"]["hits"]]

    async def scan(self) -> AsyncIterator[StoredJob]:
        await self.refresh()
        async for hit in opensearch.scan(self.client, self.index):
            if hit["_source"]["job"]:
                yield _stored(hit["_source"])

    async def apply(self, events: Iterable[JobEvent]) -> list[Job]:
        """Fold events in, and return the jobs that they name as they now stand."""
        by_job = defaultdict(list)
        for event in events:
            by_job[key_of(event)].append(event)
        await self.update(by_job, lambda key, document: fold(document, by_job[key]))
        return [stored.job for stored in (await self.get_many(by_job)).values()]
