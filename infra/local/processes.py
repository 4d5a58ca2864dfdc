"""Starts and ends a home's processes. A signal never reaches a stranger who has inherited a process id."""

import os
import pwd
import signal
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from pydantic import BaseModel, ValidationError

from talentloop.infra.local.home import Home, write_private

SUPERVISOR = "supervisor"
# The program runs only once its record is written, so no kill can leave a process that nobody knows of.
_GATE = ("/bin/sh", "-c", 'read _ && exec "$@" </dev/null', "talentloop")


@dataclass(frozen=True)
class Program:
    command: Sequence[str | Path]
    folder: Path | None = None
    variables: Mapping[str, str] = field(default_factory=dict)
    user: pwd.struct_passwd | None = None


class _Record(BaseModel):
    pid: int
    born: float
    """Seconds after boot, which setting the clock does not move."""
    home: int
    """The home's inode: a copy of a running home owns none of its processes."""

    @classmethod
    def of(cls, process: psutil.Process, home: Home) -> "_Record":
        born = round(process.create_time() - psutil.boot_time(), 2)
        return cls(pid=process.pid, born=born, home=home.path.stat().st_ino)


def start(home: Home, name: str, program: Program, environ: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """In a session of its own, writing straight to its log, so that it outlives whoever started it."""
    with home.log(name).open("ab") as log:
        child = subprocess.Popen(
            [*_GATE, *program.command],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            cwd=program.folder,
            env={**environ, **program.variables},
            start_new_session=True,
            umask=0o077,
            user=program.user.pw_uid if program.user else None,
            group=program.user.pw_gid if program.user else None,
            extra_groups=[] if program.user else None,
        )
    write_private(home.run / f"{name}.pid", _Record.of(psutil.Process(child.pid), home).model_dump_json())
    assert child.stdin
    with child.stdin:
        child.stdin.write(b"\n")
    return child


def names(home: Home) -> list[str]:
    """Every process that was started and not yet ended, alive or not."""
    return sorted(path.stem for path in home.run.glob("*.pid"))


def last_pid(home: Home, name: str) -> int | None:
    record = _record(home, name)
    return record.pid if record else None


def find(home: Home, name: str) -> psutil.Process | None:
    if record := _record(home, name):
        with suppress(psutil.Error):
            process = psutil.Process(record.pid)
            if _Record.of(process, home) == record and _alive(process):
                return process
    return None


def end(home: Home, which: Iterable[str], grace: float) -> None:
    """Returns once these processes and all that they started are gone. SIGKILL follows `grace` seconds."""
    which = list(which)
    deadline = time.monotonic() + grace
    asked: set[psutil.Process] = set()
    while family := {p for p in asked if _alive(p)} or {p for name in which for p in _family(home, name)}:
        for process in family:
            with suppress(psutil.NoSuchProcess):
                if time.monotonic() >= deadline:
                    process.kill()
                elif process not in asked:
                    process.terminate()
                    process.send_signal(signal.SIGCONT)
        asked |= family
        time.sleep(0.05)
    for name in which:
        (home.run / f"{name}.pid").unlink(missing_ok=True)


def _family(home: Home, name: str) -> list[psutil.Process]:
    """With its leader gone, a session is ours only if it still writes to our log."""
    session, leader = last_pid(home, name), find(home, name)
    log = str(home.log(name).resolve())
    family = []
    for pid in psutil.pids() if session else ():
        with suppress(psutil.Error, OSError):
            if os.getsid(pid) != session or not _alive(process := psutil.Process(pid)):
                continue
            if leader or any(file.path == log and file.fd in (1, 2) for file in process.open_files()):
                family.append(process)
    return family


def _alive(process: psutil.Process) -> bool:
    """A zombie's other threads may still hold its ports and locks."""
    try:
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.NoSuchProcess:
        return False


def _record(home: Home, name: str) -> _Record | None:
    try:
        return _Record.model_validate_json((home.run / f"{name}.pid").read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
