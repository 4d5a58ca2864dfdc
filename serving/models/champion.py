"""Follows the registry's aliases in the background, so that MLflow is never on a request's path."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Self

from talentloop.infra.mlflow.registry import REFUSED, Registry, State
from talentloop.infra.settings import Settings, required
from talentloop.schemas.errors import NotFound, Unavailable
from talentloop.schemas.manifest import COLD_START
from talentloop.serving.models.cache import ModelCache, load_version
from talentloop.serving.models.version import Model, Refused

__all__ = ["Champion", "load_version"]
log = logging.getLogger(__name__)

FIRST_LOOK_SECONDS = 10
RETRY_REFUSED_SECONDS = 60
LOADED = 4


class Champion:
    """An async context manager. Read `model` once for each search: it is replaced whole, never changed."""

    model: Model

    def __init__(self, settings: Settings, index_ready: Callable[[str], Awaitable[bool]]) -> None:
        self.challenger: Model | None = None
        self.problem: str | None = None
        """Why `model` is not the version that the alias names."""
        self._settings = settings
        self._index_ready = index_ready
        self._cache = ModelCache(settings)
        self._registry = Registry(settings) if settings.mlflow.url else None
        self._loaded: dict[str, Model] = {}
        self._refusals: dict[str, tuple[float, str]] = {}
        self._looked = asyncio.Event()

    async def __aenter__(self) -> Self:
        self._cold_start = self.model = await asyncio.to_thread(Model.cold_start, self._settings)
        try:
            kept = await asyncio.to_thread(self._cache.last_good)
            if kept and await self._can_switch(kept):
                self.model = kept
        except (Refused, Unavailable) as error:
            self._report(str(error))
        self._task = asyncio.create_task(self._follow())
        # A process with nothing on disk should not answer from the cold start while there is a champion.
        with suppress(TimeoutError):
            await asyncio.wait_for(
                self._looked.wait(), FIRST_LOOK_SECONDS if self.model.folder is None else 1
            )
        return self

    async def __aexit__(self, *_: object) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])
        if self._registry:
            await self._registry.mlflow.close()

    @property
    def degraded(self) -> list[str]:
        return ["champion"] if self.problem else []

    async def version(self, version: str) -> Model:
        """Any version, for looking back. Only this may wait for MLflow."""
        for model in (self.model, self.challenger, self._cold_start, self._loaded.get(version)):
            if model and model.version == version:
                return model
        model = await self._cache.get(required(self._registry, "mlflow.url"), version)
        self._loaded = dict([*self._loaded.items(), (version, model)][-LOADED:])
        return model

    async def _follow(self) -> None:
        failure = None
        while self._registry:
            try:
                # A registry that has lost our model is no instruction to forget what was learned.
                if state := await self._registry.existing_state():
                    await self._follow_champion(self._registry, state)
                    await self._follow_challenger(self._registry, state)
                failure = None
            except Exception as error:
                if failure != str(error):
                    log.warning(
                        "Cannot follow the registry; model %s serves on: %s", self.model.version, error
                    )
                failure = str(error)
            self._looked.set()
            await asyncio.sleep(self._settings.learning.poll_seconds)
        self._looked.set()

    async def _follow_champion(self, registry: Registry, state: State) -> None:
        try:
            wanted = await self._admit(registry, state.champion)
            if await self._can_switch(wanted):
                self._serve(wanted)
                self._report(None)
                return
            self._report(
                f"Model {wanted.version} serves once the retrain role has built its encoder's index."
            )
        except Refused as refusal:
            self._report(str(refusal))
        if self.model is self._cold_start:
            # A new worker should serve what its peers kept.
            for version in reversed(state.lineage[:-1]):
                with suppress(Refused, NotFound):
                    earlier = await self._admit(registry, version)
                    if await self._can_switch(earlier):
                        self._serve(earlier)
                        return

    async def _follow_challenger(self, registry: Registry, state: State) -> None:
        challenger = None
        if state.challenger not in (None, self.model.version) and self._settings.learning.trial != "off":
            with suppress(Refused):
                challenger = await self._admit(registry, str(state.challenger))
        # A trial reorders the champion's pool, which says nothing about another encoder.
        self.challenger = (
            challenger if challenger and challenger.encoder.id == self.model.encoder.id else None
        )

    async def _admit(self, registry: Registry, number: str) -> Model:
        for model in (self.model, self.challenger, self._cold_start):
            if model and model.version == number:
                return model
        version = await registry.version(number)
        if version.objection:
            raise Refused(version.objection)
        until, why = self._refusals.get(number, (0, ""))
        if time.monotonic() < until:
            raise Refused(why)
        try:
            model = await self.version(number)
        except Refused as refusal:
            self._refusals[number] = (time.monotonic() + RETRY_REFUSED_SECONDS, str(refusal))
            with suppress(Unavailable):  # a worker may have only the right to read
                await registry.tag(number, REFUSED, str(refusal)[:2000])
            raise
        if REFUSED in version.tags:
            with suppress(Unavailable, NotFound):
                await registry.tag(number, REFUSED, None)
        return model

    async def _can_switch(self, model: Model) -> bool:
        return model.encoder.id == self.model.encoder.id or await self._index_ready(model.encoder.id)

    def _serve(self, model: Model) -> None:
        if model is not self.model:
            self.model = model
            log.info(
                "Serving model %s", model.version if model.version != COLD_START else "0, the cold start"
            )
            self._cache.remember(model)

    def _report(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            log.warning("%s Model %s serves on.", problem, self.model.version)
        self.problem = problem
