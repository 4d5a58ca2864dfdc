"""What a deployment says of itself, local or not."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

import httpx
from pydantic import BaseModel

from talentloop.infra import local
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.local.wiring import metrics_urls
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.settings import Settings, required
from talentloop.infra.stores.profiles import Profiles
from talentloop.schemas.errors import TalentloopError, Unavailable

T = TypeVar("T")


class Status(BaseModel):
    """A figure is None when its service does not answer, and `problems` says why."""

    api: str | None
    api_key: str | None
    kafka: str
    opensearch: str | None
    mlflow: str | None
    model_name: str
    topics: dict[str, str]
    pids: dict[str, int]
    metrics: dict[str, str]
    candidates: int | None
    lag: int | None
    model: str | None
    """The version that serves."""
    champion: str | None
    challenger: str | None
    refused: str | None
    """Why the champion is not the one that serves."""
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
    lag = await attempt(asyncio.to_thread(kafka.lag, settings))
    candidates, aliases, model = await asyncio.gather(
        attempt(_candidates(settings)), attempt(_aliases(settings)), attempt(_serving(settings))
    )
    aliases = aliases or {}
    return Status(
        api=public_url(settings.api.url),
        api_key=local.api_key(settings),
        kafka=servers,
        opensearch=public_url(settings.opensearch.url),
        mlflow=public_url(settings.mlflow.url),
        model_name=settings.model_name,
        topics=settings.topics._asdict(),
        pids=pids,
        metrics=metrics_urls(settings) if pids else {},
        candidates=candidates,
        lag=None if lag is None else sum(lag.values()),
        model=model,
        champion=aliases.get("champion"),
        challenger=aliases.get("challenger"),
        refused=aliases.get("refused"),
        problems=problems,
    )


async def _candidates(settings: Settings) -> int:
    async with opensearch.connect(settings) as client:
        profiles = Profiles(client, settings)
        if not await client.indices.exists(index=profiles.index):
            return 0
        await profiles.refresh()
        return await profiles.count()


async def _aliases(settings: Settings) -> dict[str, str | None]:
    async with Registry(settings) as registry:
        return await registry.status()


async def _serving(settings: Settings) -> str | None:
    if not settings.api.url:
        return None
    try:
        async with httpx.AsyncClient(timeout=5, trust_env=not local.pids(settings)) as http:
            return str((await http.get(f"{settings.api.url}/readyz")).raise_for_status().json()["model"])
    except httpx.HTTPError as error:
        raise Unavailable(
            f"The API at {public_url(settings.api.url)} is not ready ({type(error).__name__})."
        ) from None


def public_url(url: str | None) -> str | None:
    """Without any password."""
    return url and str(httpx.URL(url).copy_with(userinfo=b""))
