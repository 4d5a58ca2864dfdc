import json
import os
import shutil
import signal
import subprocess
import time

import psutil
import pytest

from talentloop.infra.local import processes
from talentloop.infra.local.home import Home
from talentloop.infra.local.processes import Program


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "my café")
    home.create()
    yield home
    processes.end(home, processes.names(home), grace=0)


def start(home, script):
    """Returns the process, and the first line that it prints."""
    child = processes.start(home, "role", Program(["sh", "-c", script]), os.environ)
    while not (line := home.log("role").read_text()):
        time.sleep(0.01)
    return child, line.strip()


def running(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


def test_a_process_that_ignores_sigterm_is_killed_after_its_grace(home):
    child, _ = start(home, "trap '' TERM; echo ready; sleep 60")
    processes.end(home, ["role"], grace=0.2)
    assert child.wait(1) == -signal.SIGKILL
    assert processes.names(home) == []


def test_a_paused_process_still_ends_gracefully(home):
    child, _ = start(home, "echo ready; exec sleep 60")
    child.send_signal(signal.SIGSTOP)
    processes.end(home, ["role"], grace=30)
    assert child.wait(1) == -signal.SIGTERM


def test_what_a_killed_process_left_behind_is_ended(home):
    child, orphan = start(home, "sleep 60 & echo $!; wait")
    child.kill()
    child.wait()
    assert running(int(orphan))
    processes.end(home, ["role"], grace=1)
    assert not running(int(orphan))


def test_a_stranger_who_inherited_the_id_is_left_alone(home):
    child, _ = start(home, "echo ready")
    child.wait()
    time.sleep(0.05)
    with subprocess.Popen(["sleep", "60"], start_new_session=True) as stranger:
        record = home.run / "role.pid"
        record.write_text(json.dumps(json.loads(record.read_text()) | {"pid": stranger.pid}))
        found = processes.find(home, "role")
        processes.end(home, ["role"], grace=0)
        survived = stranger.poll() is None
        stranger.kill()
    assert found is None
    assert survived


def test_a_copy_of_a_running_home_owns_none_of_its_processes(home, tmp_path):
    child, _ = start(home, "echo ready; exec sleep 60")
    copy = Home(shutil.copytree(home.path, tmp_path / "copy"))
    processes.end(copy, ["role"], grace=0)
    assert processes.find(home, "role").pid == child.pid
