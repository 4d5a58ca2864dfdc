"""The one owner of the search indexes: it builds each beside the live one, switches, and drops the old.

Every worker runs it. A lease on each wanted index says which worker builds it, and tells the others, who may
have other settings during a rolling change, that it is wanted.
"""

import asyncio
import logging
import time
from contextlib import suppress
from uuid import uuid4

from opensearchpy import AsyncOpenSearch

from talentloop.infra.mlflow.registry import ENCODER_TAG, Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch import indexes
from talentloop.infra.opensearch.indexes import Index, Spec
from talentloop.infra.process.loops import every
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores, changes
from talentloop.infra.stores.ids import EVERY_TENANT
from talentloop.schemas.errors import TalentloopError, Unavailable
from talentloop.serving.llm import enrichment
from talentloop.serving.profiles import index_document, resume
from talentloop.serving.text.encoder import Encoder
from talentloop.streams.failures import trace_of
from talentloop.streams.indexing.builder import Builder
from talentloop.streams.indexing.writer import Indexer, can_write

log = logging.getLogger(__name__)
LEASE_POLLS = 8
_LEASE = "index-lease:"


class Lifecycle:
    def __init__(self, client: AsyncOpenSearch, settings: Settings, indexer: Indexer | None = None) -> None:
        self.whole = asyncio.Event()
        """Set once the index of the settings' encoder is live."""
        self._client = client
        self._settings = settings
        self._stores = Stores(client, settings, EVERY_TENANT)
        self._indexer = indexer or Indexer(client, settings)
        self._name = uuid4().hex
        self._tuned: dict[str, str | None] | None = None
        """The encoders that the champion and a rollback need, the champion's with its version. None if unknown."""
        self._builds: dict[str, asyncio.Task[None]] = {}
        self._unneeded_since: dict[str, float] = {}

    async def adopt(self) -> None:
        """Bring indexes that other settings or releases made within the writers' reach. Call it before they start."""
        for index in await indexes.every(self._client, self._settings):
            await self._client.indices.put_alias(index=index.name, name=index.meta.write_alias)
            if self._settings.opensearch.replicas is not None:
                await self._client.indices.put_settings(
                    index=index.name, body=opensearch.replication(self._settings)
                )

    async def build(self, version: str | None = None) -> None:
        """Returns once the index for the settings' encoder, or a model version's, is whole and live."""
        await self._stores.ensure()
        await self.adopt()
        encoder = await self._indexer.encoders.wanted(version)
        index = await self._complete(await self._spec(encoder), encoder, version)
        await indexes.go_live(self._client, self._settings, index)

    async def run(self) -> None:
        """Until cancelled."""
        try:
            await every(self._settings.learning.poll_seconds, self.tend)
        finally:
            for build in self._builds.values():
                build.cancel()
            with suppress(Unavailable, TimeoutError):
                async with asyncio.timeout(1):
                    await asyncio.gather(*self._builds.values(), return_exceptions=True)
                    for name in self._builds:
                        await self._stores.markers.lease(_LEASE + name, self._name, 0)

    async def follow(self, registry: Registry) -> None:
        """Learn which tuned encoders are needed. Only the champion's is built: a deeper rollback builds its own."""
        # A registry that has lost our model is no reason to drop the index that workers use.
        if state := await registry.existing_state():
            latest = []
            async for version in registry.servable(state):
                latest.append(version)
                if len(latest) == 2:
                    break
            self._tuned = {
                one.tags[ENCODER_TAG]: one.version if one is latest[0] else None
                for one in reversed(latest)
                if one and ENCODER_TAG in one.tags
            }

    async def tend(self) -> None:
        """Starts what is to be built and drops what is past its grace. It does not wait for a build."""
        held = await indexes.every(self._client, self._settings)
        versions = (
            [index.meta.version for index in held if index.live]
            if self._tuned is None
            else self._tuned.values()
        )
        wanted: set[str] = set()
        failure = None
        for version in dict.fromkeys([None, *versions]):
            try:
                wanted.add(await self._want(version))
            except TalentloopError as error:
                failure = error
        for name in self._builds.keys() - wanted:
            self._builds.pop(name).cancel()
        if not failure and wanted <= {index.name for index in held if index.live}:
            self.whole.set()
        else:
            # What serves now stays until all that replaces it is whole.
            for index in held:
                if index.live and index.name not in wanted:
                    wanted.add(index.name)
                    await self._maintain(index)
        await self._drop(
            [index for index in held if index.name not in wanted and not self._for_rollback(index)]
        )
        if failure:
            raise failure

    async def _want(self, version: str | None) -> str:
        encoder = await self._indexer.encoders.wanted(version)
        spec = await self._spec(encoder)
        name = indexes.name(self._settings, spec)
        seconds = LEASE_POLLS * max(self._settings.learning.poll_seconds, 1)
        if not await self._stores.markers.lease(_LEASE + name, self._name, seconds):
            if build := self._builds.pop(name, None):
                build.cancel()
        elif name not in self._builds or self._builds[name].done():
            self._builds[name] = asyncio.create_task(self._own(spec, encoder, version))
        return name

    async def _own(self, spec: Spec, encoder: Encoder, version: str | None) -> None:
        try:
            index = await self._complete(spec, encoder, version)
            if not index.live and not await self._rival_is_wanted(index):
                await indexes.go_live(self._client, self._settings, index)
                log.info("The index %s is whole, and live", index.name)
            if version is None:
                self.whole.set()
        except Unavailable as error:
            log.warning("The index's build must wait, and goes on from its checkpoint: %s", error)
        except Exception as error:
            log.error("The index's build failed, and goes on from its checkpoint", extra=trace_of(error))

    async def _complete(self, spec: Spec, encoder: Encoder, version: str | None) -> Index:
        text = {} if version else indexes.encoder_settings(self._settings.text)
        while not (
            found := [one for one in await indexes.every(self._client, self._settings) if one.spec == spec]
        ):
            fields = index_document.mapping(encoder.dim) | enrichment.mapping(encoder.dim)
            await indexes.create(self._client, self._settings, spec, fields, version=version, text=text)
        (index,) = found
        if not version and index.meta.text != text:
            index.meta.text = text  # The same encoder, at another address.
            await indexes.save(self._client, index.meta)
        builder = Builder(self._stores, self._indexer, index, encoder)
        if not index.meta.filled:
            log.info("Building the index %s", index.name)
            await builder.fill()
        elif any(one.spec.format == 1 for one in await indexes.every(self._client, self._settings)):
            # Agents of format 1 may still be running. They write to the store, and know nothing of this index.
            await builder.fill()
        await builder.catch_up()
        return index

    async def _maintain(self, index: Index) -> None:
        if can_write(index) and (encoder := await self._indexer.encoders.of(index)):
            try:
                await Builder(self._stores, self._indexer, index, encoder).catch_up()
            except Unavailable as error:
                self._indexer.encoders.failed(index, error)

    async def _rival_is_wanted(self, index: Index) -> bool:
        """Whether a worker with other settings still wants the live index of the same encoder."""
        held = await indexes.every(self._client, self._settings)
        rivals = [
            one for one in held if one.live and can_write(one) and one.spec.encoder == index.spec.encoder
        ]
        ends = await self._stores.markers.lease_ends(_LEASE + one.name for one in rivals)
        return any(end > time.time() for end in ends.values())

    async def _drop(self, unneeded: list[Index]) -> None:
        now = time.time()
        self._unneeded_since = {one.name: self._unneeded_since.get(one.name, now) for one in unneeded}
        leased = await self._stores.markers.lease_ends(_LEASE + name for name in self._unneeded_since)
        # Not at once: workers may still be on it, and the change may be taken back.
        grace = self._settings.learning.index_grace_minutes * 60
        for name, since in self._unneeded_since.items():
            if now - max(since, leased.get(_LEASE + name, 0)) >= grace:
                log.info("Dropping the index %s", name)
                await self._client.indices.delete(index=name, ignore_unavailable=True)

    def _for_rollback(self, index: Index) -> bool:
        tuned = index.meta.version is not None and index.live and can_write(index)
        return tuned and (self._tuned is None or index.spec.encoder in self._tuned)

    async def _spec(self, encoder: Encoder) -> Spec:
        store, _ = await changes.identity(self._stores.profiles)
        return Spec(
            encoder=encoder.id, reader=resume.VERSION, shards=self._settings.opensearch.shards, store=store
        )
