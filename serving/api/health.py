"""How the deployment is doing. It answers also when a service is down, and says which."""

import asyncio
import time
from collections.abc import Awaitable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TypeVar

import httpx
from fastapi import APIRouter, Request
from opensearchpy import OpenSearchException
from prometheus_client.parser import text_string_to_metric_families
from pydantic import BaseModel, Field

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.opensearch.health import index_status
from talentloop.infra.process import metrics
from talentloop.infra.process.heartbeats import Pulse, heartbeat, pulses
from talentloop.infra.settings import Settings, required
from talentloop.infra.status import Building
from talentloop.schemas.errors import TalentloopError
from talentloop.schemas.scope import DEFAULT_TENANT
from talentloop.serving.api.access import Admin
from talentloop.serving.api.context import TheClients, TheEngine, TheStores
from talentloop.serving.api.summaries import Spread, spreads, totals

T = TypeVar("T")
router = APIRouter(tags=["health"])
PATIENCE_SECONDS = 4


class Backlog(BaseModel):
    waiting: int = Field(description="Events that the agents have yet to process.")
    oldest_seconds: float = Field(description="How long the oldest of them has waited.")


class Index(BaseModel):
    problem: str | None = Field(description="Why searches cannot be answered.")
    building: Building | None
    notices: list[str] = Field(description="Settings that are not in effect, and how to apply them.")


class Health(BaseModel):
    """A figure is null when its service does not answer.

    Lag, freshness and the figures of searches are the whole deployment's, so only the tenant `default` gets them.
    """

    services: dict[str, str | None] = Field(description="Null for a service that answers, else why not.")
    roles: dict[str, Pulse] | None = Field(description="By their heartbeats, which Redis holds.")
    index: Index | None
    model: str
    model_problem: str | None = Field(description="Why the champion is not the version that serves.")
    candidates: int | None
    lag: dict[str, Backlog] | None = Field(description="By topic.")
    freshness: dict[str, Spread] | None = Field(
        description="From Kafka to written, by topic, since the start of the agent at `streams.metrics_port`."
    )
    latency: dict[str, Spread] = Field(description="By stage, since this API process started.")
    searches: dict[str, int] = Field(description="By `ok` or the code of their error, in this process.")
    degraded: dict[str, int] = Field(description="Searches answered without a part, in this process.")

    def for_a_tenant(self) -> Self:
        """Without what others' traffic shows in, and without the services' addresses."""
        services = {
            name: why and "It does not answer. Tell the operator." for name, why in self.services.items()
        }
        index = self.index and Index(problem=self.index.problem, building=None, notices=[])
        shared: dict[str, object] = {
            "lag": None,
            "freshness": None,
            "latency": {},
            "searches": {},
            "degraded": {},
        }
        return self.model_copy(update={"services": services, "index": index, **shared})


class Monitor:
    """An async context manager. It sends the API's heartbeat, and keeps its clients, which are slow to make."""

    def __init__(self, settings: Settings, registry: Registry | None) -> None:
        self._settings = settings
        self._registry = registry
        self._http = httpx.AsyncClient(timeout=PATIENCE_SECONDS, trust_env=False)
        self._heartbeat = heartbeat(settings, "api")
        self._thread = ThreadPoolExecutor(1)
        self._reading: Future[dict[str, Backlog]] | None = None

    async def __aenter__(self) -> Self:
        await self._heartbeat.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._heartbeat.__aexit__(None, None, None)
        self._thread.shutdown(wait=False)
        await self._http.aclose()

    async def reach_mlflow(self) -> None:
        await required(self._registry, "mlflow.url").state()

    async def freshness(self) -> dict[str, Spread] | None:
        agent = self._settings.streams
        if not agent.metrics_port:
            return None
        try:
            answer = await self._http.get(
                httpx.URL(scheme="http", host=agent.metrics_host, port=agent.metrics_port)
            )
            families = text_string_to_metric_families(answer.raise_for_status().text)
        except httpx.HTTPError:
            return None
        (ours,) = metrics.FRESHNESS_SECONDS.describe()
        return spreads((family for family in families if family.name == ours.name), "topic")

    async def lag(self) -> dict[str, Backlog]:
        """One reading at a time, on its own thread: with Kafka down, each would tie up one that searches need."""
        if self._reading is None or self._reading.done():
            self._reading = self._thread.submit(self._backlogs)
        return await asyncio.wrap_future(self._reading)

    def _backlogs(self) -> dict[str, Backlog]:
        found = {topic: Backlog(waiting=0, oldest_seconds=0) for topic in kafka.agent_topics(self._settings)}
        left = kafka.backlog(self._settings)
        for partition, span in left.items():
            found[partition.topic].waiting += len(span)
        for record in kafka.read(self._settings, left, most=1):
            backlog = found[record.topic]
            backlog.oldest_seconds = max(backlog.oldest_seconds, time.time() - record.timestamp / 1000)
        return found


@router.get("/v1/health")
async def health(
    _: Admin, engine: TheEngine, clients: TheClients, stores: TheStores, request: Request
) -> Health:
    """Each service's and role's state, lag, freshness, and latency by stage."""
    monitor: Monitor = request.state.monitor
    services: dict[str, str | None] = dict.fromkeys(("kafka", "opensearch", "redis", "mlflow"))

    async def attempt(service: str, reading: Awaitable[T]) -> T | None:
        try:
            return await asyncio.wait_for(reading, PATIENCE_SECONDS)
        except TimeoutError:
            services[service] = f"No answer in {PATIENCE_SECONDS} s. Check it with `talentloop status`."
        except TalentloopError as error:
            services[service] = str(error)
        except OpenSearchException as error:
            services[service] = (
                f"The profiles cannot be read ({type(error).__name__}). See `talentloop status`."
            )
        return None

    lag, index, candidates, freshness, roles, _mlflow = await asyncio.gather(
        attempt("kafka", monitor.lag()),
        attempt("opensearch", index_status(clients.opensearch, clients.settings)),
        attempt("opensearch", stores.profiles.count()),
        monitor.freshness(),
        attempt("redis", pulses(clients.redis, clients.settings)),
        attempt("mlflow", monitor.reach_mlflow()),
    )
    champion = await engine.champions.of(stores.scope.tenant)
    found = Health(
        services=services,
        roles=roles,
        index=index and Index(problem=index.problem, building=Building.of(index), notices=index.notices),
        model=champion.model.version,
        model_problem=champion.problem,
        candidates=candidates,
        lag=lag,
        freshness=freshness,
        latency=spreads(metrics.STAGE_SECONDS.collect(), "stage"),
        searches=totals(metrics.SEARCHES.collect(), "outcome"),
        degraded=totals(metrics.DEGRADED.collect(), "part"),
    )
    return found if stores.scope.tenant == DEFAULT_TENANT else found.for_a_tenant()
