"""Builds the search index that a promoted encoder needs, and drops those that no rollback needs."""

import logging
import time
from contextlib import suppress

from opensearchpy import AsyncOpenSearch

from talentloop.infra.mlflow.registry import ENCODER_TAG, REFUSED, Registry, State, Version
from talentloop.infra.opensearch import search_index
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import NotFound
from talentloop.schemas.manifest import COLD_START
from talentloop.streams.indexing.writer import Indexer

log = logging.getLogger(__name__)


class IndexKeeper:
    def __init__(self, registry: Registry, client: AsyncOpenSearch, settings: Settings) -> None:
        self._registry = registry
        self._client = client
        self._settings = settings
        self._unneeded_since: dict[str, float] = {}

    async def follow(self) -> None:
        # A registry that has lost our model is no reason to drop the index that workers use.
        if state := await self._registry.existing_state():
            await self.tend(state)

    async def tend(self, state: State) -> None:
        """Workers switch by themselves once the index is ready. A deeper rollback builds its index again."""
        serving, *earlier = await self._fit_to_serve(state)
        built = await search_index.built(self._client, self._settings)
        wanted = serving and serving.tags.get(ENCODER_TAG)
        if serving and wanted and not (wanted in built and built[wanted].ready):
            await Indexer(self._client, self._settings).build(serving.version)
        needed = {version.tags.get(ENCODER_TAG) for version in (serving, *earlier) if version}
        now = time.monotonic()
        self._unneeded_since = {
            encoder: self._unneeded_since.get(encoder, now)
            for encoder, index in built.items()
            if index.version and encoder not in needed
        }
        for encoder, since in self._unneeded_since.items():
            # Not at once: workers may still be on it, and a rollback may be taken back.
            if now - since >= self._settings.learning.index_grace_minutes * 60:
                log.info("Dropping the index of encoder %s", encoder)
                await search_index.SearchIndex(self._client, self._settings, encoder).drop()

    async def _fit_to_serve(self, state: State) -> list[Version | None]:
        """The last two champions that workers accept, newest first. None is the cold start."""
        found: list[Version | None] = []
        for number in reversed(state.lineage):
            with suppress(NotFound):
                version = None if number == COLD_START else await self._registry.version(number)
                if not version or not (version.objection or REFUSED in version.tags):
                    found.append(version)
            if len(found) == 2:
                break
        return found
