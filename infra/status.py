"""What a deployment says of itself, local or not."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
from pydantic import BaseModel

from talentloop.infra import local
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.connection import plain_options
from talentloop.infra.kafka.tenant_lag import tenant_lag
from talentloop.infra.local.home import Home
from talentloop.infra.local.wiring import Wiring, metrics_urls
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch.health import IndexStatus, index_status
from talentloop.infra.process.heartbeats import Pulse, pulses
from talentloop.infra.process.proxies import bypass_for_loopback
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import Settings, required
from talentloop.infra.stores import Stores
from talentloop.schemas.errors import TalentloopError, Unavailable
from talentloop.schemas.scope import DEFAULT_TENANT

T = TypeVar("T")


class Building(BaseModel):
    """How far `streams` has come with a new search index, in profiles of every tenant."""

    done: int
    total: int

    @classmethod
    def of(cls, index: IndexStatus | None) -> Self | None:
        return cls(done=index.building[0], total=index.building[1]) if index and index.building else None


class Status(BaseModel):
    """A figure is None when its service does not answer, and `problems` says why.

    `api_key`, `kafka_options` and the credentials in the URLs are given only for a local deployment's own.
    """

    api: str | None
    api_key: str | None
    kafka: str
    kafka_options: dict[str, Any]
    """What kafka-python needs beside `bootstrap_servers`."""
    kafka_properties: Path | None
    """The same as a file, for Kafka's own tools."""
    opensearch: str | None
    mlflow: str | None
    model_name: str
    topics: dict[str, str]
    pids: dict[str, int]
    metrics: dict[str, str]
    candidates: int | None
    lag: int | None
    """The tenant's own. For `default`, the whole deployment's."""
    building: Building | None
    model: str | None
    """The version that serves."""
    champion: str | None
    challenger: str | None
    refused: str | None
    """Why the champion is not the one that serves."""
    roles: dict[str, Pulse] | None
    notices: list[str]
    """Settings that are not in effect, and how to apply them."""
    problems: list[str]


async def read_status(settings: Settings) -> Status:
    servers = required(settings.kafka.servers, "kafka.servers")
    pids = local.pids(settings)
    problems: list[str] = []
    if local.was_killed(settings):
        advice = "`talentloop up --detach` recovers it, with its data."
        if not pids:
            raise Unavailable(f"The deployment in {settings.home} was killed. {advice}")
        problems.append(f"The supervisor was killed, so nothing is restarted. {advice}")

    async def attempt(reading: Awaitable[T]) -> T | None:
        try:
            return await reading
        except TalentloopError as error:
            problems.append(str(error))
            return None

    # Lag first: whoever waits for it to reach 0 then gets a count that includes those events.
    lag = await attempt(asyncio.to_thread(_lag, settings))
    index, candidates, aliases, serving, roles, notices = await asyncio.gather(
        attempt(_index(settings)),
        attempt(_candidates(settings)),
        attempt(_aliases(settings)),
        attempt(_serving(settings)),
        attempt(_roles(settings)),
        attempt(asyncio.to_thread(lambda: [] if lag is None else kafka.shortcomings(settings))),
    )
    if index and index.problem and not any(index.problem in problem for problem in problems):
        problems.append(index.problem)
    problems += [pulse.problem for pulse in (roles or {}).values() if pulse.problem]
    aliases, serving = aliases or {}, serving or {}
    home = Home(settings.home)
    own = Wiring.read(home).services if pids else []
    operator = settings.tenant == DEFAULT_TENANT
    if not operator:  # The API's probe speaks of the deployment's model.
        serving = {"model": None if aliases.get("refused") else aliases.get("champion")}
    return Status(
        api=public_url(settings.api.url),
        api_key=local.api_key(settings) if operator else None,
        kafka=servers,
        kafka_options=plain_options(settings.kafka) if "kafka" in own else _without_password(settings),
        kafka_properties=home.kafka_properties if home.kafka_properties.exists() and pids else None,
        opensearch=settings.opensearch.url_with_credentials
        if "opensearch" in own
        else settings.opensearch.url,
        mlflow=settings.mlflow.url_with_credentials if "mlflow" in own else settings.mlflow.url,
        model_name=settings.model_name,
        topics=settings.topics._asdict(),
        pids=pids,
        metrics=metrics_urls(settings) if pids else {},
        candidates=candidates,
        lag=lag,
        building=Building.of(index) if operator else None,
        model=serving.get("model"),
        champion=aliases.get("champion"),
        challenger=aliases.get("challenger"),
        refused=aliases.get("refused") or serving.get("refused"),
        roles=roles,
        notices=[*(notices or ()), *(index.notices if index else ())],
        problems=list(dict.fromkeys(problems)),
    )


def _lag(settings: Settings) -> int:
    return sum(kafka.lag(settings).values()) if settings.tenant == DEFAULT_TENANT else tenant_lag(settings)


def _without_password(settings: Settings) -> dict[str, Any]:
    return {name: value for name, value in plain_options(settings.kafka).items() if "password" not in name}


async def _roles(settings: Settings) -> dict[str, Pulse]:
    async with redis.connect(settings, timeout=5) as client:
        return await pulses(client, settings, local.started_roles(settings) or ["streams"])


async def _index(settings: Settings) -> IndexStatus:
    async with opensearch.connect(settings) as client:
        return await index_status(client, settings)


async def _candidates(settings: Settings) -> int:
    async with opensearch.connect(settings) as client:
        profiles = Stores(client, settings).profiles
        if not await client.indices.exists(index=profiles.index):
            return 0
        await profiles.refresh()
        return await profiles.count()


async def _aliases(settings: Settings) -> dict[str, str | None]:
    async with Registry(settings) as registry:
        return await registry.status()


async def _serving(settings: Settings) -> dict[str, str | None]:
    if not settings.api.url:
        return {}
    bypass_for_loopback(settings.api.url)
    try:
        async with httpx.AsyncClient(timeout=5) as http:
            answer = await http.get(f"{settings.api.url}/readyz")
        if answer.is_success:
            return dict(answer.json())
        cause = answer.json()["error"]["message"]
    except (httpx.HTTPError, ValueError, KeyError) as error:
        cause = f"It does not answer as talentloop does ({type(error).__name__})."
    raise Unavailable(f"The API at {public_url(settings.api.url)} is not ready. {cause}")


def public_url(url: str | None) -> str | None:
    """Without any password."""
    return url and str(httpx.URL(url).copy_with(userinfo=b""))
