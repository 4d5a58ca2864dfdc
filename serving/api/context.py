"""What a route works with. The scope, the settings and the stores follow from the key, so name its role first."""

from typing import Annotated

from fastapi import Depends, Request

from talentloop.infra.clients import Clients
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.infra.stores.api_keys import Key
from talentloop.schemas.scope import Scope, lowered
from talentloop.serving.search.engine import Engine


async def _engine(request: Request) -> Engine:
    engine: Engine = request.state.engine
    return engine


async def _clients(request: Request) -> Clients:
    clients: Clients = request.state.clients
    return clients


async def _scope(request: Request) -> Scope:
    key: Key = request.state.key
    opened = (
        None if key.role == "admin" else lowered((await _clients(request)).settings.search.open_attributes)
    )
    return Scope(key.tenant, lowered(key.groups), opened)


async def _settings(request: Request) -> Settings:
    return (await _clients(request)).settings.for_tenant(request.state.key.tenant)


async def _stores(request: Request) -> Stores:
    return (await _clients(request)).stores(await _scope(request))


TheEngine = Annotated[Engine, Depends(_engine)]
TheClients = Annotated[Clients, Depends(_clients)]
TheScope = Annotated[Scope, Depends(_scope)]
TheSettings = Annotated[Settings, Depends(_settings)]
"""For the key's tenant."""
TheStores = Annotated[Stores, Depends(_stores)]
"""They reach only what the key may see."""
