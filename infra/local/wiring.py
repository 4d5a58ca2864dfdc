"""Which ports and passwords a home uses, and the settings that follow from them."""

import json
import random
import secrets
import socket
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from typing import Any, Literal

from pydantic import BaseModel, Field, SecretStr, ValidationError
from pydantic_core import to_json

from talentloop.infra.local.home import Home, write_lines, write_private
from talentloop.infra.process.proxies import without_proxy
from talentloop.infra.settings import PREFIX, Settings, keys, load_settings, variable
from talentloop.infra.settings.local import signpost
from talentloop.schemas.errors import InvalidInput

LOOPBACK = "127.0.0.1"
USER = "talentloop"
SERVICES = {
    "opensearch": "opensearch.url",
    "kafka": "kafka.servers",
    "mlflow": "mlflow.url",
    "redis": "redis.url",
}
"""The slowest to start first, each with the setting that holds its address."""

# Java's options were meant for other programs, and MLflow's could turn our server to another store.
_NOT_INHERITED = (PREFIX, "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "MLFLOW_")
# The roles serve every tenant, whichever the command that starts them acts for.
_NO_CHOICES = (variable("api.url"), variable("tenant"))
_METRICS = {"streams": "streams.metrics_port", "search": "search.metrics_port"}
_ROLE_PORTS = {"api": "api.port", **_METRICS}
_PORTS = (*_ROLE_PORTS, "kafka_controller", "opensearch_transport", *SERVICES)
# Below the range that outgoing connections draw from: one of those could take a restarting service's port.
_RANGE = range(20_000, 32_000)


def _password() -> Any:
    return Field(default_factory=lambda: secrets.token_hex(24), repr=False)


class Wiring(BaseModel):
    """Kept across restarts, so that users' programs keep working. No backup holds it."""

    format: Literal[1, 2] = 2
    """In format 1, only Redis has a password."""
    ports: dict[str, int] = {}
    kafka_password: str = _password()
    opensearch_password: str = _password()
    mlflow_password: str = _password()
    redis_password: str = _password()
    namespace: str = Settings().namespace
    services: list[str] = []
    """Those that this home runs. The settings name the others."""

    @classmethod
    def read(cls, home: Home) -> "Wiring":
        try:
            return cls.model_validate_json(home.wiring.read_bytes()) if home.wiring.exists() else cls()
        except ValidationError:
            raise InvalidInput(
                f"{home.wiring} is damaged or from a later release; this one reads formats 1 and 2. "
                "Upgrade talentloop, or delete the file to have new ports and passwords chosen."
            ) from None

    def write(self, home: Home) -> None:
        write_private(home.wiring, self.model_dump_json(indent=2))

    def addresses(self) -> dict[str, Any]:
        if not self.ports:
            return {}
        at = {name: f"{LOOPBACK}:{port}" for name, port in self.ports.items()}
        access = {
            "kafka": {
                "servers": at["kafka"],
                "security_protocol": "SASL_PLAINTEXT",
                "sasl_mechanism": "PLAIN",
                "username": USER,
                "password": self.kafka_password,
            },
            "opensearch": {
                "url": f"http://{at['opensearch']}",
                "username": USER,
                "password": self.opensearch_password,
            },
            "mlflow": {"url": f"http://{at['mlflow']}", "username": USER, "password": self.mlflow_password},
            "redis": {"url": f"redis://:{self.redis_password}@{at['redis']}"},
        }
        own = {f"{name}.{key}": value for name in self.services for key, value in access[name].items()}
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
    wiring.namespace, wiring.format = settings.namespace, 2
    wiring.write(home)
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(settings.api.host, settings.api.host)
    api = f"http://{f'[{host}]' if ':' in host else host}:{wiring.ports['api']}"
    published = wiring.addresses() | {"api.url": api, "namespace": settings.namespace}
    # Unpublished: a second worker that the user runs on this home must not take the first one's port.
    metrics = {variable(key): str(published.pop(key)) for key in _METRICS.values()}
    write_private(home.addresses, json.dumps(published, indent=2))
    _guide_kafka_clients(load_settings({"home": home.path}, chosen))
    return metrics | chosen | {variable("api.port"): str(wiring.ports["api"])}


def plain_login(**options: str | None) -> str:
    """A JAAS entry for SASL's PLAIN, as the value of a Java property."""
    pairs = " ".join(f"{name}={json.dumps(value)}" for name, value in options.items())
    return f"org.apache.kafka.common.security.plain.PlainLoginModule required {pairs};".replace("\\", "\\\\")


def _guide_kafka_clients(settings: Settings) -> None:
    kafka, home = settings.kafka, Home(settings.home)
    properties = {"security.protocol": str(kafka.security_protocol)}
    if kafka.password and kafka.sasl_mechanism == "PLAIN":
        login = plain_login(username=kafka.username, password=kafka.password.get_secret_value())
        properties |= {"sasl.mechanism": "PLAIN", "sasl.jaas.config": login}
    write_lines(home.kafka_properties, properties, "=")
    if "kafka" in Wiring.read(home).services and (sign := signpost(settings.cache, str(kafka.servers))):
        with suppress(OSError):  # A cache that is shared read-only: clients then need the home.
            sign.parent.mkdir(mode=0o700, exist_ok=True)
            write_private(sign, str(home.path))


def metrics_urls(settings: Settings) -> dict[str, str]:
    """Where each role of a running home serves Prometheus."""
    ports = Wiring.read(Home(settings.home)).ports
    return {role: f"http://{LOOPBACK}:{ports[role]}/metrics" for role in _ROLE_PORTS}


def choices(settings: Settings) -> dict[str, str]:
    """The variables for what the user set, without what only repeats the home's own addresses."""
    own, given = Wiring.read(Home(settings.home)).addresses(), variables(settings)
    # Our user name and protocol may also be those of the user's own service.
    theirs = {name for name, key in SERVICES.items() if given.get(variable(key)) not in (None, own.get(key))}
    repeats = {variable(key): str(value) for key, value in own.items() if key.split(".")[0] not in theirs}
    return {
        name: value for name, value in given.items() if repeats.get(name) != value and name not in _NO_CHOICES
    }


def variables(settings: Settings) -> dict[str, str]:
    """The `TALENTLOOP_*` variables that give another process these settings."""
    found = {}
    for key in keys():
        *tables, name = key.split(".")
        section = reduce(getattr, tables, settings)
        value = getattr(section, name)
        if value is not None and (name in section.model_fields_set or key in ("home", "cache")):
            found[variable(key)] = _as_text(value)
    return found


def _as_text(value: object) -> str:
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    return to_json(value).decode() if isinstance(value, dict | list | tuple) else str(value)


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
