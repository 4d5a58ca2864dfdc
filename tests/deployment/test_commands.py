import ipaddress
import json
import signal
import socket
import ssl
import stat
import struct
import subprocess
import sys
import time
import zipfile
from contextlib import closing

import httpx
import psutil
import pytest
import redis
from kafka import KafkaAdminClient, KafkaProducer

from talentloop.infra import local
from talentloop.infra.client import Client
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.connection import client_config
from talentloop.infra.local import archive
from talentloop.infra.local.home import Home
from talentloop.infra.local.wiring import SERVICES, Wiring
from talentloop.infra.process.heartbeats import REMEMBERED_SECONDS
from talentloop.infra.settings import load_settings

PROCESSES = {"supervisor", "kafka", "opensearch", "redis", "mlflow", "api", "streams", "search", "retrain"}


def family(settings):
    supervisor = psutil.Process(local.supervisor(settings))
    return [supervisor, *supervisor.children(recursive=True)]


def found(settings, text):
    with Client(settings) as client:
        return [result.candidate_id for result in client.search(text).results]


def add(settings, **candidate):
    with Client(settings) as client:
        client.send({"type": "candidate.upserted", "candidate": candidate})
        client.wait()


def secrets(settings):
    passwords = [value for name, value in Wiring.read(Home(settings.home)) if name.endswith("password")]
    return [local.api_key(settings), *passwords]


def health(settings, key):
    return httpx.get(
        f"{settings.api.url}/v1/health", headers={"Authorization": f"Bearer {key}"}, timeout=30
    ).json()


def test_status_gives_all_that_a_program_needs_to_search(whole, talentloop):
    before = talentloop(whole.home, "status", "--json")
    add(whole, id="status-1", title="Beekeeper")
    status = talentloop(whole.home, "status", "--json")
    assert (status["candidates"], status["lag"]) == (before["candidates"] + 1, 0)
    assert (status["model"], status["refused"], status["problems"]) == ("0", None, [])
    assert status["pids"].keys() == PROCESSES
    assert status["topics"].keys() >= {"candidates", "jobs", "queries", "results", "feedback", "dead_letters"}
    assert (status["kafka"], status["model_name"]) == (whole.kafka.servers, "talentloop-ranker")
    key = {"Authorization": f"Bearer {status['api_key']}"}
    assert httpx.post(f"{status['api']}/v1/search", json={}, headers=key, timeout=30).status_code == 200
    for name, path in (("opensearch", "/_cat/indices"), ("mlflow", "/health")):
        assert httpx.get(status[name] + path, timeout=30).status_code == 200
    with closing(KafkaAdminClient(bootstrap_servers=status["kafka"], **status["kafka_options"])) as admin:
        assert status["topics"]["candidates"] in admin.list_topics()


def test_only_status_with_json_prints_a_secret(whole, talentloop):
    commands = (["status"], ["settings", "--json"], ["models", "list"])
    printed = str([talentloop(whole.home, *command) for command in commands])
    assert [secret for secret in secrets(whole) if secret in printed] == []


def test_the_client_finds_its_password_from_the_brokers_address_alone(whole):
    with Client(whole.kafka.servers) as client:
        assert client.search("beekeeper").degraded == []


def test_no_port_of_a_service_serves_a_caller_without_its_credential(whole):
    ports, pids = Wiring.read(Home(whole.home)).ports, local.pids(whole)
    listening = {
        connection.laddr.port
        for name in SERVICES
        for connection in psutil.Process(pids[name]).net_connections("inet")
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {ports[name] for name in (*SERVICES, "kafka_controller", "opensearch_transport")}
    for name, path in (("opensearch", "/_search"), ("mlflow", "/api/2.0/mlflow/registered-models/search")):
        for login in (None, ("talentloop", "wrong")):
            assert (
                httpx.get(f"http://127.0.0.1:{ports[name]}{path}", auth=login, timeout=30).status_code == 401
            )
    with pytest.raises(redis.AuthenticationError):
        redis.Redis("127.0.0.1", ports["redis"], retry=None).ping()
    # Kafka hangs up on anything but a greeting or a login. This is DescribeCluster, which both listeners know.
    request = struct.pack(">hhih", 60, 0, 1, -1) + b"\0\0\0"
    for name in ("kafka", "kafka_controller"):
        with socket.create_connection(("127.0.0.1", ports[name]), timeout=30) as connection:
            connection.sendall(len(request).to_bytes(4) + request)
            assert connection.recv(1) == b""
    trusting = ssl.create_default_context()
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    with (
        socket.create_connection(("127.0.0.1", ports["opensearch_transport"]), timeout=30) as connection,
        pytest.raises(ssl.SSLError, match="CERTIFICATE"),
    ):
        trusting.wrap_socket(connection).recv(1)


def test_a_role_that_is_paused_is_named_by_status_and_health(whole, talentloop):
    streams = psutil.Process(local.pids(whole)["streams"])
    streams.suspend()
    try:
        with redis.Redis.from_url(whole.redis.url.get_secret_value()) as cache:  # As if 90 s had passed.
            cache.expire(f"{whole.namespace}:heartbeat:1:streams", REMEMBERED_SECONDS - 90)
        command = [sys.executable, "-m", "talentloop", "--home", whole.home, "status"]
        status = subprocess.run(command, capture_output=True, text=True)
        roles = health(whole, local.api_key(whole))["roles"]
    finally:
        streams.resume()
    assert status.returncode == 1
    assert "The `streams` role has sent no heartbeat" in status.stdout
    assert [role for role, pulse in roles.items() if pulse["problem"]] == ["streams"]
    while health(whole, local.api_key(whole))["roles"]["streams"]["problem"]:
        time.sleep(0.2)


def test_status_and_health_show_a_tenant_no_figure_or_key_of_another(whole, talentloop):
    add(whole, id="tenants-1", title="Cooper")
    talentloop(whole.home, "tenants", "create", "watcher")
    key = talentloop(
        whole.home, "keys", "create", "admin", "--role", "admin", "--tenant", "watcher", "--json"
    )
    status, shown = (
        talentloop(whole.home, "--tenant", "watcher", "status", "--json"),
        health(whole, key["key"]),
    )
    assert (status["candidates"], status["api_key"], status["model"]) == (0, None, "0")
    assert not any(
        shown[name] for name in ("candidates", "lag", "freshness", "latency", "searches", "degraded")
    )


def test_up_on_a_running_home_returns_and_changes_nothing(whole, talentloop):
    before = local.pids(whole)
    assert talentloop(whole.home, "up", "--json")["pids"] == before


def test_nothing_listens_or_connects_beyond_loopback(whole):
    addresses = []
    for process in family(whole):
        for each in process.net_connections("inet"):
            addresses += [address.ip for address in (each.laddr, each.raddr) if address]
    assert len(addresses) >= 8
    assert [ip for ip in addresses if not ipaddress.ip_address(ip).is_loopback] == []


def test_other_users_can_read_nothing_in_the_home(whole):
    assert not whole.home.stat().st_mode & stat.S_IRWXO
    entries = [*whole.home.iterdir(), *(whole.home / "services").iterdir()]
    readable = [path.name for path in entries if path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH)]
    assert {"api_key", "addresses.json", "logs", "kafka"} <= {path.name for path in entries}
    assert readable == []


def test_logs_and_command_lines_hold_no_secret_and_no_profile_text(whole):
    add(whole, id="logs-1", name="Quillon Vantreska", title="Zymurgist")
    found(whole, "Zymurgist")
    written = "".join(path.read_text() for path in (whole.home / "logs").iterdir())
    written += " ".join(word for process in family(whole) for word in process.cmdline())
    assert [text for text in (*secrets(whole), "Vantreska", "Zymurgist") if text in written] == []


@pytest.mark.long
def test_down_leaves_no_process_and_up_brings_everything_back(whole, talentloop):
    add(whole, id="kept-1", title="Lighthouse Keeper")
    before, processes = talentloop(whole.home, "status", "--json"), family(whole)
    talentloop(whole.home, "down")
    assert [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []
    after = talentloop(whole.home, "up", "--detach", "--json")
    assert after | {"pids": None, "roles": None} == before | {"pids": None, "roles": None}
    assert found(whole, "lighthouse keeper")[0] == "kept-1"


@pytest.mark.long
def test_up_in_the_foreground_stops_everything_when_it_is_interrupted(settings):
    command = [sys.executable, "-m", "talentloop", "--home", settings.home, "up"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as up:
        assert any("Ctrl-C" in line for line in up.stderr)
        assert local.supervisor(settings)
        up.send_signal(signal.SIGTERM)
        assert up.wait(60) == 0
    assert local.pids(settings) == {}


@pytest.mark.long
def test_a_backup_moves_to_a_new_home_and_undoes_no_erasure_or_revocation_in_its_own(
    whole, talentloop, temporary_home, tmp_path
):
    add(whole, id="stays", title="Falconer")
    add(whole, id="leaves", title="Falconer")
    key = talentloop(whole.home, "keys", "create", "leaver", "--role", "search", "--json")
    talentloop(whole.home, "backup", tmp_path / "backup.zip")
    talentloop(whole.home, "keys", "revoke", key["id"])
    add(whole, id="later", title="Falconer")
    with Client(whole) as client:
        client.send({"type": "candidate.erased", "candidate_id": "leaves"})
    talentloop(whole.home, "restore", tmp_path / "backup.zip", "--replace")
    assert {"stays", "leaves", "later"} & set(found(whole, "falconer")) == {"stays"}
    headers = {"Authorization": f"Bearer {key['key']}"}
    assert httpx.get(f"{whole.api.url}/v1/me", headers=headers, timeout=30).status_code == 401
    with temporary_home() as new:
        talentloop(new.home, "restore", tmp_path / "backup.zip")
        talentloop(new.home, "up", "--detach")
        assert set(found(load_settings({"home": new.home}), "falconer")[:2]) == {"stays", "leaves"}


@pytest.mark.long
def test_a_backup_holds_no_secret_and_nothing_of_the_erased_and_loses_no_event(
    whole, talentloop, temporary_home, tmp_path, monkeypatch
):
    def send(candidate):
        """Uncompressed, so that its text can be looked for."""
        event = {
            "type": "candidate.upserted",
            "id": "e",
            "at": "2024-01-01T00:00:00Z",
            "candidate": candidate,
        }
        with closing(KafkaProducer(**client_config(whole))) as producer:
            producer.send(whole.topics.candidates, json.dumps(event).encode(), candidate["id"].encode()).get(
                30
            )

    def prepare_while_an_event_arrives(*arguments):
        starts = prepare(*arguments)
        streams = psutil.Process(local.pids(whole)["streams"])
        streams.suspend()
        send({"id": "late", "title": "Glassblower"})
        streams.kill()
        return starts

    for name, word in (("gone", "qzxvjkw"), ("kept", "wkjvxzq")):
        send({"id": name, "title": "Glassblower", "summary": word})
        send({"id": name, "summary": word, "years_experience": -1})
    with Client(whole) as client:
        client.send({"type": "candidate.erased", "candidate_id": "gone"})
    prepare, held = archive.prepare_backup, secrets(whole)
    monkeypatch.setattr(archive, "prepare_backup", prepare_while_an_event_arrives)
    archive.backup(whole, tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as file:
        contents = {name: file.read(name) for name in file.namelist()}
    assert any(b"wkjvxzq" in content for name, content in contents.items() if "opensearch" in name)
    assert [
        (name, text) for text in (*held, "qzxvjkw") for name in contents if text.encode() in contents[name]
    ] == []
    with temporary_home() as empty:
        talentloop(empty.home, "restore", tmp_path / "backup.zip")
        new = local.up(empty)
        add(new, id="after", title="Glassblower")
        while any(kafka.lag(new).values()) or len(found(new, 'title:"glassblower"')) < 3:
            time.sleep(0.2)
        assert set(found(new, 'title:"glassblower"')) == {"kept", "late", "after"}
        assert "wkjvxzq" in str(talentloop(new.home, "dead-letters", "list", "--json"))
        assert health(new, local.api_key(new))["candidates"]
        assert set(secrets(new)).isdisjoint(held)
