"""Settings, built once where a command starts and passed down.

Flags win over `TALENTLOOP_*` variables, then comes the TOML file, then the addresses of a local deployment.
"""

import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import PlatformDirs
from pydantic import Field, ValidationError

from talentloop.infra.settings.api import ApiSettings, TokenSettings
from talentloop.infra.settings.imports import GreenhouseSettings
from talentloop.infra.settings.learning import LearningSettings
from talentloop.infra.settings.local import LocalSettings
from talentloop.infra.settings.section import Section
from talentloop.infra.settings.services import (
    KafkaSettings,
    MlflowSettings,
    OpenSearchSettings,
    RedisSettings,
)
from talentloop.infra.settings.serving import FunnelSettings, SearchSettings
from talentloop.infra.settings.streams import RetentionSettings, StreamsSettings
from talentloop.infra.settings.text import LlmSettings, TextSettings
from talentloop.schemas.errors import InvalidInput, Unavailable, reasons
from talentloop.schemas.scope import DEFAULT_TENANT, Tenant
from talentloop.schemas.topics import Topics

PREFIX = "TALENTLOOP_"
ADDRESSES_FILE = "addresses.json"
"""In the home: settings that point at the local deployment's services."""

# OpenSearch will not run as root, and nobody else can enter root's home.
_FOLDERS = PlatformDirs("talentloop", use_site_for_root=True)
T = TypeVar("T")


class Settings(Section):
    home: Path = Field(_FOLDERS.user_data_path, description="A local deployment's data; a role's own files.")
    cache: Path = Field(_FOLDERS.user_cache_path, description="Downloads, shared by every home.")
    config: Path | None = Field(None, description="The TOML file; `talentloop.toml` in the home if absent.")
    namespace: str = Field(
        "talentloop",
        pattern=r"^[a-z][a-z0-9_]{0,59}$",
        description="Prefixes topics, indexes, keys and the model's name.",
    )
    tenant: Tenant = Field(DEFAULT_TENANT, description="The customer that a command or a client acts for.")
    kafka: KafkaSettings = KafkaSettings()
    opensearch: OpenSearchSettings = OpenSearchSettings()
    redis: RedisSettings = RedisSettings()
    mlflow: MlflowSettings = MlflowSettings()
    local: LocalSettings = LocalSettings()
    api: ApiSettings = ApiSettings()
    tokens: TokenSettings = TokenSettings()
    search: SearchSettings = SearchSettings()
    funnel: FunnelSettings = FunnelSettings()
    text: TextSettings = TextSettings()
    llm: LlmSettings = LlmSettings()
    streams: StreamsSettings = StreamsSettings()
    retention: RetentionSettings = RetentionSettings()
    greenhouse: GreenhouseSettings = GreenhouseSettings()
    learning: LearningSettings = LearningSettings()

    def for_tenant(self, tenant: str) -> "Settings":
        return self if tenant == self.tenant else self.model_copy(update={"tenant": tenant})

    @property
    def topics(self) -> Topics:
        return Topics.of(self.namespace)

    @property
    def model_name(self) -> str:
        return f"{self.namespace}-ranker"


def variable(key: str) -> str:
    """The environment variable for a dotted key: `kafka.servers` is TALENTLOOP_KAFKA_SERVERS."""
    return PREFIX + key.upper().replace(".", "_")


def keys() -> list[str]:
    """Every setting, dotted."""
    return [
        f"{name}.{inner}" if inner else name
        for name, field in Settings.model_fields.items()
        for inner in getattr(field.annotation, "model_fields", [""])
    ]


def described(settings: Settings) -> list[tuple[str, Any, str]]:
    """Each setting's key, its value as JSON with any secret hidden, and its meaning."""
    values = _dotted(settings.model_dump(mode="json"))
    rows = []
    for key in keys():
        table, _, name = key.rpartition(".")
        owner = type(getattr(settings, table) if table else settings)
        rows.append((key, values.get(key), owner.model_fields[name].description or ""))
    return rows


def required(value: T | None, key: str) -> T:
    if value is None:
        raise Unavailable(
            f"No deployment found: `{key}` is not set. Start one with `talentloop up --detach`, "
            f"or name your own service in {variable(key)}."
        )
    return value


def load_settings(
    flags: Mapping[str, Any] | None = None, environ: Mapping[str, str] = os.environ
) -> Settings:
    """`flags` has dotted keys, such as {"funnel.l2": 50}."""
    known = {variable(key): key for key in keys()}
    if unknown := sorted(name for name in environ if name.startswith(PREFIX) and name not in known):
        raise InvalidInput(f"{unknown[0]} is not a setting. `talentloop settings` lists them.")
    given = {key: environ[name] for name, key in known.items() if environ.get(name)} | dict(flags or {})
    file = _read_toml(Path(given["config"])) if "config" in given else {}
    home = Path(given.get("home") or file.get("home") or Settings().home).expanduser().absolute()
    if "config" not in given and (home / "talentloop.toml").exists():
        file = _read_toml(home / "talentloop.toml")
    addresses = home / ADDRESSES_FILE
    local = _dotted(json.loads(addresses.read_bytes())) if addresses.exists() else {}
    for key in ("kafka.servers", "opensearch.url", "mlflow.url"):
        # The home's password is not for a server that the user names.
        if (file | given).get(key, local.get(key)) != local.get(key):
            local = {name: value for name, value in local.items() if name.split(".")[0] != key.split(".")[0]}
    tables: dict[str, Any] = {}
    for key, value in (local | file | given | {"home": home}).items():
        if key not in known.values():
            raise InvalidInput(f"`{key}` is not a setting. `talentloop settings` lists them.")
        table, _, name = key.rpartition(".")
        (tables.setdefault(table, {}) if table else tables)[name] = value
    try:
        return Settings.model_validate(tables)
    except ValidationError as error:
        raise InvalidInput(f"Bad setting {reasons(error)}") from None


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return _dotted(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError) as error:
        raise InvalidInput(f"Cannot read the settings in {path}: {error}") from None


def _dotted(tables: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in tables.items():
        flat |= {f"{name}.{key}": v for key, v in value.items()} if isinstance(value, dict) else {name: value}
    return flat
