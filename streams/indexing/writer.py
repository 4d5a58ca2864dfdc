"""Keeps every search index in step with the profile store."""

import asyncio
import logging
from collections import deque
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import UTC, datetime

from opensearchpy import AsyncOpenSearch

from talentloop.infra.opensearch import search_index
from talentloop.infra.opensearch.client import Json
from talentloop.infra.opensearch.search_index import Built, SearchIndex
from talentloop.infra.settings import Settings
from talentloop.infra.stores.profiles import Profiles, StoredProfile
from talentloop.serving.language.profile import read
from talentloop.serving.llm import enrichment
from talentloop.serving.llm.enrichment import Enrichment
from talentloop.serving.models.champion import load_version
from talentloop.serving.profiles.index_document import documents
from talentloop.serving.text.encoder import Encoder
from talentloop.serving.text.load import load_encoder

log = logging.getLogger(__name__)
BUILD_BATCH = 1000
LIVE_BATCH = 200


class Indexer:
    """No update is lost while an index is built.

    A writer lists the indexes after its write to the store, and a builder reads the store after creating its
    index, so at least one of them sees the other. The store's version settles which write stands.
    """

    def __init__(self, client: AsyncOpenSearch, settings: Settings) -> None:
        self._client = client
        self._settings = settings
        self._profiles = Profiles(client, settings)
        self._enrichment = Enrichment(client, settings)
        self._encoders: dict[str | None, Encoder] = {}
        self._preparing = asyncio.Lock()

    async def ensure(self) -> None:
        """Build the index of the encoder in the settings, unless it is ready, and drop those it replaces."""
        encoder = await self.build(None)
        for other in (await search_index.built(self._client, self._settings)).values():
            if other.version is None and other.encoder != encoder.id:
                await SearchIndex(self._client, self._settings, other.encoder).drop()

    async def build(self, version: str | None) -> Encoder:
        """Create and fill the index for a model version's encoder. Safe to stop and to call again."""
        encoder = await self._encoder(version)
        index = SearchIndex(self._client, self._settings, encoder.id)
        await self._profiles.ensure()
        await index.ensure(encoder.dim, version, enrichment.mapping(encoder.dim))
        if not (await search_index.built(self._client, self._settings))[encoder.id].ready:
            log.info("Building the index %s", index.name)
            await self._fill(encoder)
            await index.mark_ready(version)
        return encoder

    async def apply(self, profiles: Sequence[StoredProfile]) -> None:
        """Write people as the store now has them into every index. Safe to call twice."""
        indexes = await search_index.built(self._client, self._settings)
        if (await self._encoder(None)).id not in indexes:
            await self.ensure()
        encoders = [encoder for index in indexes.values() if (encoder := await self._encoder_of(index))]
        await self._write(encoders, profiles)

    async def _fill(self, encoder: Encoder) -> None:
        """Two batches at a time: one is prepared while OpenSearch writes the other."""
        batch: list[StoredProfile] = []
        writes: deque[asyncio.Task[None]] = deque()
        try:
            async for profile in self._profiles.scan():
                batch.append(profile)
                if len(batch) == BUILD_BATCH:
                    writes.append(asyncio.create_task(self._write([encoder], batch)))
                    batch = []
                    if len(writes) > 1:
                        await writes.popleft()
            await asyncio.gather(*writes, self._write([encoder], batch))
        finally:
            for write in writes:
                write.cancel()

    async def _write(self, encoders: Sequence[Encoder], profiles: Sequence[StoredProfile]) -> None:
        now = datetime.now(UTC)
        present = [(one.candidate, one.ref) for one in profiles if one.candidate]

        def prepare() -> tuple[list[str], list[list[Json]]]:
            people = [(one, ref, read(one, now.date())) for one, ref in present]
            made = [documents(encoder, people, now) if people else [] for encoder in encoders]
            return [reading.title for _, _, reading in people], made

        # Large batches take turns, so that one is written while the next is prepared. Live updates do not wait.
        async with self._preparing if len(present) > LIVE_BATCH else nullcontext():
            titles, prepared = await asyncio.to_thread(prepare)
        for encoder, made in zip(encoders, prepared, strict=True):
            described = await self._enrichment.fields([one for one, _ in present], titles, encoder)
            by_id = {document["id"]: document | more for document, more in zip(made, described, strict=True)}
            await SearchIndex(self._client, self._settings, encoder.id).write(
                (one.id, one.version, by_id.get(one.id, {})) for one in profiles
            )

    async def _encoder_of(self, index: Built) -> Encoder | None:
        """None for an index whose encoder the settings no longer name."""
        encoder = await self._encoder(index.version)
        return encoder if encoder.id == index.encoder else None

    async def _encoder(self, version: str | None) -> Encoder:
        if version not in self._encoders:
            self._encoders[version] = await asyncio.to_thread(
                lambda: (
                    load_version(self._settings, version).encoder if version else load_encoder(self._settings)
                )
            )
        return self._encoders[version]
