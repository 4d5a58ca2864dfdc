"""The running roles, through HTTP, the queries topic and the command line."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import httpx
import pytest
from kafka import KafkaProducer

from talentloop.infra import local
from talentloop.infra.client import Client
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.connection import client_config
from talentloop.schemas import limits
from talentloop.schemas.errors import InvalidInput, NotFound
from talentloop.serving.api.access import Authoriser, RateLimited
from tests.waiting import eventually


def upsert(person, **fields):
    at = datetime.now(UTC).isoformat()
    return {
        "type": "candidate.upserted",
        "id": f"e-{person}",
        "at": at,
        "candidate": {"id": person, **fields},
    }


def command(settings, *arguments):
    line = [sys.executable, "-m", "talentloop", "--home", settings.home, *arguments]
    return subprocess.run(line, capture_output=True, text=True)


def records(settings, topic):
    found = kafka.read(settings, kafka.unread(settings, "nobody", [topic]))
    return [(record.key and record.key.decode(), json.loads(record.value)) for record in found]


@pytest.fixture(scope="module")
def api(deployment):
    headers = {"Authorization": f"Bearer {local.api_key(deployment)}"}
    with httpx.Client(base_url=deployment.api.url, headers=headers, timeout=60) as client:
        yield client


def test_every_interface_gives_the_same_ranking(deployment, api):
    events = [upsert("same-1", title="Pastry Chef"), upsert("same-2", title="Welder")]
    assert api.post("/v1/events", json=events).status_code == 202
    filters = {"candidate_ids": ["same-1", "same-2"]}

    def over_http():
        results = api.post("/v1/search", json={"text": "pastry chef", "filters": filters}).json()["results"]
        return len(results) == 2 and [result["candidate_id"] for result in results]

    assert eventually(over_http) == ["same-1", "same-2"]
    with Client(deployment) as client:
        assert [
            one.candidate_id for one in client.search("pastry chef", filters=filters).results
        ] == over_http()
        with pytest.raises(NotFound):
            client.search(job_id="no such job")
        with pytest.raises(InvalidInput, match="20 deep"):
            client.search("(" * 100 + "a OR b" + ")" * 100)
    printed = command(deployment, "search", "pastry chef", "--filters", json.dumps(filters), "--json")
    assert [result["candidate_id"] for result in json.loads(printed.stdout)["results"]] == over_http()
    failed = command(deployment, "search", "--job", "nope", "--json")
    assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (1, "", 1)


def test_one_bad_event_is_named_and_none_is_sent(deployment, api):
    answer = api.post("/v1/events", json=[upsert("unsent"), upsert("bad", years_experience=-1)])
    assert answer.status_code == 422
    (fault,) = answer.json()["error"]["details"]
    assert (fault["index"], fault["field"]) == (1, "candidate.years_experience")
    assert "unsent" not in dict(records(deployment, deployment.topics.candidates))


def test_past_a_limit_a_request_is_refused(api):
    long_job = {"description": "é" * limits.TEXT_CHARACTERS}
    for route, body, status in [
        ("/v1/events", json.dumps([upsert("x")] * (limits.BATCH_EVENTS + 1)), 422),
        ("/v1/events", json.dumps([upsert("x", experience=[long_job] * 3)]), 422),
        ("/v1/events", "[" * 100_000, 422),
        ("/v1/search", json.dumps({"size": 101}), 422),
        ("/v1/search", json.dumps({"txet": "chef"}), 422),
        ("/v1/search", " " * (limits.SEARCH_BYTES + 1), 413),
    ]:
        answer = api.post(route, content=body)
        assert (answer.status_code, set(answer.json())) == (status, {"error"}), body[:50]


def test_a_key_does_only_what_its_role_allows_until_it_is_revoked(deployment, api):
    made = {
        role: json.loads(command(deployment, "keys", "create", "test", "--role", role, "--json").stdout)
        for role in ("ingest", "search")
    }
    click = {**upsert("k"), "type": "feedback", "action": "click", "candidate_id": "k", "job_id": "j"}
    requests = [
        ("/v1/events", [upsert("k")]),
        ("/v1/events", [click]),
        ("/v1/search", {}),
        ("/v1/models/0/search", {}),
    ]

    def statuses(key):
        headers = {"Authorization": f"Bearer {key}"}
        return [api.post(route, json=body, headers=headers).status_code for route, body in requests]

    assert statuses(made["ingest"]["key"]) == [202, 202, 403, 403]
    assert statuses(made["search"]["key"]) == [403, 202, 200, 403]
    assert statuses("guess") == [401] * 4
    assert httpx.post(f"{deployment.api.url}/v1/search", json={}).status_code == 401
    stored = httpx.get(
        f"{deployment.opensearch.url_with_credentials}/{deployment.namespace}-keys/_search?size=1000"
    ).text
    assert made["search"]["id"] in stored
    assert made["search"]["key"][-20:] not in stored

    assert command(deployment, "keys", "revoke", made["search"]["id"]).returncode == 0
    eventually(lambda: statuses(made["search"]["key"]) == [401] * 4)


def test_each_key_has_its_own_rate():
    authoriser = Authoriser(None, None, None, per_second=0.001)
    authoriser._spend("a")
    authoriser._spend("b")
    with pytest.raises(RateLimited):
        authoriser._spend("a")


def test_every_query_on_the_topic_is_answered_or_dead_lettered(deployment):
    queries = [
        (None, b"not json"),
        (b"q-key", b"not json"),
        (None, b'{"search_id": "q-field", "txet": "chef"}'),
        (b"q-late", b'{"search_id": "q-late", "expires_at": "2020-01-01T00:00:00Z"}'),
        (b"q-fine", b'{"search_id": "q-fine"}'),
    ]
    producer = KafkaProducer(**client_config(deployment))
    for key, value in queries:
        producer.send(deployment.topics.queries, value, key)
    producer.close()

    def answers():
        found = {
            key: value
            for key, value in records(deployment, deployment.topics.results)
            if key.startswith("q-")
        }
        return len(found) == 4 and found

    codes = {key: answer.get("error", {}).get("code") for key, answer in eventually(answers).items()}
    assert codes == {"q-key": "invalid", "q-field": "invalid", "q-late": "expired", "q-fine": None}
    letters = eventually(lambda: records(deployment, deployment.topics.dead_letters))
    assert any(letter["key"] is None and "JSON" in letter["reason"] for _, letter in letters)


def test_metrics_and_logs_follow_a_search_without_its_text(deployment, api):
    api.post("/v1/search", json={"text": "zebra tamer", "search_id": "traced"}).raise_for_status()
    metrics = httpx.get(f"{deployment.api.url}/metrics").text
    assert 'talentloop_stage_seconds_count{stage="l1"}' in metrics
    assert "talentloop_model_version" in metrics
    log = (deployment.home / "logs/api.log").read_text
    assert eventually(lambda: '"search_id":"traced"' in log())
    assert "zebra" not in log()
    assert local.api_key(deployment) not in log()
