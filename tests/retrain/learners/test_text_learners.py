import asyncio
from datetime import UTC, datetime

import pytest

from talentloop.infra.clients import Clients
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch import indexes
from talentloop.infra.stores import Stores
from talentloop.retrain.learners.text_learners import examples
from talentloop.retrain.trainer import train
from talentloop.schemas.events import EVENT
from talentloop.schemas.scope import Scope
from talentloop.schemas.search import Search
from talentloop.serving.models.version import Refused
from talentloop.serving.search.engine import Engine
from talentloop.streams.indexing.lifecycle import Lifecycle
from talentloop.streams.indexing.writer import Indexer

TITLES = [
    "data analyst",
    "data engineer",
    "statistician",
    "reporting specialist",
    "pastry chef",
    "accountant",
]


def test_hard_negatives_are_the_rejected_and_those_skipped_above_a_choice(page, act, labelled):
    acts = [act("click", "a", search="s"), act("shortlist", "c", search="s"), act("reject", "e", search="s")]
    data = labelled([page("s", "abcdefghi", shown=6)], acts)
    (example,) = examples(data, {name: name for name in "abcdefghi"}, str, lambda _, reading: reading)
    assert (example.positives, example.negatives) == (["c"], ["b", "e", "h", "i"])


def upsert(number, title):
    event = {"type": "candidate.upserted", "id": f"e{number}", "at": datetime.now(UTC)}
    return EVENT.validate_python(event | {"candidate": {"id": f"p{number}", "title": title}}), None


@pytest.fixture
async def client(settings, store, page, act):
    """Recruiters who ask for a data analyst always choose the reporting specialist."""
    pytest.importorskip("torch")
    people = [f"p{number}" for number in range(len(TITLES))]
    pages = [
        page(f"s{n}", people, job=f"j{n}", minute=n, wanted="data analyst", l2_scores=[0.5] * len(people))
        for n in range(150)
    ]
    await store(pages, [act("shortlist", "p3", search=each.search_id) for each in pages])
    async with opensearch.connect(settings) as client:
        await Stores(client, settings).profiles.apply([upsert(*each) for each in enumerate(TITLES)])
        await Lifecycle(client, settings).build()
        yield client


async def serving(engine, version):
    asked = Search(text="data analyst", explain=True, explore=False)
    async with asyncio.timeout(60):
        while (answer := await engine.search(asked, Scope())).model != version:
            await asyncio.sleep(0.2)
    return {result.candidate_id: result.explanation for result in answer.results}


@pytest.mark.long
async def test_a_tuned_l2_that_wins_is_served(settings, client):
    trained = await train(settings, ["l2"])
    assert (trained.checks[0].result, trained.kept) == ("passed", ["l2"]), trained.verdict
    async with Registry(settings) as registry, Clients(settings) as clients, Engine(clients) as engine:
        before = await serving(engine, "0")
        await registry.promote("1", by="me", reason="the pool is too small to have deep rows")
        assert (await serving(engine, "1"))["p3"].stages["l2"].rank < before["p3"].stages["l2"].rank


@pytest.mark.long
async def test_a_tuned_encoder_serves_from_its_own_index_and_can_be_rolled_back(settings, client):
    learning = settings.learning.model_copy(update={"poll_seconds": 0.2})
    settings = settings.model_copy(update={"learning": learning})
    trained = await train(settings, ["encoder"])
    assert (trained.checks[0].result, trained.kept) == ("passed", ["encoder"]), trained.verdict
    async with Registry(settings) as registry, Clients(settings) as clients, Engine(clients) as engine:
        await registry.promote("1", by="me", reason="the pool is too small to have deep rows")
        champion = engine.champions.deployment
        with pytest.raises(Refused, match="index"):
            await champion.comparable("1")
        before = await serving(engine, "0")
        await Lifecycle(client, settings).build("1")
        after = await serving(engine, "1")
        assert after["p3"].features["title_match"] > before["p3"].features["title_match"]

        stored = await Stores(client, settings).profiles.apply([upsert(9, "data analyst")])
        await Indexer(client, settings).apply(stored.profiles)
        await indexes.refresh(client, settings)
        assert "p9" in await serving(engine, "1")
        await registry.rollback(by="me")
        assert "p9" in await serving(engine, "0")
