import asyncio
import json

import httpx
import pytest
from typer.testing import CliRunner

from talentloop.cli import app
from talentloop.infra.mlflow.client import Mlflow
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.redis import client as redis
from talentloop.retrain import schedule
from talentloop.retrain.learners.fitting import TooLittleData
from talentloop.retrain.lock import lock_key, sole_trainer
from talentloop.retrain.trainer import train
from talentloop.schemas.errors import Unavailable


def with_learning(settings, **changes):
    return settings.model_copy(update={"learning": settings.learning.model_copy(update=changes)})


async def test_too_little_data_is_a_clear_message_and_no_version(settings, store, log):
    with pytest.raises(TooLittleData, match="0 searches have feedback"):
        await train(settings)
    await store(*log(4))
    with pytest.raises(TooLittleData, match="at least 10"):
        await train(settings)
    async with Registry(settings) as registry:
        assert await registry.versions() == []


async def test_features_that_another_encoder_computed_are_not_trained_on(settings, store, log):
    pages, acts = log(30)
    await store([page.model_copy(update={"encoder": "earlier"}) for page in pages], acts)
    said = []
    with pytest.raises(TooLittleData):
        await train(settings, progress=said.append)
    assert "another encoder" in said[0]


async def test_one_tenants_feedback_never_trains_anothers_model(settings, store, log):
    await store(*log(30))
    with pytest.raises(TooLittleData, match="0 searches"):
        await train(settings.for_tenant("acme"))


async def test_an_afternoon_of_shortlists_on_typed_searches_gives_a_version(settings, store, log):
    await store(*log(30, jobs=False))
    trained = await train(with_learning(settings, max_searches=20))
    assert trained.version == "1"
    assert "older searches, past `learning.max_searches`" in trained.left_out[0]
    assert "agreement" in trained.verdict


async def test_the_commands_train_promote_and_roll_back(settings, store, log):
    async def run(*words):
        result = await asyncio.to_thread(
            CliRunner().invoke, app, ["--home", str(settings.home), *words, "--json"], catch_exceptions=False
        )
        return json.loads(result.stdout)

    await store(*log(300))
    trained = await run("train")
    assert (trained["version"], trained["passed"], trained["promoted"]) == ("1", True, False)
    assert (await run("models", "list"))["challenger"] == "1"
    assert (await run("models", "compare"))["verdict"] == "undecided"
    await run("models", "promote", "1")
    again = await run("train")
    assert (again["champion"], again["passed"]) == ("1", False)
    assert (await run("models", "rollback"))["version"] == "0"
    assert [move["action"] for move in await run("models", "history")] == ["promote", "rollback"]


async def test_the_run_holds_a_report_and_nothing_of_candidates_or_queries(settings, store, log):
    await store(*log(40))
    await train(settings)
    async with Registry(settings) as registry:
        version = await registry.version("1")
        run = await registry.mlflow.get("runs/get", run_id=version.run_id)
        listed = await registry.mlflow.get("artifacts/list", run_id=version.run_id)
        names = {file["path"] for file in listed["files"] if not file["is_dir"]}
        files = [await registry.mlflow.download(run["run"]["info"]["artifact_uri"], name) for name in names]
    assert {"model_card.md", "importance.json", "drift.json", "data.json", "overview.png"} <= names
    everything = b"".join([*files, json.dumps(run).encode()])
    assert b"final_ndcg10" in everything
    assert b"person-" not in everything
    assert b"secret title" not in everything


@pytest.mark.long
async def test_a_trainer_that_dies_while_uploading_leaves_no_version(settings, store, log, monkeypatch):
    async def die(*_):
        raise Unavailable("gone")

    await store(*log(30))
    with monkeypatch.context() as patch:
        patch.setattr(Mlflow, "upload", die)
        with pytest.raises(Unavailable):
            await train(settings)
    assert (await train(settings)).version == "1"


async def test_a_second_trainer_waits_for_the_first(settings):
    waiting = asyncio.Event()

    async def second():
        async with sole_trainer(settings, waiting.set):
            pass

    async with sole_trainer(settings, pytest.fail):
        task = asyncio.create_task(second())
        await waiting.wait()
        assert not (await asyncio.wait([task], timeout=1))[0]
    await task


async def test_a_killed_trainer_s_lease_ends(settings):
    async with redis.connect(settings) as client:
        await client.hset(lock_key(settings), mapping={"holder": "killed", "ends": 1})
    async with sole_trainer(settings, pytest.fail) as confirm:
        await confirm()


async def test_a_trainer_that_lost_its_lock_may_not_publish(settings):
    async with sole_trainer(settings, pytest.fail) as confirm, redis.connect(settings) as client:
        assert await client.ttl(lock_key(settings)) == -1  # or `volatile-ttl` would evict it first
        await client.delete(lock_key(settings))
        with pytest.raises(Unavailable, match="lost its lock"):
            await confirm()


@pytest.mark.long
async def test_the_schedule_trains_what_is_due_and_records_moves_made_in_mlflow(settings, store, log):
    settings = with_learning(settings, l1_hours=1e-4, fusion_hours=0, poll_seconds=0.25, auto_promote=True)
    await store(*log(300))
    role = asyncio.create_task(schedule.serve(settings))
    try:
        async with Registry(settings) as registry, httpx.AsyncClient() as http, asyncio.timeout(180):

            async def recorded(count):
                while len(moves := (await registry.state()).moves) < count:
                    await asyncio.sleep(0.5)
                return moves[-1]

            assert (await recorded(1)).by == "automatic promotion"
            alias = {"name": settings.model_name, "alias": "champion"}
            await http.request(
                "DELETE",
                f"{settings.mlflow.url_with_credentials}/api/2.0/mlflow/registered-models/alias",
                json=alias,
            )
            move = await recorded(2)
            assert (move.by, move.previous, move.version) == ("MLflow", "1", "0")
            assert [version.tags["trained"] for version in await registry.versions()] == ["l1"]
    finally:
        role.cancel()
        await asyncio.wait([role])


@pytest.mark.parametrize(
    ("since", "said"),
    [("2025-02-01T01:00:00+02:00", "must be before --until"), ("01/02/2025", "2025-01-31")],
)
def test_a_range_of_dates_is_read_as_iso_8601(settings, since, said):
    words = ["--home", str(settings.home), "train", "--since", since, "--until", "2025-01-31T23:00:00"]
    result = CliRunner().invoke(app, words)
    assert said in f"{result.output}{result.exception}"
