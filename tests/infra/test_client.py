import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from kafka import KafkaProducer
from kafka.admin import ConfigResource, ConfigResourceType

from talentloop.infra.client import Client, NotDelivered
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.connection import client_config
from talentloop.infra.kafka.publisher import Publisher
from talentloop.schemas.errors import InvalidInput, NotFound, Unavailable


def upsert(person, **fields):
    return {"type": "candidate.upserted", "candidate": {"id": person, **fields}}


def records(settings, topic):
    return list(kafka.read(settings, kafka.held(settings, [topic])))


@pytest.fixture
def client(settings):
    kafka.ensure_topics(settings)
    with Client(settings.kafka.servers, namespace=settings.namespace) as client:
        yield client


def test_events_reach_their_topics_under_their_keys_and_a_patch_stays_a_patch(client, settings):
    client.send({"type": "candidate.patched", "candidate": {"id": "a", "title": None}})
    client.send({"type": "job.closed", "job_id": "j"})
    assert client.send_all([upsert("b")], bulk=True) == 1
    topics = settings.topics
    (patch,), (imported,), (closed,) = (
        records(settings, t) for t in (topics.candidates, topics.imports, topics.jobs)
    )
    assert (patch.key, imported.key, closed.key) == (b"a", b"b", b"j")
    assert json.loads(patch.value)["candidate"] == {"id": "a", "title": None}
    assert sum(kafka.lag(settings).values()) == 3


def test_a_bad_event_is_refused_with_its_field_or_its_size(client):
    with pytest.raises(InvalidInput, match="years_experience"):
        client.send(upsert("a", years_experience=-1))
    with pytest.raises(InvalidInput, match="shorten it"):
        client.send(upsert("a", experience=[{"description": "x" * 100_000}] * 10))


def test_what_the_broker_refuses_is_handed_back(client, settings):
    with kafka.admin(settings) as admin:
        admin.alter_configs(
            [ConfigResource(ConfigResourceType.TOPIC, settings.topics.jobs, {"max.message.bytes": "9"})]
        )
    time.sleep(0.5)
    client.send(upsert("a"))
    client.send({"type": "job.closed", "id": "lost", "job_id": "j"})
    with pytest.raises(NotDelivered) as raised:
        client.flush()
    assert [event.id for event in raised.value.events] == ["lost"]


def test_waiting_without_agents_says_that_kafka_has_the_events(client):
    client.send(upsert("a"))
    with pytest.raises(Unavailable, match="Kafka has the events"):
        client.wait(patience=0.3)


def test_a_search_takes_its_own_answer_and_raises_its_error(client, settings):
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(client.search, job_id="j")
        while not (asked := records(settings, settings.topics.queries)):
            assert not asking.done(), asking.result()
        worker = KafkaProducer(**client_config(settings))
        own, echoed = asked[0].key, asked[0].headers
        for key, headers, code in (
            (b"other", echoed, "invalid"),
            (own, [], "invalid"),
            (own, echoed, "not_found"),
        ):
            failure = {"search_id": key.decode(), "error": {"code": code, "message": "No such job."}}
            worker.send(settings.topics.results, json.dumps(failure).encode(), key, headers).get(30)
        worker.close()
        with pytest.raises(NotFound, match="No such job"):
            asking.result()


async def test_a_broker_that_never_answers_is_given_up_on(settings, monkeypatch):
    monkeypatch.setattr("talentloop.infra.kafka.publisher.DEADLINE_SECONDS", 1)
    monkeypatch.setattr("talentloop.infra.kafka.connection.TIMEOUT_MS", 1000)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(Unavailable, match=address):
            Client(address)
        away = settings.model_copy(update={"kafka": settings.kafka.model_copy(update={"servers": address})})
        async with Publisher(away) as publisher:
            with pytest.raises(Unavailable, match=address):
                await publisher.publish([("topic", "key", b"value")])


def test_the_client_imports_nothing_from_the_platform_extra():
    code = "import sys, talentloop.infra.client; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"aiokafka", "faust", "numpy", "opensearchpy", "orjson", "redis"}.isdisjoint(loaded)


def test_a_client_acts_for_its_tenant_unless_an_event_names_another(client, settings):
    with Client(settings, tenant="acme") as acme, Client(settings.for_tenant("beta")) as beta:
        acme.send_all([upsert("a"), upsert("b") | {"tenant": "other"}])
        beta.send(upsert("c"))
    client.send_all([upsert("d")])
    sent = {
        record.key: json.loads(record.value).get("tenant")
        for record in records(settings, settings.topics.candidates)
    }
    assert sent == {b"a": "acme", b"b": "other", b"c": "beta", b"d": None}
    with pytest.raises(InvalidInput, match="Bad tenant"):
        Client(settings, tenant="Not a name")
