"""Starting and stopping a local deployment."""

import json
import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from talentloop.infra.local import processes
from talentloop.infra.local.downloads import Installation, install
from talentloop.infra.local.home import Home, Progress, silent, write_private
from talentloop.infra.local.processes import SUPERVISOR
from talentloop.infra.local.readiness import StillStarting, wait_until_ready
from talentloop.infra.local.services.opensearch import admit_opensearch
from talentloop.infra.local.wiring import SERVICES, Wiring, choices, environment, wire
from talentloop.infra.process.heartbeats import ROLES
from talentloop.infra.settings import Settings, load_settings, variable
from talentloop.schemas.errors import Unavailable

_ROLE_GRACE = 15
_SERVICE_GRACE = 30


def up(settings: Settings, progress: Progress = silent, roles: Sequence[str] = ROLES) -> Settings:
    """Returns the deployment's settings once it answers searches, also if it was already up.

    A service whose address the settings give is used, not started. A start that fails leaves nothing running.
    """
    home = Home(settings.home)
    with home.locked(progress):
        if supervisor(settings) and Wiring.read(home).format == 1:
            progress("Restarting what an earlier release started, whose services want no password")
            down(settings)
        if supervisor(settings) and not home.erasures_due.exists():
            return _ready(*as_started(home), progress)
        if any(
            variable(SERVICES[name]) not in choices(settings) for name in ("kafka", "opensearch", "redis")
        ):
            admit_opensearch(home, Installation.of(settings))
            install(settings, progress)
        if processes.names(home):
            progress("Clearing up after a deployment that was killed")
            down(settings)
        try:
            if home.erasures_due.exists():
                from talentloop.infra.local.upkeep import erase_again

                progress("Erasing again, before any search, whoever was erased in this home")
                erase_again(_start(settings, ["streams"], silent))
                down(settings)
            return _start(settings, roles, progress)
        except StillStarting:
            raise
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


def attend(settings: Settings) -> None:
    """Returns once another command has stopped the deployment. The pause for a backup is no stop."""
    while True:
        time.sleep(1)
        if not supervisor(settings):
            with Home(settings.home).locked(silent):
                if was_killed(settings):
                    raise Unavailable(
                        "The supervisor was killed. `talentloop up` recovers; `down` ends the rest."
                    )
                if not supervisor(settings):
                    return


@contextmanager
def stopped(settings: Settings, progress: Progress) -> Iterator[None]:
    """Nothing runs within the block. A deployment that was running comes back as it was started."""
    home = Home(settings.home)
    with home.locked(progress):
        before = as_started(home) if supervisor(settings) else None
        if before:
            progress("Stopping the deployment")
        down(settings)
        try:
            yield
        finally:
            if before:
                up(before[0], progress, before[1])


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


def supervisor(settings: Settings) -> int | None:
    """Its process id, if the deployment is up."""
    return pids(settings).get(SUPERVISOR)


def started_roles(settings: Settings) -> list[str]:
    """Those that a running deployment was started with."""
    home = Home(settings.home)
    return as_started(home)[1] if home.addresses.exists() and (home.run / "started.json").exists() else []


def was_killed(settings: Settings) -> bool:
    return Home(settings.home).addresses.exists() and not supervisor(settings)


def api_key(settings: Settings) -> str | None:
    """The admin key that `up` made for the home's owner."""
    path = Home(settings.home).api_key
    return path.read_text().strip() if path.exists() else None


def _start(settings: Settings, roles: Sequence[str], progress: Progress) -> Settings:
    home = Home(settings.home)
    chosen = wire(settings)
    write_private(home.run / "started.json", json.dumps([chosen, roles]))
    progress(f"Starting in {home.path}")
    program = processes.Program([sys.executable, "-P", "-m", str(__package__), *roles])
    process = processes.start(home, SUPERVISOR, program, environment(os.environ, chosen))
    threading.Thread(target=process.wait, daemon=True).start()  # Leaves the caller no zombie.
    return _ready(*as_started(home), progress)


def as_started(home: Home) -> tuple[Settings, list[str]]:
    """The settings and roles of a running deployment."""
    chosen, roles = json.loads((home.run / "started.json").read_bytes())
    return load_settings({"home": home.path}, chosen), roles


def _ready(settings: Settings, roles: Sequence[str], progress: Progress) -> Settings:
    wait_until_ready(settings, roles, progress)
    if "api" in roles:
        from talentloop.infra.local.upkeep import ensure_key

        ensure_key(settings, api_key(settings))
    return settings
