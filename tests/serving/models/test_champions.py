"""The registry and the workers that follow it, on a real MLflow."""

import asyncio
import shutil
import socket
from contextlib import asynccontextmanager

import pytest

from talentloop.infra.mlflow.registry import OVERRIDE, Registry
from talentloop.schemas.errors import Conflict, InvalidInput, NotFound
from talentloop.schemas.manifest import L1_FILE, MANIFEST_FILE
from talentloop.serving.models.cache import MANIFEST_TAG
from talentloop.serving.models.champions import Champions
from talentloop.serving.models.version import Model, cold_start_graph, sha256
from talentloop.serving.text.own_encoder import SHIPPED
from tests.waiting import until


@pytest.fixture
def settings(settings):
    return settings.model_copy(
        update={"learning": settings.learning.model_copy(update={"poll_seconds": 0.1})}
    )


@pytest.fixture
async def registry(settings):
    async with Registry(settings) as registry:
        yield registry


@pytest.fixture
def register(registry, settings, tmp_path_factory):
    async def make(passed=True, spoil=None, tenant="default", **changes):
        own = registry.of(tenant)
        folder = tmp_path_factory.mktemp("run") / "model"
        folder.mkdir()
        (folder / L1_FILE).write_bytes(cold_start_graph())
        changes["files"] = {L1_FILE: sha256(folder / L1_FILE)}
        manifest = Model.cold_start(settings).manifest.model_copy(update=changes)
        (folder / MANIFEST_FILE).write_text(manifest.model_dump_json())
        tags = {MANIFEST_TAG: sha256(folder / MANIFEST_FILE)}
        if spoil:
            spoil(folder)
        run = await own.start_run("test")
        await registry.mlflow.upload(run.artifacts, folder.parent)
        return (await own.register(run, passed=passed, verdict="A verdict.", tags=tags)).version

    return make


@asynccontextmanager
async def following(settings):
    async with Champions(settings, ready) as champions:
        yield champions.deployment


async def ready(_):
    return True


async def move_alias(registry, version):
    await registry.mlflow.post(
        "registered-models/alias", name=registry.name, alias="champion", version=version
    )


async def test_workers_follow_the_challenger_promotions_and_rollbacks(settings, registry, register):
    async with following(settings) as champion:
        assert champion.model.version == "0"
        await register()
        await until(lambda: champion.challenger)
        await registry.promote("1", by="me")
        await until(lambda: champion.model.version == "1" and not champion.challenger)
        await registry.rollback(by="me")
        await until(lambda: champion.model.version == "0")
        assert champion.degraded == []


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ({"spoil": lambda folder: (folder / L1_FILE).write_bytes(b"junk")}, "corrupt: l1.onnx"),
        ({"spoil": lambda folder: (folder / L1_FILE).unlink()}, "corrupt: l1.onnx"),
        ({"spoil": lambda folder: (folder / MANIFEST_FILE).write_text("{}")}, "corrupt: manifest.json"),
        ({"features": {"commute": 0.0}}, "`commute`"),
        ({"format": 2}, "no manifest that this build can read"),
        ({"encoder": "abc"}, "trained with encoder abc"),
        ({"passed": False}, OVERRIDE),
    ],
)
async def test_a_bad_version_is_refused_and_the_last_good_one_serves_on(
    settings, registry, register, fault, why
):
    await registry.promote(await register(), by="me")
    await move_alias(registry, await register(**fault))
    async with following(settings) as champion:
        await until(lambda: champion.problem and champion.model.version == "1")
        assert why in champion.problem
        assert why in (await registry.status())["refused"]


async def test_an_override_reason_added_in_mlflow_lets_a_failed_version_serve(settings, registry, register):
    await move_alias(registry, await register(passed=False))
    async with following(settings) as champion:
        assert champion.model.version == "0"
        await registry.tag("1", OVERRIDE, "we know better")
        await until(lambda: champion.model.version == "1" and not champion.degraded)


async def test_the_last_good_version_survives_a_restart_while_mlflow_is_down(settings, registry, register):
    await registry.promote(await register(), by="me")
    async with following(settings) as champion:
        await until(lambda: champion.model.version == "1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = settings.mlflow.model_copy(update={"url": f"http://127.0.0.1:{closed.getsockname()[1]}"})
        async with following(settings.model_copy(update={"mlflow": down})) as champion:
            assert champion.model.version == "1"


async def test_a_damaged_copy_on_disk_is_fetched_again(settings, registry, register):
    await registry.promote(await register(), by="me")
    async with following(settings) as champion:
        await until(lambda: champion.model.version == "1")
        (champion.model.folder / L1_FILE).write_bytes(b"junk")
    async with following(settings) as champion:
        await until(lambda: champion.model.version == "1" and not champion.problem)


async def test_overriding_the_gate_takes_a_reason_which_is_recorded(registry, register):
    await register(passed=False)
    assert (await registry.state()).challenger is None
    for reason in (None, "  "):
        with pytest.raises(InvalidInput, match="--reason"):
            await registry.promote("1", by="me", reason=reason)
    await registry.promote("1", by="me", reason="urgent")
    (move,) = (await registry.state()).moves
    assert (move.previous, move.version, move.by, move.reason) == ("0", "1", "me", "urgent")


async def test_rollbacks_walk_back_through_the_champions_wherever_they_were_promoted(registry, register):
    await registry.promote(await register(), by="me")
    await move_alias(registry, await register())
    await registry.promote(await register(), by="me")
    assert [(await registry.rollback(by="me")).version for _ in range(3)] == ["2", "1", "0"]
    with pytest.raises(InvalidInput, match="nothing earlier"):
        await registry.rollback(by="me")


@pytest.mark.parametrize("version", ["9", "latest", "1' OR '1", "9" * 30, ""])
async def test_an_unknown_version_is_a_clear_error(registry, version):
    with pytest.raises(NotFound, match="models list"):
        await registry.promote(version, by="me")


async def test_each_promotion_of_a_failed_version_needs_its_own_reason(registry, register):
    await registry.promote(await register(passed=False), by="me", reason="urgent")
    await registry.promote(await register(), by="me")
    with pytest.raises(InvalidInput, match="--reason"):
        await registry.promote("1", by="me")
    assert (await registry.version("1")).objection
    assert (await registry.rollback(by="me")).version == "1"
    assert (await registry.status())["refused"] is None


async def test_a_rollback_that_is_sent_twice_goes_back_one_version(registry, register):
    for _ in range(2):
        await registry.promote(await register(), by="me")
    twice = (registry.rollback(by="me", champion="2") for _ in range(2))
    answers = await asyncio.gather(*twice, return_exceptions=True)
    assert sum(isinstance(answer, Conflict) for answer in answers) == 1
    assert (await registry.state()).champion == "1"


async def test_promotions_at_once_are_all_recorded_in_the_order_that_they_took_effect(registry, register):
    versions = [await register() for _ in range(3)]
    await asyncio.gather(*(registry.promote(version, by="me") for version in versions))
    state = await registry.state()
    assert sorted(move.version for move in state.moves) == versions
    assert [move.previous for move in state.moves] + [state.champion] == state.lineage


async def test_a_deleted_champion_leaves_the_last_good_version_serving(settings, registry, register):
    for _ in range(2):
        await registry.promote(await register(), by="me")
    async with following(settings) as champion:
        await until(lambda: champion.model.version == "2")
        await registry.mlflow.delete("model-versions/delete", name=registry.name, version="2")
        await until(lambda: champion.model.version == "1" and champion.problem)
        assert "deleted in MLflow" in (await registry.status())["refused"]
        assert (await registry.rollback(by="me")).version == "1"
        await until(lambda: not champion.problem)


async def test_a_deleted_experiment_does_not_stop_training(registry, register):
    await register()
    found = await registry.mlflow.get("experiments/get-by-name", experiment_name=registry.name)
    await registry.mlflow.post("experiments/delete", experiment_id=found["experiment"]["experiment_id"])
    assert await register() == "2"


async def test_a_small_share_of_searches_keeps_trying_the_champion_before(settings, registry, register):
    await registry.promote(await register(), by="me")
    async with following(settings) as champion:
        await until(lambda: champion.rival(9_999))
        rivals = [rival for seed in range(10_000) if (rival := champion.rival(seed))]
        assert {(rival.model.version, rival.mode) for rival in rivals} == {("0", "interleave")}
        assert len(rivals) == pytest.approx(500, abs=1)


async def test_a_tenant_starts_from_the_deployments_champion_until_it_has_its_own(
    settings, registry, register
):
    async def serves(tenant, version):
        async with asyncio.timeout(30):
            while (await champions.of(tenant)).model.version != version:
                await asyncio.sleep(0.05)

    acme = registry.of("acme")
    async with Champions(settings, ready) as champions:
        await serves("acme", "0")
        await registry.promote(await register(), by="me")
        await serves("acme", "default:1")
        assert await acme.versions() == []
        with pytest.raises(NotFound):
            await (await champions.of("acme")).version("1")
        await acme.promote(await register(tenant="acme"), by="them")
        await serves("acme", "1")
        await acme.promote(await register(tenant="acme"), by="them")
        await serves("acme", "2")
        await serves("other", "default:1")
        assert [move.by for move in (await registry.state()).moves] == ["me"]

        version = await acme.version("1")
        await acme.mlflow.log(version.run_id, {}, {}, "It lost for the recruiter kim")
        await acme.delete()
        assert "kim" not in str(await acme.mlflow.get("runs/get", run_id=version.run_id))
        await serves("acme", "default:1")
        with pytest.raises(NotFound):
            await acme.mlflow.download(version.source, L1_FILE)
        assert await register(tenant="acme") == "1"


async def test_the_old_encoders_champion_serves_until_the_new_index_does(
    settings, registry, register, tmp_path
):
    async def in_service():
        return live

    live = settings.text
    shutil.copytree(SHIPPED, tmp_path / "other")
    described = tmp_path / "other" / "encoder.json"
    described.write_text(described.read_text() + " ")
    changed = settings.model_copy(
        update={"text": live.model_copy(update={"encoder": str(tmp_path / "other")})}
    )
    await registry.promote(await register(), by="me")
    async with Champions(changed, ready, in_service) as champions:
        await until(lambda: champions.deployment.model.version == "1")
        old, live = champions.deployment.model.encoder.id, changed.text
        await until(lambda: champions.deployment.model.encoder.id != old and champions.deployment.problem)
        assert champions.deployment.model.version == "0"
        assert "trained with encoder" in champions.deployment.problem
