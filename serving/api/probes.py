"""Routes for supervisors and Prometheus. They take no key, and tell nothing about people."""

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from talentloop.infra.opensearch.health import index_status
from talentloop.schemas.errors import Unavailable
from talentloop.serving.api.context import TheClients, TheEngine

router = APIRouter(tags=["probes"])


@router.get("/healthz")
async def alive() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/readyz")
async def ready(engine: TheEngine, clients: TheClients) -> dict[str, str]:
    """Searches are answered, by this model version. `refused` says why that is not the champion."""
    if problem := (await index_status(clients.opensearch, clients.settings)).problem:
        raise Unavailable(problem)
    if not await engine.ready():
        raise Unavailable(
            "The search index of the serving model's encoder is not built yet. Check that the `streams` role runs."
        )
    champion = engine.champions.deployment
    return {"status": "ok", "model": champion.model.version} | (
        {"refused": champion.problem} if champion.problem else {}
    )


@router.get("/metrics", response_class=Response)
async def metrics() -> Response:
    """In Prometheus's text format."""
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
