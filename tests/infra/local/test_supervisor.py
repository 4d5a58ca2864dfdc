"""On a home that runs only Redis, which starts at once; the other services are the tests' shared ones."""

import os
import shutil
import signal

import psutil
import pytest
import redis

from talentloop.infra import local
from talentloop.infra.local.home import Home
from talentloop.infra.local.wiring import Wiring
from talentloop.infra.settings import load_settings
from talentloop.schemas.errors import Unavailable
from tests.waiting import eventually


@pytest.fixture
def flags(access, temporary_home):
    with temporary_home() as empty:
        yield {"home": empty.home} | {key: value for key, value in access.items() if key != "redis.url"}


@pytest.fixture
def running(flags):
    return local.up(load_settings(flags | {"local.log_mb": 0.01}), roles=())


def gone(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_child_that_dies_is_restarted(running):
    before = local.pids(running)
    os.kill(before["redis"], signal.SIGKILL)
    eventually(lambda: local.pids(running).get("redis") not in (None, before["redis"]))
    assert local.supervisor(running) == before["supervisor"]


def test_up_again_changes_nothing(running):
    before = local.pids(running)
    assert local.up(running, roles=()).redis == running.redis
    assert local.pids(running) == before


@pytest.mark.parametrize("killed", [["supervisor"], ["supervisor", "redis"]])
def test_up_recovers_from_a_hard_kill_on_the_same_ports(running, killed):
    before = local.pids(running)
    redis.Redis.from_url(running.redis.url.get_secret_value()).set("kept", "yes")
    for name in killed:
        os.kill(before[name], signal.SIGKILL)
    eventually(lambda: local.was_killed(running))
    after = local.up(running, roles=())
    assert all(map(gone, before.values()))
    assert after.redis == running.redis
    with redis.Redis.from_url(after.redis.url.get_secret_value()) as client:
        assert client.get("kept") == b"yes"


def test_down_ends_the_orphans_of_a_killed_supervisor_and_withdraws_the_addresses(running):
    before = local.pids(running)
    os.kill(before["supervisor"], signal.SIGKILL)
    assert local.down(running)
    assert all(map(gone, before.values()))
    assert load_settings({"home": running.home}).redis.url is None
    assert not local.down(running)


def test_deleting_a_running_home_ends_its_processes(running):
    before = local.pids(running)
    shutil.rmtree(running.home)
    eventually(lambda: all(map(gone, before.values())))


def test_a_long_log_is_rotated(running):
    log = Home(running.home).log("redis")
    with log.open("a") as file:
        file.write("x" * 20_000)
    eventually(lambda: log.stat().st_size < 10_000)
    assert "x" * 20_000 in log.with_suffix(".log.1").read_text()


@pytest.mark.long
def test_a_start_that_fails_quotes_the_log_and_leaves_nothing_running(settings, tmp_path):
    settings = load_settings({"home": settings.home, "text.encoder": str(tmp_path)})
    with pytest.raises(
        Unavailable, match=r"(?s)The search process keeps ending.*search\.log ends with:.*talentloop: "
    ):
        local.up(settings, roles=["search"])
    assert local.pids(settings) == {}


def test_up_restarts_what_a_release_without_passwords_left_running(running):
    home, before = Home(running.home), local.supervisor(running)
    Wiring.read(home).model_copy(update={"format": 1}).write(home)
    assert local.supervisor(local.up(running, roles=())) not in (None, before)
    assert Wiring.read(home).format == 2
