"""Which ports a home uses, and the settings that follow from them."""

import json
import random
import secrets
import socket
from collections.abc import Mapping
from functools import reduce
from typing import Any, Literal

from pydantic import BaseModel, Field, SecretStr, ValidationError

from talentloop.infra.local.home import Home, write_private
from talentloop.infra.process.proxies import without_proxy
from talentloop.infra.settings import PREFIX, Settings, keys, variable
from talentloop.schemas.errors import InvalidInput

LOOPBACK = "127.0.0.1"
SERVICES = {
    "opensearch": "opensearch.url",
    "kafka": "kafka.servers",
    "mlflow": "mlflow.url",
    "redis": "redis.url",
}
"""The slowest to start first, each with the setting that holds its address."""

# Java's options were meant for other programs, and MLflow's could turn our server to another store.
_NOT_INHERITED = (PREFIX, "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "MLFLOW_")
_METRICS = {"streams": "streams.metrics_port", "search": "search.metrics_port"}
_ROLE_PORTS = {"api": "api.port", **_METRICS}
_PORTS = (*_ROLE_PORTS, "kafka_controller", "opensearch_transport", *SERVICES)
# Below the range that outgoing connections draw from: one of those could take a restarting service's port.
_RANGE = range(20_000, 32_000)


class Wiring(BaseModel):
    """Kept across restarts, so that users' programs keep working."""

    format: Literal[1] = 1
    ports: dict[str, int] = {}
    redis_password: str = Field(default_factory=lambda: secrets.token_hex(24), repr=False)
    namespace: str = Settings().namespace
    services: list[str] = []
    """Those that this home runs. The settings name the others."""

    @classmethod
    def read(cls, home: Home) -> "Wiring":
        try:
            return cls.model_validate_json(home.wiring.read_bytes()) if home.wiring.exists() else cls()
        except ValidationError:
            raise InvalidInput(
                f"{home.wiring} is damaged or from a later release; this one reads format 1. "
                "Upgrade talentloop, or delete the file to have new ports chosen."
            ) from None

    def write(self, home: Home) -> None:
        write_private(home.wiring, self.model_dump_json(indent=2))

    def addresses(self) -> dict[str, Any]:
        if not self.ports:
            return {}
        at = {name: f"{LOOPBACK}:{port}" for name, port in self.ports.items()}
        address = {
            "kafka": at["kafka"],
            "opensearch": f"http://{at['opensearch']}",
            "mlflow": f"http://{at['mlflow']}",
            "redis": f"redis://:{self.redis_password}@{at['redis']}",
        }
        own = {SERVICES[name]: address[name] for name in self.services}
        return own | {key: self.ports[name] for name, key in _ROLE_PORTS.items() if name in self.ports}


def wire(settings: Settings) -> dict[str, str]:
    """Chooses ports for a stopped home and publishes them. Returns the variables for its processes."""
    home = Home(settings.home)
    wiring = Wiring.read(home)
    chosen = choices(settings)
    wiring.services = [name for name, key in SERVICES.items() if variable(key) not in chosen]
    for role, key in _METRICS.items():
        if variable(key) in chosen:
            wiring.ports[role] = int(chosen[variable(key)])
    if variable("api.port") in chosen and settings.api.port:
        if not _free(settings.api.port, settings.api.host):
            raise InvalidInput(
                f"Cannot listen on {settings.api.host}:{settings.api.port}. "
                "Free that port, or leave `api.port` unset to have a free one chosen."
            )
        wiring.ports["api"] = settings.api.port
    for name in _PORTS:
        while name not in wiring.ports or not _free(wiring.ports[name]):
            wiring.ports[name] = random.SystemRandom().choice(list(set(_RANGE) - {*wiring.ports.values()}))
    wiring.namespace = settings.namespace
    wiring.write(home)
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(settings.api.host, settings.api.host)
    api = f"http://{f'[{host}]' if ':' in host else host}:{wiring.ports['api']}"
    published = wiring.addresses() | {"api.url": api, "namespace": settings.namespace}
    # Unpublished: a second worker that the user runs on this home must not take the first one's port.
    metrics = {variable(key): str(published.pop(key)) for key in _METRICS.values()}
    write_private(home.addresses, json.dumps(published, indent=2))
    return metrics | chosen | {variable("api.port"): str(wiring.ports["api"])}


def metrics_urls(settings: Settings) -> dict[str, str]:
    """Where each role of a running home serves Prometheus."""
    ports = Wiring.read(Home(settings.home)).ports
    return {role: f"http://{LOOPBACK}:{ports[role]}/metrics" for role in _ROLE_PORTS}


def choices(settings: Settings) -> dict[str, str]:
    """The variables for what the user set, without what only repeats the home's own addresses."""
    own = {variable(key): str(value) for key, value in Wiring.read(Home(settings.home)).addresses().items()}
    given = variables(settings).items()
    return {name: value for name, value in given if own.get(name) != value and name != variable("api.url")}


def variables(settings: Settings) -> dict[str, str]:
    """The `TALENTLOOP_*` variables that give another process these settings."""
    found = {}
    for key in keys():
        *tables, name = key.split(".")
        section = reduce(getattr, tables, settings)
        value = getattr(section, name)
        if value is not None and (name in section.model_fields_set or key in ("home", "cache")):
            found[variable(key)] = value.get_secret_value() if isinstance(value, SecretStr) else str(value)
    return found


def environment(inherited: Mapping[str, str], chosen: Mapping[str, str]) -> dict[str, str]:
    """For the deployment's processes, which must reach each other without the user's proxy."""
    kept = {name: value for name, value in inherited.items() if not name.startswith(_NOT_INHERITED)}
    return kept | without_proxy(kept, LOOPBACK) | {"PYTHONUNBUFFERED": "1", **chosen}


def _free(port: int, host: str = LOOPBACK) -> bool:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError:
        return False
    return True
