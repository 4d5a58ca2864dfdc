"""Confluent's own serializers write the records. The registry is a stand-in for its REST API."""

import json
import uuid
from datetime import UTC, datetime
from itertools import count
from urllib.parse import urlsplit

import pytest
from confluent_kafka.schema_registry import (
    Schema,
    SchemaReference,
    SchemaRegistryClient,
    header_schema_id_serializer,
)
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from kafka import KafkaProducer

from talentloop.infra import local
from talentloop.infra.client import Client
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.connection import client_config
from talentloop.infra.kafka.decoding import as_json
from talentloop.infra.settings import load_settings
from talentloop.schemas import avro
from talentloop.schemas.errors import InvalidInput, Unavailable
from talentloop.schemas.events import EVENT
from talentloop.schemas.search import Search

IDS = count(1)
ENVELOPE = {"id": "e1", "at": datetime(2024, 5, 6, 7, 8, 9, 10, UTC)}
PERSON = {
    "id": "c1",
    "name": "Zoë Lin",
    "title": "Cooper",
    "skills": ["Oak"],
    "years_experience": 4.5,
    "experience": [{"title": "Cooper", "start": "2019-03"}],
    "certificates": [{"name": "CPA"}],
    "location": {"city": "Porto", "remote": False},
    "attributes": {"score": 7, "share": 0.5, "referred": True, "tags": ["a", 1], "gone": None},
}


class Registry:
    def __init__(self, serve):
        self.held, self.away = {}, False
        self.url = serve(self.answer)

    def answer(self, request):
        path = urlsplit(request.path).path
        if self.away:
            return 503, {}
        if request.command == "POST":
            return 200, self.register(path.split("/")[2], json.loads(request.body))
        return (200, self.held[path]) if path in self.held else (404, {"error_code": 40403, "message": "No"})

    def register(self, subject, schema):
        entry = schema | {"id": next(IDS), "guid": str(uuid.uuid4()), "subject": subject, "version": 1}
        paths = (
            f"/schemas/ids/{entry['id']}",
            f"/schemas/guids/{entry['guid']}",
            f"/subjects/{subject}/versions/1",
        )
        self.held |= dict.fromkeys(paths, entry)
        return entry

    def avro(self, schema, datum, references=(), headers=None):
        options = {"subject.name.strategy.type": "TOPIC"}
        options |= {} if headers is None else {"schema.id.serializer": header_schema_id_serializer}
        written = Schema(json.dumps(schema), "AVRO", list(references))
        serialize = AvroSerializer(SchemaRegistryClient({"url": self.url}), written, conf=options)
        return serialize(datum, SerializationContext("topic", MessageField.VALUE, headers))

    def framed(self, kind, payload):
        return (
            b"\0" + self.register("other", {"schema": "{}", "schemaType": kind})["id"].to_bytes(4) + payload
        )


@pytest.fixture
def registry(http_server):
    return Registry(http_server)


@pytest.fixture
def read(registry, tmp_path):
    return lambda *record: as_json(
        load_settings({"home": tmp_path, "kafka.registry_url": registry.url}), *record
    )


@pytest.mark.parametrize(
    "event",
    [
        {"type": "candidate.upserted", "candidate": PERSON},
        {"type": "candidate.patched", "candidate": {"id": "c1", "attributes": {"score": None}}},
        {"type": "candidate.merged", "candidate_id": "a", "into": "b", "tenant": "acme"},
        {"type": "job.upserted", "job": {"id": "j", "title": "Cooper", "filters": {"candidate_ids": []}}},
        {"type": "feedback", "action": "hire", "candidate_id": "a", "job_id": "j", "undo": True},
    ],
)
async def test_an_event_in_our_avro_schema_is_the_event_that_json_would_give(registry, read, event):
    found = EVENT.validate_json(await read(registry.avro(avro.events(), ENVELOPE | event)))
    assert found.model_dump(exclude_unset=True) == EVENT.validate_python(ENVELOPE | event).model_dump(
        exclude_unset=True
    )


async def test_a_search_is_read_with_its_schema_named_in_a_header(registry, read):
    asked, headers = {"text": "cooper", "filters": {"min_years": 2.0, "attributes": {"tags": ["a"]}}}, []
    value = registry.avro(avro.search(), asked, headers=headers)
    assert Search.model_validate_json(await read(value, headers)) == Search(**asked)


async def test_a_patch_changes_nothing_by_a_default_and_clears_what_it_names(registry, read):
    patch = ENVELOPE | {"type": "candidate.patched", "candidate": {"id": "c1", "title": "Chef", "skills": []}}
    found = json.loads(await read(registry.avro(avro.events(), patch | {"clear": ["phones"]})))
    assert found["candidate"] == {"id": "c1", "title": "Chef", "phones": None}
    with pytest.raises(InvalidInput, match="`phone` is no field"):
        await read(registry.avro(avro.events(), patch | {"clear": ["phone"]}))


async def test_a_producers_own_schema_may_refer_to_others(registry, read):
    person = {"type": "record", "name": "ats.Person", "fields": [{"name": "id", "type": "string"}]}
    registry.register("person", {"schema": json.dumps(person)})
    event = {"type": "record", "name": "ats.Event", "fields": [{"name": "candidate", "type": "ats.Person"}]}
    value = registry.avro(event, {"candidate": {"id": "c1"}}, [SchemaReference("ats.Person", "person", 1)])
    assert json.loads(await read(value)) == {"candidate": {"id": "c1"}}


async def test_json_schema_keeps_its_nulls_and_needs_no_registry(registry, read, tmp_path):
    unset, value = load_settings({"home": tmp_path}), registry.framed("JSON", b'{"title": null}')
    assert await read(value) == await as_json(unset, value) == b'{"title": null}'
    with pytest.raises(InvalidInput, match=r"Set `kafka\.registry_url`"):
        await as_json(unset, registry.avro(avro.search(), {}))


async def test_a_record_that_cannot_be_read_says_why(registry, read):
    for value, reason in {
        b"\0\x7f\0\0\0abc": "has no schema 2130706432",
        registry.framed("PROTOBUF", b"\0abc"): "is PROTOBUF",
        registry.framed("AVRO", b"abc"): "is not valid Avro",
        registry.avro(avro.search(), {"text": "cooper"})[:9]: "does not follow its Avro schema",
    }.items():
        with pytest.raises(InvalidInput, match=reason):
            await read(value)


async def test_a_registry_that_is_away_blames_no_record_and_is_needed_once_for_a_schema(registry, read):
    known, new = (registry.avro(avro.search(), {"text": text}) for text in ("known", "new"))
    await read(known)
    registry.away = True
    assert json.loads(await read(known)) == {"text": "known"}
    with pytest.raises(Unavailable, match="status 503"):
        await read(new)


def test_the_roles_wait_for_the_registry_and_then_read_events_and_queries(registry, settings):
    running = local.up(
        load_settings({"home": settings.home, "kafka.registry_url": registry.url}),
        roles=["streams", "search"],
    )
    topics, producer = running.topics, KafkaProducer(**client_config(running))
    event = registry.avro(avro.events(), ENVELOPE | {"type": "candidate.upserted", "candidate": PERSON})
    query = registry.avro(avro.search(), {"search_id": "asked", "text": "cooper"})
    registry.away = True
    producer.send(topics.candidates, event, b"c1").get(30)
    producer.send(topics.queries, query).get(30)
    producer.close()
    while not all(
        "schema registry" in (settings.home / f"logs/{role}.log").read_text()
        for role in ("streams", "search")
    ):
        assert not any(kafka.held(running, [topics.dead_letters]).values())
    registry.away = False
    while not (answers := list(kafka.read(running, kafka.held(running, [topics.results])))):
        pass
    assert json.loads(answers[0].value)["query"]["text"] == "cooper"
    with Client(running) as client:
        while not (found := client.search("cooper").results):
            assert not any(kafka.held(running, [topics.dead_letters]).values())
    assert found[0].candidate_id == "c1"
