"""Waits for a home's processes, and says which one failed and why."""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException
from urllib.error import HTTPError

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.local import processes, services
from talentloop.infra.local.home import Home, Progress
from talentloop.infra.local.processes import SUPERVISOR
from talentloop.infra.local.wiring import Wiring
from talentloop.infra.process.heartbeats import pulses
from talentloop.infra.process.loops import run_apart
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import Unavailable

_ATTEMPTS = 3
_TELL_SECONDS = 10
_CONSUMERS = ("streams", "search")


class StillStarting(Unavailable):
    """Nothing has failed. A large pool may be being indexed anew, which a stop would only delay."""


@dataclass
class _Api:
    """Passes on why the API is not ready. While that changes, as a rebuild's count does, it is worth waiting."""

    url: str
    progress: Progress
    cause: str = ""
    moved: float = 0
    _told: str = ""
    _quiet_until: float = 0

    def ready(self) -> bool:
        try:
            services.DIRECT.open(self.url, timeout=3).close()
        except HTTPError as refusal:
            with refusal, suppress(OSError, ValueError, KeyError):
                self._note(json.load(refusal)["error"]["message"] + " ")
            return False
        except (OSError, HTTPException):
            return False
        self.cause = ""
        return True

    def _note(self, cause: str) -> None:
        now = time.monotonic()
        if cause != self.cause:
            self.cause, self.moved = cause, now
        # What passes within seconds is not worth telling.
        self._quiet_until = self._quiet_until or now + _TELL_SECONDS
        if cause != self._told and now > self._quiet_until:
            self.progress(f"  api: {cause}")
            self._told, self._quiet_until = cause, now + _TELL_SECONDS


def wait_until_ready(settings: Settings, roles: Sequence[str], progress: Progress) -> None:
    home = Home(settings.home)
    wiring = Wiring.read(home)
    api = _Api(f"{settings.api.url}/readyz", progress)

    def ready(name: str) -> bool:
        if not processes.find(home, name):
            return False
        if name in wiring.services:
            return services.ready(name, wiring)
        if name in _CONSUMERS and not _consuming(settings, f"{settings.namespace}.{name}"):
            return False
        return (name != "api" or api.ready()) and _beats(settings, name)

    names = [*wiring.services, *roles]
    waiting = list(names)
    started = time.monotonic()
    attempts: dict[str, set[int | None]] = defaultdict(set)
    while waiting:
        for name in names:
            attempts[name].add(processes.last_pid(home, name))
            if len(attempts[name] - {None}) > _ATTEMPTS:
                raise _failure(home, name, "keeps ending as soon as it starts")
        if not processes.find(home, SUPERVISOR):
            raise _failure(home, SUPERVISOR, "has ended")
        if time.monotonic() - max(started, api.moved) > (limit := settings.local.start_seconds):
            raise StillStarting(
                f"After {limit:g} s, still waiting for {', '.join(waiting)}; see {home.log(waiting[0]).parent}. "
                f"{api.cause}"
                "It is left running: `talentloop up` waits again, and `talentloop down` stops it."
            )
        for name in list(filter(ready, waiting)):
            waiting.remove(name)
            progress(f"  {name} is ready ({time.monotonic() - started:.0f} s)")
        time.sleep(0.2 if waiting else 0)


def _beats(settings: Settings, role: str) -> bool:
    """So that `status` finds nothing wrong once `up` returns. Without Redis, nobody can tell."""

    async def read() -> bool:
        async with redis.connect(settings, timeout=2) as client:
            return not (await pulses(client, settings, [role]))[role].problem

    try:
        return run_apart(read())
    except Unavailable:
        return "redis" not in Wiring.read(Home(settings.home)).services


def _consuming(settings: Settings, group: str) -> bool:
    try:
        with kafka.admin(settings) as admin:
            return bool(admin.describe_groups([group])[group]["group_state"] == "Stable")
    except Unavailable:
        return False


def _failure(home: Home, name: str, problem: str) -> Unavailable:
    log = home.log(name)
    tail = "".join(f"\n  {line[:400]}" for line in log.read_text(errors="replace").splitlines()[-12:])
    return Unavailable(f"The {name} process {problem}. {log} ends with:{tail}")
