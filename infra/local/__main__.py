"""The supervisor: keeps a home's processes running and their logs small. Its arguments are the roles."""

import asyncio
import logging
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass

from talentloop.infra.local import processes, services
from talentloop.infra.local.home import Home
from talentloop.infra.local.lifecycle import end_children
from talentloop.infra.local.processes import SUPERVISOR, Program
from talentloop.infra.local.wiring import Wiring
from talentloop.infra.process.loops import run_until_signalled
from talentloop.infra.settings import Settings, load_settings
from talentloop.schemas.errors import TalentloopError

log = logging.getLogger(SUPERVISOR)
_STEADY_SECONDS = 30
_LONGEST_PAUSE = 10


@dataclass
class Child:
    name: str
    process: subprocess.Popen[bytes] | None = None
    started: float = 0
    due: float = 0
    pause: float = 0
    """Before the next restart. It grows while the child keeps dying young."""


class Supervisor:
    def __init__(self, settings: Settings, roles: Sequence[str]) -> None:
        self.settings = settings
        self.home = Home(settings.home)
        self.wiring = Wiring.read(self.home)
        self.children = [Child(name) for name in (*self.wiring.services, *roles)]

    async def run(self) -> None:
        """Until cancelled, or until the home is deleted."""
        try:
            while self.home.run.exists():
                for child in self.children:
                    try:
                        self._tend(child)
                    except (OSError, TalentloopError) as error:  # A full disk must not end the others.
                        log.error("Cannot start %s: %s", child.name, error)
                        child.due = time.monotonic() + _LONGEST_PAUSE
                self._trim_logs()
                await asyncio.sleep(0.2)
        finally:
            end_children(self.home)
            for child in self.children:
                if child.process and child.process.poll() is None:  # Its record went with a deleted home.
                    os.killpg(child.process.pid, signal.SIGKILL)
                    child.process.wait()

    def _tend(self, child: Child) -> None:
        now = time.monotonic()
        if child.process and child.process.poll() is not None:
            log.warning("%s ended with status %d", child.name, child.process.returncode)
            child.process = None
            processes.end(self.home, [child.name], grace=0)
            if now - child.started > _STEADY_SECONDS:
                child.pause = 0
            child.due, child.pause = now + child.pause, min(2 * child.pause + 1, _LONGEST_PAUSE)
        if not child.process and now >= child.due and (program := self._program(child)):
            child.process = processes.start(self.home, child.name, program, os.environ)
            child.started = time.monotonic()
            log.info("Started %s as process %d", child.name, child.process.pid)

    def _program(self, child: Child) -> Program | None:
        """None for a role that could only fail now, and take the CPU from the service that it waits for."""
        if child.name in self.wiring.services:
            return services.program(child.name, self.settings, self.wiring)
        needed = (name for name in ("kafka", "opensearch") if name in self.wiring.services)
        if all(services.ready(name, self.wiring) for name in needed):
            return Program([sys.executable, "-P", "-m", "talentloop", "run", child.name])
        return None

    def _trim_logs(self) -> None:
        """Copied and emptied in place, since each process holds its log open for appending."""
        for name in (SUPERVISOR, *(child.name for child in self.children)):
            path = self.home.log(name)
            try:
                if path.stat().st_size > self.settings.local.log_mb * 2**20:
                    shutil.copyfile(path, path.with_suffix(".log.1"))
                    os.truncate(path, 0)
            except OSError:
                continue


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    run_until_signalled(Supervisor(load_settings(), sys.argv[1:]).run())
