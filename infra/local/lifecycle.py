"""Starting and stopping a local deployment."""

import asyncio
import os
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from talentloop.infra.local import processes, services
from talentloop.infra.local.downloads import Installation, install
from talentloop.infra.local.home import Home, Progress, silent, write_private
from talentloop.infra.local.wiring import LOOPBACK, SERVICES, Wiring, choices, environment, wire
from talentloop.infra.settings import Settings, load_settings, variable
from talentloop.schemas.errors import Unavailable

ROLES = ("api", "streams", "search", "retrain")
SUPERVISOR = "supervisor"
_ROLE_GRACE = 15
_SERVICE_GRACE = 30
_ATTEMPTS = 3


def up(settings: Settings, progress: Progress = silent, roles: Sequence[str] = ROLES) -> Settings:
    """Returns the deployment's settings once it answers searches, also if it was already up.

    A service whose address the settings give is used, not started. A start that fails leaves nothing running.
    """
    home = Home(settings.home)
    with home.locked(progress):
        chosen = choices(settings)
        if processes.find(home, SUPERVISOR):
            return _wait(load_settings(environ=chosen), roles, progress)
        if any(variable(SERVICES[name]) not in chosen for name in ("kafka", "opensearch", "redis")):
            services.check_reachable(home.services, "home")
            services.check_reachable(Installation.of(settings).path, "cache")
            install(settings, progress)
        if processes.names(home):
            progress("Clearing up after a deployment that was killed")
            down(settings)
        try:
            chosen = wire(settings)
            progress(f"Starting in {home.path}")
            program = processes.Program([sys.executable, "-P", "-m", f"{__package__}.{SUPERVISOR}", *roles])
            supervisor = processes.start(home, SUPERVISOR, program, environment(os.environ, chosen))
            threading.Thread(target=supervisor.wait, daemon=True).start()  # Leaves no zombie to the caller.
            return _wait(load_settings(environ=chosen), roles, progress)
        except BaseException:
            down(settings)
            raise


def down(settings: Settings, progress: Progress = silent) -> bool:
    """Returns once no process is left, and whether there was any. The data stays."""
    home = Home(settings.home)
    if not home.run.exists():
        return False
    with home.locked(progress):
        running = bool(pids(settings))
        processes.end(home, [SUPERVISOR], grace=_ROLE_GRACE + _SERVICE_GRACE + 5)
        end_children(home)
        return running


def end_children(home: Home) -> None:
    """The roles first, while they can still finish their writes."""
    children = set(processes.names(home)) - {SUPERVISOR}
    processes.end(home, children - set(SERVICES), _ROLE_GRACE)
    processes.end(home, children & set(SERVICES), _SERVICE_GRACE)
    home.addresses.unlink(missing_ok=True)


def pids(settings: Settings) -> dict[str, int]:
    """The home's living processes, by name."""
    home = Home(settings.home)
    return {name: found.pid for name in processes.names(home) if (found := processes.find(home, name))}


def api_key(settings: Settings) -> str | None:
    """The first admin key of a local deployment."""
    path = Home(settings.home).api_key
    return path.read_text().strip() if path.exists() else None


def _wait(settings: Settings, roles: Sequence[str], progress: Progress) -> Settings:
    home = Home(settings.home)
    wiring = Wiring.read(home)
    waiting: dict[str, Callable[[], bool]] = {
        name: partial(services.ready, name, wiring) for name in wiring.services
    }
    waiting |= {role: partial(_role_ready, settings, role) for role in roles}
    started = time.monotonic()
    seen: dict[str, set[int | None]] = defaultdict(lambda: {None})
    while waiting:
        for name in (*wiring.services, *roles):
            seen[name].add(processes.last_pid(home, name))
            if len(seen[name]) > _ATTEMPTS + 1:
                raise _failure(home, name, "keeps ending as soon as it starts")
        if not processes.find(home, SUPERVISOR):
            raise _failure(home, SUPERVISOR, "has ended")
        for name in [name for name, ready in waiting.items() if ready()]:
            del waiting[name]
            if name not in roles or name == "api":
                progress(f"  {name} is ready ({time.monotonic() - started:.0f} s)")
        if waiting and time.monotonic() - started > settings.local.start_seconds:
            name = next(iter(waiting))
            problem = f"is not ready after {settings.local.start_seconds:g} s (`local.start_seconds`)"
            raise _failure(home, name if home.log(name).exists() else SUPERVISOR, problem, name)
        time.sleep(0.2 if waiting else 0)
    if "api" in roles and not home.api_key.exists():
        with ThreadPoolExecutor(1) as apart:  # The caller's thread may have an event loop.
            write_private(home.api_key, apart.submit(asyncio.run, _first_key(settings)).result())
    return settings


def _role_ready(settings: Settings, role: str) -> bool:
    if not processes.find(Home(settings.home), role):
        return False
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(settings.api.host, settings.api.host)
    return role != "api" or services.answers(host, settings.api.port, "/readyz")


async def _first_key(settings: Settings) -> str:
    from talentloop.infra import opensearch
    from talentloop.infra.keys import Keys

    async with opensearch.connect(settings) as client:
        return await Keys(client, settings).create("local", "admin")


def _failure(home: Home, log: str, problem: str, name: str | None = None) -> Unavailable:
    lines = home.log(log).read_text(errors="replace").splitlines()[-12:]
    tail = "".join(f"\n  {line[:400]}" for line in lines)
    return Unavailable(f"The {name or log} process {problem}. {home.log(log)} ends with:{tail}")
