"""How each of the four services is configured and run."""

import base64
import http.client
import socket
import sys
import urllib.request
from collections.abc import Callable
from pathlib import Path

from talentloop.infra.local.downloads import Installation
from talentloop.infra.local.home import Home, write_lines, write_private
from talentloop.infra.local.processes import Program
from talentloop.infra.local.services import kafka, opensearch
from talentloop.infra.local.wiring import LOOPBACK, USER, Wiring
from talentloop.infra.settings import Settings

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def program(name: str, settings: Settings, wiring: Wiring) -> Program:
    """Writes the service's configuration anew; its data is left as it is."""
    folder = Home(settings.home).services / name
    folder.mkdir(mode=0o700, exist_ok=True)
    for inner in ("data", "tmp"):
        (folder / inner).mkdir(exist_ok=True)
    return _PROGRAMS[name](folder, settings, wiring)


def ready(name: str, wiring: Wiring) -> bool:
    port = wiring.ports[name]
    if name == "opensearch":
        return _answers(
            port, "/_cluster/health?wait_for_status=yellow&timeout=1s", wiring.opensearch_password
        )
    if name == "mlflow":
        return _answers(port, "/health", wiring.mlflow_password)
    try:
        socket.create_connection((LOOPBACK, port), timeout=2).close()
    except OSError:
        return False
    return True


def _answers(port: int, path: str, password: str) -> bool:
    login = base64.b64encode(f"{USER}:{password}".encode()).decode()
    request = urllib.request.Request(
        f"http://{LOOPBACK}:{port}{path}", None, {"Authorization": f"Basic {login}"}
    )
    try:
        DIRECT.open(request, timeout=3).close()
    except (OSError, http.client.HTTPException):
        return False
    return True


def _redis(folder: Path, settings: Settings, wiring: Wiring) -> Program:
    config = {
        "bind": LOOPBACK,
        "port": wiring.ports["redis"],
        "requirepass": wiring.redis_password,
        "dir": "data",
        "appendonly": "yes",
        "save": '""',
        "maxmemory": f"{settings.local.redis_memory_mb}mb",
        "maxmemory-policy": "volatile-ttl",  # Cursors have a TTL; outcome counts have none.
        "locale-collate": "C",
    }
    write_lines(folder / "redis.conf", config, " ")
    return Program(
        [Installation.of(settings).path / "bin/redis-server", "redis.conf"], folder, {"LC_ALL": "C"}
    )


def _mlflow(folder: Path, settings: Settings, wiring: Wiring) -> Program:
    write_private(folder / "login", f"{USER}:{wiring.mlflow_password}")
    command = [sys.executable, "-P", "-m", f"{__name__}.mlflow_server", str(wiring.ports["mlflow"])]
    return Program(command, folder / "data")


_PROGRAMS: dict[str, Callable[[Path, Settings, Wiring], Program]] = {
    "kafka": kafka.program,
    "opensearch": opensearch.program,
    "redis": _redis,
    "mlflow": _mlflow,
}
