"""Model versions: what the gate found, and moving the champion."""

import asyncio
import json
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field

from talentloop.infra.mlflow.registry import Move, Registry, Version
from talentloop.infra.settings import Settings, required
from talentloop.infra.status import public_url
from talentloop.infra.stores.api_keys import Key
from talentloop.schemas.base import Name, Strict
from talentloop.schemas.errors import NotFound
from talentloop.serving.api.access import Admin
from talentloop.serving.api.bodies import parsed, takes
from talentloop.serving.api.context import TheEngine

router = APIRouter(tags=["models"])
MEASURED = 20


class Models(BaseModel):
    serving: str = Field(description="The version that this process ranks with.")
    champion: str
    challenger: str | None
    refused: str | None = Field(description="Why the champion is not served.")
    versions: list[Version] = Field(description='Newest first, without "0", the cold start.')
    metrics: dict[str, dict[str, float]] = Field(description=f"By version, for the newest {MEASURED}.")
    moves: list[Move] = Field(description="Oldest first.")
    mlflow: str = Field(description="The model's page in MLflow.")


class GateCheck(BaseModel):
    name: str
    passed: bool
    detail: str


class Curve(BaseModel):
    title: str
    x: str
    y: str
    points: list[tuple[float, float]]


class Report(BaseModel):
    """The tables are empty for a version that `talentloop train` did not make."""

    version: Version
    metrics: dict[str, float]
    mlflow: dict[str, str] = Field(description="The pages of its `version` and its `run`.")
    gate: list[GateCheck] = []
    curves: list[Curve] = []
    importance: dict[str, float] = Field({}, description="The spread of what each feature adds to L1.")
    data: dict[str, dict[str, Any]] = Field({}, description="What it learned from, and was judged on.")


class Why(Strict):
    reason: Name | None = Field(None, description="Needed to promote a version that failed the gate.")


async def _registry(_: Admin, request: Request) -> Registry:
    registry: Registry | None = request.state.registry
    return required(registry, "mlflow.url")


TheRegistry = Annotated[Registry, Depends(_registry)]


@router.get("/v1/models")
async def models(engine: TheEngine, registry: TheRegistry) -> Models:
    """The versions, the aliases, and every promotion and rollback."""
    status, state, versions = await asyncio.gather(registry.status(), registry.state(), registry.versions())
    metrics = {}
    for version in versions[:MEASURED]:
        with suppress(NotFound):
            metrics[version.version] = await registry.metrics(version) if version.run_id else {}
    return Models(
        serving=engine.champion.model.version,
        champion=state.champion,
        challenger=state.challenger,
        refused=status["refused"],
        versions=versions,
        metrics=metrics,
        moves=state.moves,
        mlflow=_page(engine.settings, "models", *([registry.name] if versions else [])),
    )


@router.get("/v1/models/{version}")
async def report(engine: TheEngine, registry: TheRegistry, version: str) -> Report:
    """One version's gate results, metrics and learning curves."""
    found = await registry.version(version)
    pages = {"version": _page(engine.settings, "models", registry.name, "versions", found.version)}
    tables: dict[str, Any] = {"metrics": {}}
    with suppress(NotFound):
        if found.run_id:
            run = (await registry.mlflow.get("runs/get", run_id=found.run_id))["run"]["info"]
            pages["run"] = _page(engine.settings, "experiments", run["experiment_id"], "runs", found.run_id)
            tables["metrics"] = await registry.metrics(found)
            for name in ("gate", "curves", "importance", "data"):
                with suppress(NotFound):
                    tables[name] = json.loads(
                        await registry.mlflow.download(run["artifact_uri"], f"{name}.json")
                    )
    return Report(version=found, mlflow=pages, **tables)


@router.post("/v1/models/{version}/promote", openapi_extra=takes("Why"))
async def promote(
    key: Admin, engine: TheEngine, registry: TheRegistry, version: str, request: Request
) -> Move:
    """Makes a version the champion. Workers swap to it within seconds."""
    reason = await _reason(request)
    # Refused here, with the reason, and not a moment later by every worker.
    await engine.champion.version(version)
    return await registry.promote(version, by=_signed(key), reason=reason)


@router.post("/v1/rollback", openapi_extra=takes("Why"))
async def rollback(key: Admin, registry: TheRegistry, request: Request) -> Move:
    """Returns to the champion before this one."""
    return await registry.rollback(by=_signed(key), reason=await _reason(request))


async def _reason(request: Request) -> str | None:
    sent = request.headers.get("content-length", "0") != "0" or "transfer-encoding" in request.headers
    return (await parsed(request, Why)).reason if sent else None


def _signed(key: Key) -> str:
    return f"{key.name} (key {key.id})"


def _page(settings: Settings, *parts: str) -> str:
    server = (public_url(settings.mlflow.url) or "").rstrip("/")
    return f"{server}/#/{'/'.join(quote(part, safe='') for part in parts)}"
