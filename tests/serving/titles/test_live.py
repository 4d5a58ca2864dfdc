"""The LLM pipeline through the real stores, the indexer and the engine."""

import asyncio
import json
import threading
from contextlib import aclosing
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from talentloop.infra import local
from talentloop.infra.client import Client
from talentloop.infra.clients import Clients
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch import indexes
from talentloop.infra.privacy.tenants import erase_data
from talentloop.infra.redis import client as redis
from talentloop.infra.settings.text import LlmSettings
from talentloop.infra.stores import Stores
from talentloop.schemas.events import CandidateErased, CandidateUpserted
from talentloop.schemas.scope import Scope
from talentloop.schemas.search import Search
from talentloop.serving.search.engine import Engine
from talentloop.streams.indexing.describe import Enricher
from talentloop.streams.indexing.lifecycle import Lifecycle
from talentloop.streams.indexing.writer import Indexer
from tests.waiting import eventually

PEOPLE = [
    {"id": "quimp", "name": "Ottilie Varnhagen", "title": "Quimp", "years_experience": 9},
    {"id": "junior", "name": "Sam Welder", "title": "Quimp", "years_experience": 1},
    {"id": "welder", "name": "Kit Okonkwo", "title": "Welder"},
    {"id": "nurse", "title": "Nurse", "summary": "Treated gout on ward nine."},
    {"id": "owner", "name": "Ida Brandvold", "title": "Brandvold Consulting"},
    {"id": "blank"},
]


class Pool:
    def __init__(self, client, settings, endpoint):
        self.client, self.plain = client, settings
        self.settings = settings.model_copy(update={"llm": LlmSettings(**endpoint.llm)})

    async def send(self, events, settings=None):
        stores = Stores(self.client, self.settings)
        await stores.ensure()
        indexer = Indexer(self.client, settings or self.settings)
        await Lifecycle(self.client, settings or self.settings).build()
        await indexer.apply((await stores.profiles.apply([(event, None) for event in events])).profiles)
        await indexes.refresh(self.client, self.settings)

    async def load(self, settings=None):
        await self.send([event(CandidateUpserted, "upserted", candidate=one) for one in PEOPLE], settings)

    async def sweep(self):
        async with redis.connect(self.settings, 10) as cache:
            async with aclosing(Enricher(self.client, cache, self.settings)) as enricher:
                indexed = await enricher.sweep()
            await indexes.refresh(self.client, self.settings)
            return indexed

    async def search(self, text, **more):
        async with Clients(self.settings) as clients, Engine(clients) as engine:
            response = await engine.search(Search(text=text, explore=False, **more), Scope())
        return [result.candidate_id for result in response.results], "llm" in response.degraded


def event(kind, name, **fields):
    return kind(type=f"candidate.{name}", id=uuid4().hex, at=datetime.now(UTC), **fields)


@pytest.fixture
async def pool(settings, endpoint):
    async with opensearch.connect(settings) as client:
        yield Pool(client, settings, endpoint)


async def test_descriptions_find_people_whose_title_shares_nothing_with_the_query(pool, endpoint):
    await pool.load()
    assert not endpoint.requests, "indexing never calls the LLM"
    await asyncio.gather(pool.sweep(), pool.sweep())
    assert sorted(question["title"] for question in endpoint.questions) == ["nurse", "quimp", "welder"]
    assert await pool.sweep() == 0

    found, degraded = await pool.search("zorblat")
    assert (set(found[:2]), degraded) == ({"quimp", "junior"}, False)
    assert any("offered" in question for question in endpoint.questions)
    assert (await pool.search("zorblat", filters={"min_years": 5}))[0] == ["quimp"]


@pytest.mark.long
async def test_a_tenants_descriptions_are_its_own_and_are_erased_with_it(pool, endpoint):
    async def cached():
        await opensearch.refresh(pool.client, index := f"{pool.settings.namespace}-llm")
        return sorted([hit["_source"]["tenant"] async for hit in opensearch.scan(pool.client, index)])

    tenants = ["acme", "default"]
    await pool.send([event(CandidateUpserted, "upserted", tenant=t, candidate=PEOPLE[2]) for t in tenants])
    assert (await pool.sweep(), await pool.sweep()) == (2, 0)
    assert (endpoint.questions, await cached()) == ([{"title": "welder"}] * 2, tenants)
    await erase_data(pool.client, pool.settings.for_tenant("acme"))
    assert await cached() == ["default"]


async def test_no_name_and_no_free_text_leaves_for_the_endpoint(pool, endpoint):
    await pool.load(pool.plain)
    assert (await pool.search("Ottilie Varnhagen chef"))[1], "names are not known before the first sweep"
    await pool.sweep()
    await pool.sweep()
    await pool.search("Ottilie Varnhagen senior welder")
    assert {"title": "senior welder"} in endpoint.questions
    sent = json.dumps(endpoint.questions).lower()
    assert not [word for word in ("ottilie", "varnhagen", "okonkwo", "brandvold", "gout") if word in sent]


async def test_an_outage_costs_no_result_and_is_made_up_for(pool, endpoint):
    endpoint.fault = lambda question: (503, {}, {})
    await pool.load()
    assert await pool.sweep() == 0
    found, degraded = await pool.search("welder")
    assert (found[0], len(found), degraded) == ("welder", len(PEOPLE), True)

    endpoint.fault = lambda question: None
    await asyncio.sleep(2.1)  # the first retry's wait
    assert await pool.sweep() == 4


async def test_malformed_grades_cost_no_result(pool, endpoint):
    await pool.load()
    await pool.sweep()
    endpoint.fault = lambda question: "eleven!" if "offered" in question else None
    found, degraded = await pool.search("nurse")
    assert (found[0], len(found), degraded) == ("nurse", len(PEOPLE), True)


async def test_someone_erased_while_their_title_is_described_stays_erased(pool, endpoint):
    asked, erased = threading.Event(), threading.Event()

    def hold(question):
        asked.set()
        erased.wait(30)

    endpoint.fault = hold
    await pool.load()
    sweeping = asyncio.create_task(pool.sweep())
    await asyncio.to_thread(asked.wait, 30)
    await pool.send([event(CandidateErased, "erased", candidate_id="nurse")])
    erased.set()
    await sweeping
    assert "nurse" not in (await pool.search("nurse"))[0]


@pytest.mark.long
def test_a_running_deployment_indexes_while_the_llm_hangs_and_describes_afterwards(settings, endpoint):
    answering = threading.Event()
    endpoint.fault = lambda question: None if answering.wait(300) else "never"
    llm = LlmSettings(**endpoint.llm | {"timeout_s": 300})
    with Client(local.up(settings.model_copy(update={"llm": llm}))) as client:

        def found(text):
            return [result.candidate_id for result in client.search(text, explore=False).results]

        client.send_all(event(CandidateUpserted, "upserted", candidate=one) for one in PEOPLE)
        client.flush()
        eventually(lambda: len(found("welder")) == len(PEOPLE))
        assert "llm" in client.search("welder").degraded
        answering.set()
        eventually(lambda: set(found("zorblat")[:2]) == {"quimp", "junior"})
        assert {"title": "quimp"} in endpoint.questions
