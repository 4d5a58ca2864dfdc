import json
import re
import socket
from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace
from unittest.mock import AsyncMock
from urllib.parse import quote

import pytest
from prometheus_client import CollectorRegistry, Histogram

from talentloop.infra.clients import Clients
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.settings import load_settings
from talentloop.schemas.scope import Scope
from talentloop.serving.api import health
from talentloop.serving.api.summaries import spreads
from tests.waiting import eventually

FOR_SEARCH = {
    *("/v1/search", "/v1/understand", "/v1/jobs", "/v1/candidates", "/v1/duplicates"),
    *(
        f"/v1/jobs/x/{part}"
        for part in ("summary", "close", "feedback", "stages", "pipeline", "pipeline.csv")
    ),
    *(f"/v1/candidates/x/{part}" for part in ("profile", "history", "jobs", "stage")),
    *(f"/v1/candidates/x/{part}" for part in ("duplicates", "distinct", "merge")),
    *("/v1/saved-searches", "/v1/saved-searches/x", "/v1/saved-searches/x/matches"),
}
FOR_ANYONE = {"/v1/me", "/v1/events", "/v1/ubi/events", "/v1/files"}


def test_every_route_under_v1_needs_a_key_with_its_role(site):
    routes = [
        (method, re.sub(r"\{.*?\}", "x", path))
        for path, methods in site.get("/openapi.json", role=None)["paths"].items()
        for method in methods
        if path.startswith("/v1")
    ]
    assert len(routes) > 10
    for method, path in routes:
        assert site.call(method, path, role=None).status_code == 401, path
        for role, allowed in (("search", FOR_SEARCH | FOR_ANYONE), ("ingest", FOR_ANYONE)):
            assert (site.call(method, path, role=role).status_code != 403) == (path in allowed), (role, path)


def test_a_person_is_exported_whole_and_erased_with_a_receipt(site):
    person = "ats/7 é?"
    site.add({"id": person, "title": "Falconer", "attributes": {"salary": 1}})
    path = f"/v1/candidates/{quote(person, safe='')}"
    profile = site.get(f"{path}/profile", "search")
    assert (profile["title"], profile["attributes"]) == ("Falconer", None)
    assert site.get(f"{path}/export")["profile"]["attributes"] == {"salary": 1}

    receipt = site.post(f"{path}/erase")
    assert (receipt["candidate_id"], receipt["had_profile"]) == (person, True)
    assert receipt["kafka_copies_expire_by"] > receipt["at"]
    eventually(lambda: site.call("GET", f"{path}/profile").status_code == 404)
    assert site.get(f"{path}/export")["profile"] is None


def test_a_version_shows_its_gate_metrics_curves_and_pages(site, trained):
    assert trained in site.get("/v1/models")["metrics"]
    report = site.get(f"/v1/models/{trained}")
    assert "quality" in [check["name"] for check in report["gate"]]
    assert 0 < report["metrics"]["final_ndcg10"] <= 1
    assert report["curves"][0]["points"]
    assert report["mlflow"]["run"].endswith(report["version"]["run_id"])
    assert site.call("GET", "/v1/models/99").status_code == 404


def test_a_failed_version_is_promoted_only_with_a_reason_and_rolled_back(site, failed_version):
    promote = f"/v1/models/{failed_version}/promote"
    assert "failed the gate" in site.call("POST", promote).json()["error"]["message"]
    move = site.post(promote, {"reason": "to see"})
    assert site.get("/v1/me")["id"] in move["by"]
    eventually(lambda: site.get("/v1/models")["serving"] == failed_version)
    assert site.post("/v1/rollback")["version"] == "0"
    moves = site.get("/v1/models")["moves"][-2:]
    assert [(one["action"], one["reason"]) for one in moves] == [("promote", "to see"), ("rollback", None)]
    assert site.call("POST", "/v1/rollback", {"champion": failed_version}).status_code == 409


def test_a_replay_sends_a_misplaced_event_home_and_keeps_a_broken_one(site, dead_letter):
    event = {"type": "candidate.upserted", "id": "e", "at": datetime.now(UTC).isoformat()}
    misplaced = dead_letter("jobs", "stray", json.dumps(event | {"candidate": {"id": "stray"}}).encode())
    broken = dead_letter("candidates", "broken", b"{")
    replayed = site.post("/v1/dead-letters/replay", {"ids": [misplaced["id"], broken["id"]]})
    assert (replayed["sent"], list(replayed["left"])) == ([misplaced["id"]], [broken["id"]])
    eventually(lambda: site.call("GET", "/v1/candidates/stray/profile").is_success)
    assert misplaced not in site.get("/v1/dead-letters")["letters"]


def test_health_gives_lag_freshness_and_latency(site):
    site.post("/v1/search", {"text": "nurse"})
    found = site.get("/v1/health")
    assert found["services"] == dict.fromkeys(["kafka", "opensearch", "redis", "mlflow"])
    assert found["candidates"] >= 300
    assert found["lag"][site.settings.topics.imports] == {"waiting": 0, "oldest_seconds": 0}
    assert found["freshness"][site.settings.topics.candidates]["count"] >= 300
    assert found["latency"]["total"]["mean"] > found["latency"]["retrieve"]["mean"] > 0


@pytest.mark.parametrize("down", [{"kafka", "redis"}, {"opensearch", "mlflow"}])
def test_health_names_the_services_that_are_down(site, down, monkeypatch):
    monkeypatch.setattr("talentloop.infra.kafka.admin.TIMEOUT_MS", 1500)

    async def look(settings):
        async with (
            Clients(settings) as clients,
            Registry(settings) as registry,
            health.Monitor(settings, registry) as monitor,
        ):
            champion = SimpleNamespace(model=SimpleNamespace(version="0"), problem=None)
            engine = SimpleNamespace(champions=SimpleNamespace(of=AsyncMock(return_value=champion)))
            request = SimpleNamespace(state=SimpleNamespace(monitor=monitor))
            return await health.health(None, engine, clients, clients.stores(Scope()), request)

    # Ours, and not listening.
    with closing(socket.socket()) as closed:
        closed.bind(("127.0.0.1", 0))
        at = f"127.0.0.1:{closed.getsockname()[1]}"
        addresses = {
            "kafka.servers": at,
            "redis.url": f"redis://{at}",
            "opensearch.url": f"http://{at}",
            "mlflow.url": f"http://{at}",
        }
        flags = {key: value for key, value in addresses.items() if key.split(".")[0] in down}
        found = site.run(look(load_settings({"home": site.settings.home, **flags})))
    assert {name for name, problem in found.services.items() if problem} == down
    assert (found.lag is None, found.candidates is None) == ("kafka" in down, "opensearch" in down)


def test_quantiles_fall_in_the_bucket_that_holds_them():
    histogram = Histogram("h", "", ["stage"], buckets=(1, 2, 3, 4), registry=CollectorRegistry())
    histogram.labels("unused")
    for value in [1.5] * 9 + [3.5]:
        histogram.labels("l1").observe(value)
    (spread,) = spreads(histogram.collect(), "stage").values()
    assert (spread.count, spread.mean) == (10, pytest.approx(1.7))
    assert 1 < spread.p50 < 2
    assert 3 < spread.p95 < 4
