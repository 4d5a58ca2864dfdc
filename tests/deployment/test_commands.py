import ipaddress
import signal
import stat
import subprocess
import sys

import httpx
import psutil
import pytest

from talentloop.infra import local
from talentloop.infra.client import Client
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
    assert status["api_key"] not in talentloop(whole.home, "status")


def test_up_on_a_running_home_returns_and_changes_nothing(whole, talentloop):
    before = local.pids(whole)
    assert talentloop(whole.home, "up", "--json")["pids"] == before


def test_nothing_listens_or_connects_beyond_loopback(whole):
    addresses = []
    for process in family(whole):
        for socket in process.net_connections("inet"):
            addresses += [address.ip for address in (socket.laddr, socket.raddr) if address]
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
    password = httpx.URL(whole.redis.url.get_secret_value()).password
    assert [
        text for text in (local.api_key(whole), password, "Vantreska", "Zymurgist") if text in written
    ] == []


def test_down_leaves_no_process_and_up_brings_everything_back(whole, talentloop):
    add(whole, id="kept-1", title="Lighthouse Keeper")
    before, processes = talentloop(whole.home, "status", "--json"), family(whole)
    talentloop(whole.home, "down")
    assert [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []
    after = talentloop(whole.home, "up", "--detach", "--json")
    assert after | {"pids": None} == before | {"pids": None}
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
