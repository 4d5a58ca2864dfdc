"""Every tenant's champion, kept current in the background, so that MLflow is not on a request's path."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Self

from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.process.loops import every
from talentloop.infra.settings import Settings, required
from talentloop.infra.settings.text import TextSettings
from talentloop.schemas.errors import TalentloopError, Unavailable
from talentloop.schemas.scope import DEFAULT_TENANT
from talentloop.serving.models.cache import ModelCache, cached_tenants
from talentloop.serving.models.tenant_champion import IndexReady, TenantChampion
from talentloop.serving.models.version import Model

FIRST_LOOK_SECONDS = 10
LOADED_TENANTS = 100
"""Tenants whose own champion stays in memory. The one that searched longest ago makes room."""


class Champions:
    """An async context manager. A poll makes the same few requests however many tenants there are."""

    deployment: TenantChampion
    """The tenant `default`'s, with which every other tenant starts."""

    def __init__(
        self,
        settings: Settings,
        index_ready: IndexReady,
        text_in_service: Callable[[], Awaitable[TextSettings]] | None = None,
    ) -> None:
        """`text_in_service` names the encoder of the live index, which lags `settings.text` during a rebuild."""
        self._settings = settings.for_tenant(DEFAULT_TENANT)
        self._index_ready = index_ready
        self._text_in_service = text_in_service
        self._registry = Registry(self._settings) if settings.mlflow.url else None
        self._trained: dict[str, int] = dict.fromkeys(cached_tenants(settings), 0)
        """The tenants that have versions of their own, and when each last changed."""
        self._loaded: dict[str, asyncio.Task[TenantChampion]] = {}
        self._stale: set[str] = set()
        self._polls = 0
        self._looked = asyncio.Event()

    async def __aenter__(self) -> Self:
        with suppress(Unavailable):
            self._settings = await self._settings_in_service()
        self.deployment = await self._start_deployment(self._settings)
        self._task = asyncio.create_task(every(self._settings.learning.poll_seconds, self._poll))
        # A process with nothing on disk should not answer from the cold start while there is a champion.
        with suppress(TimeoutError):
            await asyncio.wait_for(
                self._looked.wait(), 1 if self.deployment.model.folder else FIRST_LOOK_SECONDS
            )
        return self

    async def __aexit__(self, *_: object) -> None:
        tasks = [self._task, *self._loaded.values()]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        if self._registry:
            await self._registry.mlflow.close()

    async def of(self, tenant: str) -> TenantChampion:
        """Waits only to load a tenant's own champion, for its first search."""
        if tenant == DEFAULT_TENANT:
            return self.deployment
        if tenant not in self._trained:
            return self._starting(tenant)
        loading = (
            self._loaded.pop(tenant) if tenant in self._loaded else asyncio.create_task(self._load(tenant))
        )
        self._loaded[tenant] = loading
        if len(self._loaded) > LOADED_TENANTS:
            del self._loaded[next(iter(self._loaded))]
        return await asyncio.shield(loading)

    def _starting(self, tenant: str) -> TenantChampion:
        registry = self._registry.of(tenant) if self._registry else None
        return TenantChampion(self._settings.for_tenant(tenant), registry, self._index_ready, self.deployment)

    async def _load(self, tenant: str) -> TenantChampion:
        champion = self._starting(tenant)
        self._stale.add(tenant)
        await champion.restore()
        try:
            async with asyncio.timeout(FIRST_LOOK_SECONDS):
                if not await self._follow(tenant, champion):
                    return self._starting(tenant)
        except (TalentloopError, OSError) as error:  # the next poll tries again
            if not champion.own:
                champion.problem = f"This tenant's own champion is not loaded yet ({type(error).__name__})."
        return champion

    async def _poll(self) -> None:
        try:
            await self._follow_encoder()
            if self._registry:
                # A registry that has lost our model is no instruction to forget what was learned.
                if state := await self._registry.existing_state():
                    await self.deployment.follow(state)
                await self._follow_tenants(self._registry)
        finally:
            self._looked.set()

    async def _follow_encoder(self) -> None:
        with suppress(Unavailable):
            if (settings := await self._settings_in_service()).text != self._settings.text:
                self.deployment, self._settings = await self._start_deployment(settings), settings
                self._loaded.clear()

    async def _follow_tenants(self, registry: Registry) -> None:
        since = max(self._trained.values(), default=0)
        changed = {tenant: at async for tenant, at, _ in registry.tenants(since)}
        self._stale |= {tenant for tenant, at in changed.items() if self._trained.get(tenant) != at}
        self._trained |= changed
        self._stale &= self._loaded.keys()
        # A deletion, or an alias moved in MLflow, shows in no list of changes: the tenants take turns.
        self._polls += 1
        turns = sorted(self._trained if self._polls % 2 else self._loaded)
        for tenant in self._stale.union(turns[self._polls // 2 % len(turns) :][:1] if turns else ()):
            loading = self._loaded.get(tenant)
            await self._follow(tenant, loading.result() if loading and loading.done() else None)

    async def _follow(self, tenant: str, champion: TenantChampion | None) -> bool:
        """Whether the tenant still has versions of its own."""
        state = await required(self._registry, "mlflow.url").of(tenant).existing_state()
        if state is None:
            self._trained.pop(tenant, None)
            self._loaded.pop(tenant, None)
            ModelCache(self._settings.for_tenant(tenant)).clear()
        elif champion:
            await champion.follow(state)
            self._stale.discard(tenant)
        return state is not None

    async def _settings_in_service(self) -> Settings:
        if not self._text_in_service:
            return self._settings
        return self._settings.model_copy(update={"text": await self._text_in_service()})

    async def _start_deployment(self, settings: Settings) -> TenantChampion:
        cold_start = await asyncio.to_thread(Model.cold_start, settings)
        champion = TenantChampion(settings, self._registry, self._index_ready, cold_start)
        await champion.restore()
        return champion
