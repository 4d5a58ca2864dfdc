"""Puts the routes together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from talentloop.infra.keys import Keys
from talentloop.infra.settings import Settings
from talentloop.schemas.response import Failure
from talentloop.schemas.search import Search
from talentloop.serving.api import events, probes, search
from talentloop.serving.api.access import Doorkeeper
from talentloop.serving.api.failures import handle_failures
from talentloop.serving.engine import Engine

ROUTERS = (events.router, search.router, probes.router)
BODIES = (events.Events, Search)
"""The schemas that routes name through `bodies.takes`."""


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        _, bodies = models_json_schema(
            [(model, "validation") for model in BODIES], ref_template="#/components/schemas/{model}"
        )
        document["components"]["schemas"] |= bodies["$defs"]
        return document


def create_app(settings: Settings) -> FastAPI:
    """Reaches no service until it is started."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, object]]:
        async with Engine(settings) as engine:
            keys = Keys(engine.client, settings)
            await keys.ensure()
            yield {"engine": engine, "doorkeeper": Doorkeeper(keys, settings.api.requests_per_second)}

    app = _Api(
        title="talentloop",
        version=version("talentloop"),
        lifespan=lifespan,
        # Both pages would load scripts from elsewhere.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
    )
    handle_failures(app)
    for router in ROUTERS:
        app.include_router(router)
    return app
