import asyncio
import itertools
import json
import struct
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.dead_letters import bury
from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch import indexes
from talentloop.infra.redis import client as redis
from talentloop.infra.stores import Stores
from talentloop.infra.stores.tenants import Tenants
from talentloop.schemas.dead_letter import DeadLetter
from talentloop.schemas.decision import Decision
from talentloop.schemas.events import EVENT, encode, key_of
from talentloop.schemas.scope import Scope
from talentloop.serving.outcomes.reader import Outcomes
from talentloop.serving.text.cross_encoder import phrase_encoder
from talentloop.streams.agents import Agents
from talentloop.streams.app import serve
from talentloop.streams.indexing.lifecycle import Lifecycle
from talentloop.streams.indexing.writer import Indexer
from talentloop.streams.outcomes.projector import OutcomeProjector
from tests.waiting import until


class World:
    """One namespace, with ways to make events, hand them to the agents and look at the result."""

    def __init__(self, settings, client, cache, publisher):
        self.settings, self.client, self.redis, self.publisher = settings, client, cache, publisher
        self.stores = Stores(client, settings)
        self.projector = OutcomeProjector(self.stores, cache, settings)
        self.indexer = Indexer(client, settings)
        self.agents = Agents(self.stores, self.indexer, self.projector, settings)
        self.outcomes = Outcomes(cache, settings)
        self.tenants = Tenants(client, settings)
        self._numbers = itertools.count(1)
        self._start = datetime.now(UTC) - timedelta(days=1)

    def at(self, second=None):
        """Each call without a second is later than the last."""
        return self._start + timedelta(seconds=next(self._numbers) if second is None else second)

    def event(self, kind, second=None, **fields):
        return EVENT.validate_python(
            {"type": kind, "id": f"e{next(self._numbers)}", "at": self.at(second), **fields}
        )

    def upsert(self, person, second=None, tenant="default", **fields):
        return self.event("candidate.upserted", second, tenant=tenant, candidate={"id": person, **fields})

    def did(self, action, person, job=None, second=None, **fields):
        return self.event("feedback", second, action=action, candidate_id=person, job_id=job, **fields)

    def job(self, job, title):
        return self.event("job.upserted", job={"id": job, "title": title})

    def page(self, search, people, second=None, wanted="Chef; pastry", tenant="default", **query):
        rows = len(people)
        return Decision(
            tenant=tenant,
            search_id=search,
            offset=0,
            at=self.at(second),
            actor="r1",
            query=query,
            job_filters=None,
            wanted=wanted,
            model="0",
            encoder="e",
            l2=None,
            degraded=[],
            ranked=rows,
            shown=rows,
            candidates=people,
            positions=list(range(rows)),
            scores=[0.5] * rows,
            l2_scores=[0.25] * rows,
            feature_names=["years"],
            features=struct.pack(f"<{rows}f", *range(1, rows + 1)),
        )

    def topic(self, item):
        topics = self.settings.topics
        return topics.decisions if isinstance(item, Decision) else topics.for_event(item)

    async def handle(self, *items):
        """One at a time, straight to the handlers."""
        for item in items:
            await self.agents.by_topic()[self.topic(item)]([(item, None)])

    async def send(self, *items):
        await self.publisher.publish(
            (self.topic(item), item.search_id, item.model_dump_json().encode())
            if isinstance(item, Decision)
            else (self.topic(item), key_of(item), encode(item))
            for item in items
        )

    @asynccontextmanager
    async def running(self, work=None):
        """The whole role, or `work`, for the length of the block."""
        await asyncio.to_thread(kafka.ensure_topics, self.settings)
        task = asyncio.create_task(work or serve(self.settings))
        try:
            yield task
        finally:
            task.cancel()
            await asyncio.wait([task])

    def agents_with(self, settings):
        return Agents(self.stores, Indexer(self.client, settings), self.projector, settings)

    async def bury(self, *values):
        place = self.settings.topics.candidates, 0
        letters = [DeadLetter.of((*place, next(self._numbers)), None, value, "invalid") for value in values]
        await bury(self.publisher, self.settings.topics, letters)

    async def rewind(self):
        """The agents will read every record again."""

        def forget():
            with kafka.admin(self.settings) as admin:
                admin.delete_groups([kafka.group(self.settings)])
            return all(len(span) == span.stop for span in kafka.backlog(self.settings).values())

        await self.until(lambda: asyncio.to_thread(forget))
        assert await self.lag()

    until = staticmethod(until)

    async def lag(self):
        return sum((await asyncio.to_thread(kafka.lag, self.settings)).values())

    async def caught_up(self):
        async def nothing_left():
            return not await self.lag()

        await self.until(nothing_left)

    async def profile(self, person):
        return (await self.stores.profiles.get([person]))[person].candidate

    async def searchable(self):
        await indexes.refresh(self.client, self.settings)
        index, query = f"{self.settings.namespace}-search-*", {"exists": {"field": "ref"}}
        return {hit["_id"] async for hit in opensearch.scan(self.client, index, query)}

    def of(self, tenant, groups=None):
        return self.stores.within(Scope(tenant, groups and frozenset(groups)))

    async def verdicts(self, job, tenant="default"):
        return await self.outcomes.for_job(self.of(tenant), job)

    async def history(self, title, people, tenant="default"):
        return await self.outcomes.history(tenant, phrase_encoder().titles([title])[0], people)

    async def in_index(self, name):
        """All of its documents, as text."""
        index = f"{self.settings.namespace}-{name}"
        await opensearch.refresh(self.client, index)
        return json.dumps([hit async for hit in opensearch.scan(self.client, index)])

    async def redis_keys(self):
        return [key async for key in self.redis.scan_iter(f"{self.settings.namespace}:*", 10_000)]

    async def in_redis(self):
        """All of its hashes, as text."""
        keys = [key for key in await self.redis_keys() if await self.redis.type(key) == b"hash"]
        return repr({key: await self.redis.hgetall(key) for key in keys})


@pytest.fixture
async def bare(settings):
    """With the topics alone."""
    await asyncio.to_thread(kafka.ensure_topics, settings)
    async with (
        opensearch.connect(settings) as client,
        redis.connect(settings, timeout=10) as cache,
        Publisher(settings) as publisher,
    ):
        yield World(settings, client, cache, publisher)


@pytest.fixture
async def world(bare):
    await Lifecycle(bare.client, bare.settings).build()
    await bare.tenants.ensure()
    await bare.projector.rebuild()
    return bare
