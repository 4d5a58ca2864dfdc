import secrets
from pathlib import Path

import pytest

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.privacy import scrub

pytestmark = pytest.mark.long


async def files_with(world, text):
    """Among those of the namespace's indexes. Random text passes through compression unchanged."""
    (node,) = (await world.client.nodes.stats(metric="fs"))["nodes"].values()
    held = await world.client.indices.get_settings(index=f"{world.settings.namespace}-*")
    root = Path(node["fs"]["data"][0]["path"]) / "indices"
    files = [
        file for index in held.values() for file in (root / index["settings"]["index"]["uuid"]).rglob("*")
    ]
    return [file for file in files if file.is_file() and text.encode() in contents(file)]


def contents(file):
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return b""


async def erased_among_many(world):
    """So few of the documents are deleted that no merge would come by itself."""
    word = secrets.token_hex(6)
    people = [world.upsert("a", title=word, summary=word), *(world.upsert(f"c{n}") for n in range(200))]
    await world.agents.candidates([(event, None) for event in people])
    await world.handle(world.did("reject", "a", "j", reason=word))
    await opensearch.refresh(world.client, f"{world.settings.namespace}-*")
    await world.client.indices.flush(index=f"{world.settings.namespace}-*")
    await world.handle(world.event("candidate.erased", candidate_id="a"))
    assert await files_with(world, word)
    return word


async def test_erased_bytes_leave_the_disks_with_no_step_by_the_user(world, monkeypatch):
    monkeypatch.setattr(scrub, "SOONEST_SECONDS", 15)
    monkeypatch.setattr(scrub, "REST_FACTOR", 0)
    word = await erased_among_many(world)
    rewrites = (await world.redis.info("persistence"))["aof_rewrites"]

    async def gone():
        rewritten = (await world.redis.info("persistence"))["aof_rewrites"] > rewrites
        return rewritten and not await files_with(world, word)

    async with world.running():
        await world.until(gone, 180)
    assert len(await world.searchable()) == 200


async def test_a_purge_returns_once_they_have_left(world):
    word = await erased_among_many(world)
    await scrub.purge(world.settings)
    assert await files_with(world, word) == []
