"""Fills a search index from the profile store. Safe to stop at any moment, and to run again."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch import indexes
from talentloop.infra.opensearch.indexes import DUE, Index
from talentloop.infra.stores import Stores, changes
from talentloop.infra.stores.profiles import StoredProfile
from talentloop.serving.text.encoder import Encoder
from talentloop.serving.text.endpoint import EndpointEncoder
from talentloop.streams.indexing.writer import Indexer

BATCH = 1000
ENDPOINT_BATCH = 64
"""Small, since a request that fails costs its batch."""
CHECKPOINT_SECONDS = 2


class Builder:
    def __init__(self, stores: Stores, indexer: Indexer, index: Index, encoder: Encoder) -> None:
        self._stores = stores
        self._client = stores.client
        self._indexer = indexer
        self._index = index
        self._encoder = encoder
        self._batch = ENDPOINT_BATCH if isinstance(encoder, EndpointEncoder) else BATCH

    async def fill(self) -> None:
        """Goes on from the checkpoint, two batches at a time: one is prepared while the other is written."""
        meta = self._index.meta
        await self._stores.profiles.refresh()
        meta.total = (await self._client.count(index=self._stores.profiles.index))["count"]
        writes: deque[tuple[asyncio.Task[None], int, list[int]]] = deque()
        saved_at = 0.0

        async def finish_oldest() -> None:
            nonlocal saved_at
            await writes[0][0]
            _, count, meta.checkpoint = writes.popleft()
            meta.done = min(meta.total, meta.done + count)
            if time.monotonic() > saved_at + CHECKPOINT_SECONDS:
                await indexes.save(self._client, meta)
                saved_at = time.monotonic()

        try:
            await indexes.save(self._client, meta)
            async for profiles, checkpoint in changes.since(
                self._stores.profiles, meta.checkpoint, self._batch
            ):
                writes.append((asyncio.create_task(self._write(profiles)), len(profiles), checkpoint))
                if len(writes) > 1:
                    await finish_oldest()
            while writes:
                await finish_oldest()
            meta.filled = True
        finally:
            for write, _, _ in writes:
                write.cancel()
            await indexes.save(self._client, meta)

    async def catch_up(self) -> None:
        """Write everyone for whom a placeholder stands."""
        alias = self._index.meta.write_alias
        body = {"query": {"term": {DUE: True}}, "size": self._batch, "_source": False}
        if not self._index.live:
            await opensearch.refresh(self._client, alias)
        while hits := opensearch.whole(await self._client.search(index=alias, body=body))["hits"]["hits"]:
            keys = {hit["_id"] for hit in hits}
            stored = await self._stores.profiles.get(keys)
            await self._write(list(stored.values()))
            await indexes.delete(self._client, self._index, keys - stored.keys())
            await opensearch.refresh(self._client, alias)

    async def _write(self, profiles: Sequence[StoredProfile]) -> None:
        await self._indexer.write(self._index, self._encoder, profiles)
        # A tenant's deletion may have come between the read and this write.
        erased = await self._stores.markers.erased_tenants({one.tenant for one in profiles})
        if doubtful := {one.key for one in profiles if one.tenant in erased}:
            held = await self._stores.profiles.documents(doubtful, _source=False)
            await indexes.delete(self._client, self._index, doubtful - held.keys())
