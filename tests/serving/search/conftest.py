"""The engine in this process, on the real services, with events handed straight to the agents."""

import asyncio
import itertools
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest

from talentloop.infra.clients import Clients
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.opensearch import indexes
from talentloop.schemas.decision import Decision
from talentloop.schemas.events import EVENT
from talentloop.schemas.scope import Scope
from talentloop.schemas.search import Search
from talentloop.serving.search.engine import Engine
from talentloop.streams.agents import Agents
from talentloop.streams.indexing.lifecycle import Lifecycle
from talentloop.streams.indexing.writer import Indexer
from talentloop.streams.outcomes.projector import OutcomeProjector

ANYONE = Scope(groups=frozenset())


class Desk:
    def __init__(self, clients, engine):
        self.clients, self.engine, self.settings = clients, engine, clients.settings
        stores = clients.stores(Scope())
        self.indexer = Indexer(clients.opensearch, self.settings)
        self.projector = OutcomeProjector(stores, clients.redis, self.settings)
        self._handlers = Agents(stores, self.indexer, self.projector, self.settings).by_topic()
        self._numbers = itertools.count()
        self._start = datetime.now(UTC) - timedelta(hours=1)

    def event(self, kind, body):
        n = next(self._numbers)
        return EVENT.validate_python(
            {"type": kind, "id": f"e{n}", "at": self._start + timedelta(milliseconds=n), **body}
        )

    @asynccontextmanager
    async def engine_with(self, **sections):
        """Another desk on the same data, with these settings changed."""
        changed = {
            name: getattr(self.settings, name).model_copy(update=one) for name, one in sections.items()
        }
        async with Clients(self.settings.model_copy(update=changed)) as clients, Engine(clients) as engine:
            yield Desk(clients, engine)

    async def send(self, kind, *bodies):
        events = [self.event(kind, body) for body in bodies]
        await self._handlers[self.settings.topics.for_event(events[0])]([(event, None) for event in events])
        await indexes.refresh(self.clients.opensearch, self.settings)

    async def add(self, *people, tenant="default"):
        await self.send("candidate.upserted", *({"candidate": one, "tenant": tenant} for one in people))

    async def search(self, text=None, scope=ANYONE, **fields):
        asked = Search.model_validate({"text": text, "explore": False, **fields})
        return await self.engine.search(asked, scope)

    async def ids(self, text=None, **fields):
        return [result.candidate_id for result in (await self.search(text, **fields)).results]

    async def decisions(self):
        def read():
            unread = kafka.unread(self.settings, "nobody", [self.settings.topics.decisions])
            return [
                Decision.model_validate_json(record.value) for record in kafka.read(self.settings, unread)
            ]

        return sorted(await asyncio.to_thread(read), key=lambda page: page.at)


@pytest.fixture
async def desk(settings):
    patient = settings.funnel.model_copy(update={"l2_timeout_ms": 60_000, "deadline_ms": 120_000})
    settings = settings.model_copy(update={"funnel": patient})
    async with Clients(settings) as clients, Engine(clients) as engine:
        desk = Desk(clients, engine)
        await Lifecycle(clients.opensearch, settings).build()
        await desk.projector.rebuild()
        yield desk
