"""The registry and the workers that follow it, on a real MLflow."""

import asyncio
import socket

import pytest

from talentloop.infra.mlflow.registry import OVERRIDE, Registry
from talentloop.schemas.errors import InvalidInput, NotFound
from talentloop.schemas.manifest import L1_FILE, MANIFEST_FILE
from talentloop.serving.models.cache import MANIFEST_TAG
from talentloop.serving.models.champion import Champion
from talentloop.serving.models.version import Model, cold_start_graph, sha256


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
    async def make(passed=True, spoil=None, **changes):
        folder = tmp_path_factory.mktemp("run") / "model"
        folder.mkdir()
        (folder / L1_FILE).write_bytes(cold_start_graph())
        changes["files"] = {L1_FILE: sha256(folder / L1_FILE)}
        manifest = Model.cold_start(settings).manifest.model_copy(update=changes)
        (folder / MANIFEST_FILE).write_text(manifest.model_dump_json())
        tags = {MANIFEST_TAG: sha256(folder / MANIFEST_FILE)}
        if spoil:
            spoil(folder)
        run = await registry.mlflow.start_run(registry.name, "test")
        await registry.mlflow.upload(run.artifacts, folder.parent)
        return (await registry.register(run, passed=passed, verdict="A verdict.", tags=tags)).version

    return make


async def ready(_):
    return True


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.05)


async def move_alias(registry, version):
    await registry.mlflow.post(
        "registered-models/alias", name=registry.name, alias="champion", version=version
    )


async def test_workers_follow_the_challenger_promotions_and_rollbacks(settings, registry, register):
    async with Champion(settings, ready) as champion:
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
    async with Champion(settings, ready) as champion:
        await until(lambda: champion.problem and champion.model.version == "1")
        assert why in champion.problem
        assert why in (await registry.status())["refused"]


async def test_an_override_reason_added_in_mlflow_lets_a_failed_version_serve(settings, registry, register):
    await move_alias(registry, await register(passed=False))
    async with Champion(settings, ready) as champion:
        assert champion.model.version == "0"
        await registry.tag("1", OVERRIDE, "we know better")
        await until(lambda: champion.model.version == "1" and not champion.degraded)


async def test_the_last_good_version_survives_a_restart_while_mlflow_is_down(settings, registry, register):
    await registry.promote(await register(), by="me")
    async with Champion(settings, ready) as champion:
        await until(lambda: champion.model.version == "1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = settings.mlflow.model_copy(update={"url": f"http://127.0.0.1:{closed.getsockname()[1]}"})
        async with Champion(settings.model_copy(update={"mlflow": down}), ready) as champion:
            assert champion.model.version == "1"


async def test_a_damaged_copy_on_disk_is_fetched_again(settings, registry, register):
    await registry.promote(await register(), by="me")
    async with Champion(settings, ready) as champion:
        await until(lambda: champion.model.version == "1")
        (champion.model.folder / L1_FILE).write_bytes(b"junk")
    async with Champion(settings, ready) as champion:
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
