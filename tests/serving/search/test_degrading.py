import asyncio
import socket
import threading
from dataclasses import replace

import pytest
from pydantic import SecretStr

from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.schemas.errors import Overloaded
from talentloop.schemas.scope import Scope
from talentloop.schemas.search import Search
from talentloop.serving.search.engine import Engine

PEOPLE = [{"id": f"c{n}", "title": "Chef", "years_experience": n} for n in range(8)]
ASKED = Search.model_validate({"text": "chef", "size": 2, "filters": {"min_years": 5}})


def changed(settings, section, **values):
    return settings.model_copy(update={section: getattr(settings, section).model_copy(update=values)})


@pytest.fixture
def closed_port():
    """Ours, and nothing listens on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


async def test_without_redis_and_mlflow_a_search_answers_and_says_so(desk, closed_port):
    await desk.add(*PEOPLE)
    settings = changed(desk.settings, "redis", url=SecretStr(f"redis://127.0.0.1:{closed_port}"))
    async with Engine(changed(settings, "mlflow", url=f"http://127.0.0.1:{closed_port}")) as engine:
        answer = await engine.search(ASKED)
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
    async with Engine(changed(desk.settings, "funnel", l2_timeout_ms=50)) as engine:
        model = replace(engine.champions.deployment.model, l2=Faulty())
        answer = await engine.preview(ASKED.model_copy(update={"explain": True}), Scope(), model)
        released.set()
    assert answer.degraded == ["l2"]
    assert [result.explanation.stages["l2"] for result in answer.results] == [None, None]
    assert answer.results[0].explanation.stages["l1"].rank == 1


async def test_past_its_queue_the_engine_refuses_at_once(desk):
    await desk.add(*PEOPLE)
    async with Engine(changed(desk.settings, "funnel", concurrency=1, queue=2)) as engine:
        answers = await asyncio.gather(*(engine.search(ASKED) for _ in range(6)), return_exceptions=True)
        assert [isinstance(answer, Overloaded) for answer in answers] == [False] * 3 + [True] * 3
        assert (await engine.search(ASKED)).results


async def test_an_erased_person_is_gone_before_the_index_knows(desk, monkeypatch):
    await desk.add(*PEOPLE)

    async def behind(*_):
        pass

    monkeypatch.setattr(desk.indexer, "apply", behind)
    await desk.send("candidate.erased", {"candidate_id": "c6"})
    assert sorted(await desk.ids("chef", filters={"min_years": 5})) == ["c5", "c7"]


async def test_a_lost_search_index_is_rebuilt_from_the_profiles(desk):
    await desk.add(*PEOPLE)
    before = await desk.ids("chef")
    await SearchIndex(
        desk.clients.opensearch, desk.settings, desk.engine.champions.deployment.model.encoder.id
    ).drop()
    assert not await desk.engine.ready()
    await desk.indexer.ensure()
    assert await desk.engine.ready()
    assert await desk.ids("chef") == before
