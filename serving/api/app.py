"""Puts the routes together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from talentloop.infra.clients import Clients
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.process import interpreter
from talentloop.infra.settings import Settings
from talentloop.infra.stores.api_keys import Keys
from talentloop.schemas.response import Failure
from talentloop.schemas.search import Search
from talentloop.schemas.specifications import components
from talentloop.serving.api import (
    console,
    dead_letters,
    directory,
    events,
    health,
    jobs,
    me,
    models,
    people,
    pipeline,
    privacy,
    probes,
    saved_searches,
    search,
    specifications,
    uploads,
    webhooks,
)
from talentloop.serving.api.access import Authoriser
from talentloop.serving.api.failures import handle_failures
from talentloop.serving.api.tokens import Tokens
from talentloop.serving.search.engine import Engine

ROUTES = (
    events,
    uploads,
    webhooks,
    search,
    saved_searches,
    directory,
    people,
    jobs,
    pipeline,
    privacy,
    models,
    me,
    health,
    dead_letters,
    probes,
    specifications,
    console,
)
BODIES = (Search, *(model for routes in ROUTES for model in getattr(routes, "BODIES", ())))
"""The schemas that routes name through `bodies.takes`."""


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        document["components"]["schemas"] |= components(*BODIES)
        return document


def create_app(settings: Settings) -> FastAPI:
    """Reaches no service until it is started."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, object]]:
        async with (
            Clients(settings) as clients,
            Engine(clients) as engine,
            Registry(settings) if settings.mlflow.url else nullcontext() as registry,
            health.Monitor(settings, registry) as monitor,
        ):
            keys = Keys(clients.opensearch, settings)
            await keys.ensure()
            await clients.tenants.ensure()
            tokens = Tokens(settings.tokens) if settings.tokens.jwks_url else None
            interpreter.settle()
            yield {
                "clients": clients,
                "engine": engine,
                "authoriser": Authoriser(keys, clients.tenants, tokens, settings.api.requests_per_second),
                "registry": registry,
                "monitor": monitor,
            }

    app = _Api(
        title="talentloop",
        version=version("talentloop"),
        description="Candidate search that learns from what recruiters do. Kafka is in /asyncapi.json.",
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        # Both pages would load scripts from elsewhere.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
    )
    handle_failures(app)
    for routes in ROUTES:
        app.include_router(routes.router)
    app.mount("/console", console.files)
    return app
