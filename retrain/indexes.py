"""Builds the search index that a promoted encoder needs, and drops those that no rollback needs."""

import logging
import time
from contextlib import suppress

from opensearchpy import AsyncOpenSearch

from talentloop.infra import search_index
from talentloop.infra.registry import REFUSED, Registry, State, Version
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import NotFound
from talentloop.schemas.manifest import COLD_START

log = logging.getLogger(__name__)

ENCODER_TAG = "tuned_encoder"
"""The id of the encoder that a version carries. Absent where it uses the deployment's own."""


class IndexKeeper:
    def __init__(self, registry: Registry, client: AsyncOpenSearch, settings: Settings) -> None:
        self._registry = registry
        self._client = client
        self._settings = settings
        self._unneeded_since: dict[str, float] = {}

    async def tend(self, state: State) -> None:
        """Workers switch by themselves once the index is ready. A deeper rollback builds its index again."""
        serving, *earlier = await self._fit_to_serve(state)
        built = await search_index.built(self._client, self._settings)
        wanted = serving and serving.tags.get(ENCODER_TAG)
        if serving and wanted and not (wanted in built and built[wanted].ready):
            from talentloop.serving.indexing import Indexer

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
