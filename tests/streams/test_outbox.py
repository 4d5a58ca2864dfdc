from datetime import UTC, datetime, timedelta

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.stores.api_keys import Key
from talentloop.schemas.events import EVENT
from talentloop.serving.desk.deciding import StageChange, decide
from talentloop.streams import outbox


async def test_a_decision_reaches_kafka_if_the_api_dies_after_storing_it_and_only_then(world, monkeypatch):
    settings, stores = world.settings, world.of("acme")
    kafka.ensure_topics(settings)
    key = Key(id="k", name="kim", role="search", created=datetime.now(UTC))
    await world.handle(world.event("job.upserted", job={"id": "j", "title": "Chef"}, tenant="acme"))
    for person in ("kept", "erased"):
        await world.handle(world.upsert(person, tenant="acme"))
        await decide(stores, person, StageChange(stage="hire", job_id="j"), key)
    await world.handle(world.event("candidate.erased", candidate_id="erased", tenant="acme"))
    await stores.outbox.add([world.did("reject", "kept", "j", tenant="acme")])  # and died before storing it

    monkeypatch.setattr(outbox, "GRACE", timedelta(seconds=-1))
    for _ in range(2):
        await outbox.send_left(world.stores, world.publisher)
    records = kafka.read(settings, kafka.held(settings, [settings.topics.feedback]))
    sent = [EVENT.validate_json(record.value) for record in records]
    assert [(one.tenant, one.candidate_id, one.action) for one in sent] == [("acme", "kept", "hire")]
    assert "erased" not in await world.in_index("outbox")
