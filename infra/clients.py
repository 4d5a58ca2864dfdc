"""One process's connections to the services, which all its requests share."""

from contextlib import AsyncExitStack
from typing import Self

from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.infra.stores.tenants import Tenants
from talentloop.schemas.scope import Scope

OPENSEARCH_SECONDS = 15


class Clients:
    """An async context manager. It reaches no service until one is used."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.opensearch = opensearch.connect(settings, OPENSEARCH_SECONDS)
        self.redis = redis.connect(settings)
        self.publisher = Publisher(settings)
        self.tenants = Tenants(self.opensearch, settings)

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            for client in (self.opensearch, self.redis, self.publisher):
                await stack.enter_async_context(client)
            self._open = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._open.aclose()

    def stores(self, scope: Scope) -> Stores:
        return Stores(self.opensearch, self.settings, scope)
