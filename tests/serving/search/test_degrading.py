import asyncio
import socket
import threading
from dataclasses import replace

import pytest
from pydantic import SecretStr

from talentloop.infra.opensearch import indexes
from talentloop.schemas.errors import Overloaded, Unavailable
from talentloop.schemas.scope import Scope
from talentloop.schemas.search import Search
from talentloop.streams.indexing.lifecycle import Lifecycle

PEOPLE = [{"id": f"c{n}", "title": "Chef", "years_experience": n} for n in range(8)]
ASKED = Search.model_validate({"text": "chef", "size": 2, "filters": {"min_years": 5}})


@pytest.fixture
def closed_port():
    """Ours, and nothing listens on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


async def test_without_redis_and_mlflow_a_search_answers_and_says_so(desk, closed_port):
    await desk.add(*PEOPLE)
    await desk.send("job.upserted", {"job": {"id": "j", "title": "Chef"}})
    await desk.send("feedback", {"action": "reject", "candidate_id": "c7", "job_id": "j"})
    redis, mlflow = SecretStr(f"redis://127.0.0.1:{closed_port}"), f"http://127.0.0.1:{closed_port}"
    async with desk.engine_with(redis={"url": redis}, mlflow={"url": mlflow}) as alone:
        answer = await alone.engine.search(ASKED, Scope())
        assert sorted(await alone.ids(job_id="j")) == [f"c{n}" for n in range(7)], "a rejection still holds"
    assert set(answer.degraded) >= {"outcomes", "paging"}
    assert answer.cursor is None
    assert [result.profile.years_experience >= 5 for result in answer.results] == [True, True]


@pytest.mark.parametrize("fault", ["late", "broken"])
async def test_without_l2_a_search_answers_in_l1s_order(desk, fault):
    released = threading.Event()

    class Faulty:
        id = "faulty"

        def score(self, query, digests):
            if fault == "late":
                released.wait(60)
            raise RuntimeError

    await desk.add(*PEOPLE)
    async with desk.engine_with(funnel={"l2_timeout_ms": 50}) as hasty:
        engine = hasty.engine
        model = replace(engine.champions.deployment.model, l2=Faulty())
        answer = await engine.preview(ASKED.model_copy(update={"explain": True}), Scope(), model)
        released.set()
    assert answer.degraded == ["l2"]
    assert [result.explanation.stages["l2"] for result in answer.results] == [None, None]
    assert answer.results[0].explanation.stages["l1"].rank == 1


async def test_past_its_queue_the_engine_refuses_at_once(desk):
    await desk.add(*PEOPLE)
    async with desk.engine_with(funnel={"concurrency": 1, "queue": 2}) as small:
        answers = await asyncio.gather(*(small.search("chef") for _ in range(6)), return_exceptions=True)
        assert [isinstance(answer, Overloaded) for answer in answers] == [False] * 3 + [True] * 3
        assert await small.ids("chef")


async def test_a_search_past_its_deadline_fails_and_frees_its_turn(desk, monkeypatch):
    await desk.add(*PEOPLE)

    async def stuck(*_):
        await asyncio.Event().wait()

    monkeypatch.setattr("talentloop.serving.search.funnel.Funnel.run", stuck)
    async with desk.engine_with(funnel={"deadline_ms": 50, "concurrency": 1, "queue": 0}) as hasty:
        for _ in range(2):
            with pytest.raises(Overloaded, match="did not finish"):
                await hasty.search("chef")


async def test_an_erased_person_is_gone_before_the_index_knows(desk):
    await desk.add(*PEOPLE)

    erased = desk.event("candidate.erased", {"candidate_id": "c6"})
    await desk.clients.stores(Scope()).profiles.apply([(erased, None)])
    assert sorted(await desk.ids("chef", filters={"min_years": 5})) == ["c5", "c7"]


async def test_a_lost_search_index_is_rebuilt_from_the_profiles(desk):
    await desk.add(*PEOPLE)
    before = await desk.ids("chef")
    for index in await indexes.every(desk.clients.opensearch, desk.settings):
        await desk.clients.opensearch.indices.delete(index=index.name)
    assert not await desk.engine.ready()
    with pytest.raises(Unavailable):
        await desk.search("chef")
    await Lifecycle(desk.clients.opensearch, desk.settings).build()
    assert await desk.engine.ready()
    assert await desk.ids("chef") == before
