import asyncio

import pytest

from talentloop.infra.client import Client
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka import allowance
from talentloop.infra.kafka.dead_letters import DeadLetters
from talentloop.infra.kafka.tenant_lag import tenant_lag
from talentloop.infra.privacy import erasures, rights
from talentloop.infra.privacy.tenants import delete_tenant, erase_again
from talentloop.infra.stores.ids import EVERY_TENANT
from talentloop.schemas.errors import NotFound
from talentloop.schemas.events import encode

LONG = "😀" * 128


def life(world, tenant):
    """Under the same ids for every tenant, with the tenant's name in every text."""
    ours = {"tenant": tenant}
    return [
        *(world.upsert(person, title=f"{tenant} chef", **ours) for person in ("1", "2", LONG)),
        world.event("candidate.merged", candidate_id="2", into="1", **ours),
        world.event("job.upserted", job={"id": "j", "title": f"{tenant} chef"}, **ours),
        world.page("s", ["1", "2"], job_id="j", wanted=tenant, **ours),
        world.did(
            "hire" if tenant == "acme" else "reject", "2", search_id="s", id="f", reason=tenant, **ours
        ),
        world.did("apply", LONG, "j", id="g", **ours),
    ]


async def everything(world):
    names = [*(store.name for store in world.stores.each), "search-*"]
    return "".join([*[await world.in_index(name) for name in names], await world.in_redis()])


async def test_tenants_with_the_same_ids_share_a_batch_and_nothing_else(world):
    items = [item for tenant in ("default", "acme", "bolt") for item in life(world, tenant)]
    for topic, handle in world.agents.by_topic().items():
        if batch := [(item, None) for item in items if world.topic(item) == topic]:
            await handle(batch)
    await world.handle(world.event("candidate.erased", candidate_id="2", tenant="bolt"))
    for tenant, verdicts in {"default": ([], ["1"]), "acme": (["1"], [])}.items():
        stores = world.of(tenant)
        export = await rights.export(stores, world.settings.for_tenant(tenant), "1")
        assert [export.profile.title, *(one.title for one in export.other_profiles)] == [f"{tenant} chef"] * 2
        assert [(one["candidate_id"], one["reason"]) for one in export.feedback] == [("2", tenant)]
        assert {one.wanted for one in export.searches} == {tenant}
        assert {one.id async for one in stores.profiles.scan()} == {"1", "2", LONG}
        await stores.jobs.refresh()
        assert [job.title for job, _ in await stores.jobs.find("", 10)] == [f"{tenant} chef"]
        assert (await stores.profiles.count(), await stores.feedback.count()) == (2, 2)
        assert await stores.applicants("j") == [LONG]
        assert await world.verdicts("j", tenant) == verdicts
        assert (await world.history(f"{tenant} chef", ["1"], tenant)).hired == verdicts[0]
    assert await world.verdicts("j", "bolt") == ([], [])
    assert await world.history("chef", ["1"], "empty") is None
    assert await world.of("default").profiles.get([" acme/1"]) == {}
    assert len(await world.searchable()) == 5


async def test_a_key_outside_a_group_finds_no_trace_in_the_stores_or_the_dead_letters(world):
    await world.handle(world.upsert("old", visible_to=["Board"]), world.upsert("new"), world.upsert("open"))
    await world.handle(world.event("candidate.merged", candidate_id="old", into="new"))
    await world.handle(*(world.did("apply", person, "j") for person in ("old", "new", "open")))
    await world.bury(
        b'{"candidate": {"id": "new"}}', b'{"candidate": {"id": "x", "visible_to": ["board"]}}', b"?"
    )
    everyone = ["old", "new", "open"]
    for groups, seen, letters in ((["sales"], {"open"}, 1), (["board"], {*everyone}, 3)):
        stores = world.of("default", groups)
        assert (await stores.profiles.get(everyone)).keys() == seen
        assert await stores.profiles.visible(everyone) == seen - {"old"}
        assert {one.id async for one in stores.profiles.scan()} == seen
        assert {one.candidate_id for one in await stores.feedback.find(jobs=["j"])} == seen
        assert {one.candidate_id async for one in stores.feedback.scan()} == seen
        assert (await DeadLetters(stores, world.settings).newest(9))[1] == letters
        assert (await rights.export(stores, world.settings, "new")).profile.visible_to == ["Board"]


async def test_a_deleted_tenant_stays_gone_through_a_replay_and_under_a_namesake(world):
    acme, topics = world.settings.for_tenant("acme"), world.settings.topics
    await world.tenants.create("acme")
    async with world.running():
        await world.send(*life(world, "acme"), world.upsert("1"), world.upsert("1", tenant="nobody"))
        await world.publisher.publish([(topics.jobs, "1", encode(world.upsert("1", tenant="acme")))])
        await world.caught_up()
    (letter,), _ = await DeadLetters(world.stores, world.settings).newest(9)
    assert "no tenant `nobody`" in letter.reason
    (theirs,), _ = await DeadLetters(world.of("acme"), acme).newest(9)
    with pytest.raises(NotFound):
        await DeadLetters(world.stores, world.settings).dismiss([theirs.id])

    await delete_tenant(world.client, acme)
    await world.tenants.create("acme")
    await world.rewind()
    async with world.running():
        await world.send(world.upsert(LONG, tenant="acme", title="Namesake"))
        await world.caught_up()
    assert "acme chef" not in await everything(world)
    assert [one.candidate.title async for one in world.of("acme").profiles.scan()] == ["Namesake"]
    assert (await world.of("acme").feedback.count(), await world.of("acme").decisions.count()) == (0, 0)
    assert len(await world.searchable()) == 2
    assert await world.verdicts("j", "acme") == ([], [])
    assert (await DeadLetters(world.of("acme"), acme).newest(9))[1] == 0
    assert await DeadLetters(world.stores, world.settings).showable() == {letter.id}
    assert not any((await asyncio.to_thread(kafka.lag, world.settings)).values())


async def test_a_flood_moves_aside_loses_nothing_and_keeps_each_persons_order(world, monkeypatch):
    monkeypatch.setattr(allowance, "LIVE_BURST", 2)
    monkeypatch.setattr(allowance, "LIVE_PER_SECOND", 0)
    settings, acme = world.settings, world.settings.for_tenant("acme")
    await world.tenants.create("acme")
    await asyncio.to_thread(kafka.ensure_topics, settings)
    ahead = 86_400 + 600  # by a sender's clock that runs ten minutes fast
    flood = [world.upsert("1", ahead + n, tenant="acme", title=f"Chef {n}") for n in range(10)]
    patch = {"id": "1", "title": "Last", "consent_until": "2099-01-01"}
    with Client(settings) as client:
        client.send_all([*flood, world.upsert("quiet")])
        client.send_all([world.event("candidate.patched", ahead + 10, tenant="acme", candidate=patch)])
        assert (tenant_lag(acme), tenant_lag(settings.for_tenant("bolt"))) == (11, 0)
        async with world.running():
            await asyncio.to_thread(client.wait)
            assert tenant_lag(acme) == 0
    moved = kafka.read(settings, kafka.held(settings, [settings.topics.overflow]))
    assert [record.value for record in moved] == [encode(one) for one in flood[2:]]
    assert (await world.of("acme").profiles.get(["1"]))["1"].candidate.title == "Last"


async def test_a_tenant_that_a_restore_brought_back_is_deleted_again(world, monkeypatch):
    monkeypatch.setattr(erasures, "_is_local", lambda settings: True)
    await world.tenants.create("acme")
    await world.handle(*life(world, "acme"), world.event("candidate.erased", candidate_id="9", tenant="acme"))
    erasures.record_deleted_tenant(world.settings.for_tenant("acme"))
    await erase_again(world.settings)
    assert "acme" not in (await everything(world)).replace("hires:acme", "").replace("finalists:acme", "")
    assert await world.stores.within(EVERY_TENANT).profiles.count() == 0
    assert erasures.recorded(world.settings.home) == []
