"""Events and dead letters over HTTP, with the agents running."""

import asyncio
from datetime import UTC, datetime, timedelta

import httpx

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka import allowance
from talentloop.infra.stores.api_keys import Keys
from talentloop.serving.api.app import create_app


async def test_the_key_decides_the_tenant_and_the_server_dates_feedback(world, monkeypatch):
    await world.tenants.create("acme")
    secret = await Keys(world.client, world.settings.for_tenant("acme")).create("ats", "ingest")
    label = f"ats ({secret.split('_')[1]})"
    app, now = create_app(world.settings), datetime.now(UTC)
    feedback = {"type": "feedback", "action": "reject", "candidate_id": "c", "job_id": "j"}
    async with app.router.lifespan_context(app) as state:

        async def with_state(scope, receive, send):
            await app(scope | {"state": dict(state)}, receive, send)

        transport, headers = httpx.ASGITransport(with_state), {"Authorization": f"Bearer {secret}"}
        async with httpx.AsyncClient(transport=transport, base_url="http://api", headers=headers) as http:
            assert (await http.post("/v1/events", json=[feedback | {"tenant": "default"}])).status_code == 403

            old = await http.post("/v1/events", json=[feedback | {"at": (now - timedelta(800)).isoformat()}])
            assert old.status_code == 422
            assert "retention.decisions_days" in old.json()["error"]["message"]

            forged = feedback | {"tenant": None, "actor": "someone else", "key": "another"}
            (dated,) = (await http.post("/v1/events", json=[forged])).json()["dated"]
            (record,) = await world.of("acme").on_job("j")
            assert (record.id, record.key, dated["readable"]) == (dated["id"], label, True)
            assert now < record.at < datetime.now(UTC)

            await world.handle(world.upsert("hidden", tenant="acme", visible_to=["board"]))
            outsider = await Keys(world.client, world.settings.for_tenant("acme")).create("desk", "search")
            hire = [feedback | {"candidate_id": "hidden", "action": "hire"}]
            answer = await http.post("/v1/events", json=hire, headers={"Authorization": f"Bearer {outsider}"})
            assert (answer.json()["accepted"], answer.json()["dated"][0]["readable"]) == (1, True)

            monkeypatch.setattr(allowance, "LIVE_BURST", 2)
            monkeypatch.setattr(allowance, "LIVE_PER_SECOND", 0)
            upsert = {"type": "candidate.upserted", "id": "e", "at": now.isoformat()}
            flood = [upsert | {"candidate": {"id": f"c{n}"}} for n in range(5)]
            flood.append(upsert | {"type": "candidate.erased", "candidate_id": "c4"})
            assert (await http.post("/v1/events", json=flood)).json() == {"accepted": 6}
    lag, topics = await asyncio.to_thread(kafka.lag, world.settings), world.settings.topics
    assert (lag[topics.candidates], lag[topics.imports]) == (3, 3)
    async with world.running():
        await world.caught_up()
    assert await world.searchable() == {f" acme/c{n}" for n in range(4)} | {" acme/hidden"}
    assert await world.of("acme").on_job("j") == [record]
