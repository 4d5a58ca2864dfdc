"""The queries topic: whose people a query sees, and where its answer goes."""

import asyncio
import json
from contextlib import suppress

import pytest
from aiokafka import AIOKafkaConsumer
from kafka.admin import NewTopic

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.connection import connection
from talentloop.serving import worker as role
from talentloop.serving.worker import serve


@pytest.fixture
async def worker(desk):
    task = asyncio.create_task(serve(desk.settings))
    yield
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task


async def test_a_query_names_its_tenant_its_groups_and_its_reply_topic(desk, worker):
    settings, topics = desk.settings, desk.settings.topics
    replies = f"{settings.namespace}.replies"
    with kafka.admin(settings) as admin:
        admin.create_topics([NewTopic(replies, 1, 1)])
    await desk.clients.tenants.create("acme")
    await desk.add({"id": "ours", "title": "Chef"})
    await desk.add({"id": "open"}, {"id": "board", "visible_to": ["executive"]}, tenant="acme")
    queries = {
        "default": {},
        "acme": {"tenant": "acme", "reply_topic": replies},
        "executive": {"tenant": "acme", "groups": ["Executive"]},
        "stranger": {"tenant": "nobody", "reply_topic": replies},
        "ours": {"reply_topic": topics.candidates},
        "elsewhere": {"reply_topic": "another.results"},
        "absent": {"reply_topic": f"{replies}2"},
    }
    await desk.clients.publisher.publish(
        (topics.queries, key, json.dumps(query).encode(), [("trace", key.encode())])
        for key, query in queries.items()
    )

    answers, letters = {}, set()
    reading = (topics.results, replies, topics.dead_letters)
    async with AIOKafkaConsumer(*reading, auto_offset_reset="earliest", **connection(settings)) as consumer:
        while len(answers) < len(queries) or len(letters) < 4:
            record = await asyncio.wait_for(consumer.getone(), 120)
            if record.topic == topics.dead_letters:
                letters.add(json.loads(record.value)["key"])
                continue
            assert list(record.headers) == [("trace", record.key)]
            answer = json.loads(record.value)
            found = (
                answer["error"]["code"]
                if "error" in answer
                else {one["candidate_id"] for one in answer["results"]}
            )
            answers[record.key.decode()] = record.topic, found
    assert answers == {
        "default": (topics.results, {"ours"}),
        "acme": (replies, {"open"}),
        "executive": (topics.results, {"open", "board"}),
        "stranger": (replies, "invalid"),
        **dict.fromkeys(["ours", "elsewhere", "absent"], (topics.results, "invalid")),
    }
    assert letters == {"stranger", "ours", "elsewhere", "absent"}


@pytest.mark.long
async def test_a_flood_of_queries_moves_aside_and_each_is_still_answered(desk, monkeypatch, worker):
    monkeypatch.setattr(role, "LIVE_QUERIES", 1)
    settings, topics = desk.settings, desk.settings.topics
    await desk.clients.tenants.create("loud")
    asked = {f"q{n}".encode() for n in range(8)}
    await desk.clients.publisher.publish(
        (topics.queries, key.decode(), b'{"tenant": "loud"}', [("trace", key)]) for key in asked
    )
    answered = set()
    async with AIOKafkaConsumer(
        topics.results, auto_offset_reset="earliest", **connection(settings)
    ) as reader:
        while not asked <= answered:
            record = await asyncio.wait_for(reader.getone(), 120)
            if record.key in asked:
                assert (list(record.headers), json.loads(record.value)["total"]) == (
                    [("trace", record.key)],
                    0,
                )
                answered.add(record.key)
    assert any(kafka.held(settings, [topics.query_overflow]).values())
