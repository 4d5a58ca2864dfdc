"""One tenant's champion in a worker, and the versions that are tried against it."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from talentloop.infra.mlflow.records import REFUSED, State, Version
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.settings import Settings, required
from talentloop.schemas.errors import NotFound, Unavailable
from talentloop.schemas.manifest import COLD_START
from talentloop.serving.models.cache import ModelCache
from talentloop.serving.models.version import INHERITED, Model, Refused

log = logging.getLogger(__name__)

RETRY_REFUSED_SECONDS = 60
LOADED = 4
IndexReady = Callable[[str], Awaitable[bool]]
"""Whether the index of the encoder with this id is whole."""


class Rival(NamedTuple):
    model: Model
    mode: Literal["shadow", "interleave"]


class TenantChampion:
    """Read `model` once for each search: it is replaced whole, never changed. `Champions` keeps it current."""

    def __init__(
        self,
        settings: Settings,
        registry: Registry | None,
        index_ready: IndexReady,
        start: "Model | TenantChampion",
    ) -> None:
        """`start` is version 0: the cold start for the deployment, and the deployment's champion for a tenant."""
        self.challenger: Model | None = None
        self.problem: str | None = None
        """Why `model` is not the version that the alias names."""
        self._settings = settings
        self._registry = registry
        self._index_ready = index_ready
        self._start = start
        self._cache = ModelCache(settings)
        self.own: Model | None = None
        """None while version 0 serves."""
        self._holdout: tuple[Model, datetime] | None = None
        self._loaded: dict[str, Model] = {}
        self._refusals: dict[str, tuple[float, str]] = {}

    @property
    def model(self) -> Model:
        return self.own or self._version_zero

    @property
    def degraded(self) -> list[str]:
        return ["champion"] if self.problem else []

    def rival(self, seed: int) -> Rival | None:
        """What the search with this seed tries: the challenger, the champion before this one, or nothing."""
        learning, draw = self._settings.learning, seed % 10_000 / 10_000
        if self.challenger and learning.trial != "off" and draw < learning.trial_share:
            return Rival(self.challenger, learning.trial)
        if self._holdout and draw >= 1 - learning.holdout_share and datetime.now(UTC) < self._holdout[1]:
            return Rival(self._holdout[0], "interleave")
        return None

    async def version(self, version: str) -> Model:
        """Any of the tenant's versions, for looking back. Only this and `comparable` may wait for MLflow."""
        if model := self._held(version) or self._loaded.get(version):
            return model
        if version.startswith(INHERITED):
            # The deployment's other versions are another tenant's, so only the one in service is open.
            return self._version_zero
        model = await self._cache.get(required(self._registry, "mlflow.url"), version)
        self._loaded = dict([*self._loaded.items(), (version, model)][-LOADED:])
        return model

    async def comparable(self, version: str) -> Model:
        """A version to search with. Raises Refused, with the reason, if it cannot search now."""
        model = await self.version(version)
        if model.encoder.id != self.model.encoder.id and not await self._index_ready(model.encoder.id):
            raise Refused(
                f"Model {model.version} has an encoder of its own, and can search only once that encoder's index "
                "is built. That happens when it is promoted."
            )
        return model

    async def restore(self) -> None:
        """Serve what this machine served last, which needs no MLflow."""
        try:
            kept = await asyncio.to_thread(self._cache.last_good)
            if kept and await self._searchable(kept):
                self.own = kept
        except (Refused, Unavailable) as error:
            self._report(str(error))

    async def follow(self, state: State) -> None:
        registry = required(self._registry, "mlflow.url")
        await self._follow_champion(registry, state)
        trying = self._settings.learning.trial != "off"
        self.challenger = await self._triable(registry, state.challenger if trying else None)
        await self._follow_holdout(registry, state)

    @property
    def _version_zero(self) -> Model:
        return self._start if isinstance(self._start, Model) else self._start.model.inherited()

    def _held(self, version: str) -> Model | None:
        if version == COLD_START:
            return self._version_zero
        held = (self.model, self.challenger, self._holdout[0] if self._holdout else None)
        return next((model for model in held if model and model.version == version), None)

    async def _follow_champion(self, registry: Registry, state: State) -> None:
        if state.champion == COLD_START:
            problem = await self._switch(registry, None)
        elif state.deleted:
            problem = await registry.problem(state)
        else:
            version = await registry.version(state.champion)
            problem = version.objection or await self._switch(registry, version)
        if problem and self.own and not await self._searchable(self.own):
            self._serve(None)
        if problem and (self.own is None or (state.deleted and self.own.version == state.champion)):
            # A new worker should serve what its peers kept. None of them drops a trained version for version 0.
            async for earlier in registry.servable(state, refused=True):
                if earlier is None or not await self._switch(registry, earlier):
                    break
        self._report(problem)

    async def _follow_holdout(self, registry: Registry, state: State) -> None:
        learning, holdout = self._settings.learning, None
        last = state.moves[-1] if state.moves else None
        if last and last.action == "promote" and last.version == self.model.version != COLD_START:
            ends = last.at + timedelta(days=learning.holdout_days)
            watching = learning.holdout_share and datetime.now(UTC) < ends
            if watching and (before := await self._triable(registry, last.previous)):
                holdout = (before, ends)
        self._holdout = holdout

    async def _triable(self, registry: Registry, number: str | None) -> Model | None:
        if number is None or number == self.model.version:
            return None
        with suppress(Refused, NotFound):
            model = self._held(number)
            if not model and not (version := await registry.version(number)).objection:
                model = await self._admit(registry, version)
            # A trial reorders the champion's pool, which says nothing about another encoder.
            if model and model.encoder.id == self.model.encoder.id:
                return model
        return None

    async def _switch(self, registry: Registry, version: Version | None) -> str | None:
        """Serves the version, or says why it cannot."""
        try:
            model = await self._admit(registry, version) if version else self._version_zero
        except Refused as refusal:
            return str(refusal)
        if not await self._searchable(model):
            return f"Model {model.version} serves once its encoder's index is built."
        self._serve(model if version else None)
        return None

    async def _admit(self, registry: Registry, version: Version) -> Model:
        number = version.version
        if model := self._held(number):
            return model
        until, why = self._refusals.get(number, (0, ""))
        if time.monotonic() < until:
            raise Refused(why)
        try:
            model = self._loaded.get(number) or await self._cache.get(registry, number)
        except Refused as refusal:
            self._refusals[number] = (time.monotonic() + RETRY_REFUSED_SECONDS, str(refusal))
            with suppress(Unavailable):  # a worker may have only the right to read
                await registry.tag(number, REFUSED, str(refusal)[:2000])
            raise
        if REFUSED in version.tags:
            with suppress(Unavailable, NotFound):
                await registry.tag(number, REFUSED, None)
        if model.encoder.id != self.model.encoder.id:  # it will be asked for again until its index is built
            self._loaded = {number: model}
        return model

    async def _searchable(self, model: Model) -> bool:
        # The index that the deployment's champion searches is never dropped.
        kept = self.model if isinstance(self._start, Model) else self._start.model
        return model.encoder.id == kept.encoder.id or await self._index_ready(model.encoder.id)

    def _serve(self, model: Model | None) -> None:
        if model is not self.own:
            self.own = model
            log.info("Serving model %s", self.model.version, extra={"tenant": self._settings.tenant})
            self._cache.remember(model)

    def _report(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            log.warning(
                "%s Model %s serves on.", problem, self.model.version, extra={"tenant": self._settings.tenant}
            )
        self.problem = problem
