"""The encoder of each search index, loaded once."""

import asyncio
import logging
import time

from talentloop.infra.opensearch.indexes import Index, encoder_settings
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import TalentloopError, Unavailable
from talentloop.serving.models.cache import load_version
from talentloop.serving.text.encoder import Encoder
from talentloop.serving.text.in_service import load_encoder_of
from talentloop.serving.text.load import load_encoder

log = logging.getLogger(__name__)
REST_SECONDS = 60


class Encoders:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._loaded: dict[str, Encoder] = {}
        self._versions: dict[str | None, Encoder] = {}
        self._resting: dict[str, float] = {}

    async def wanted(self, version: str | None) -> Encoder:
        """That of a model version, or that of the settings."""
        if version not in self._versions:
            settings = self._settings
            encoder = await asyncio.to_thread(
                lambda: load_version(settings, version).encoder if version else load_encoder(settings)
            )
            self._versions[version] = self._loaded[encoder.id] = encoder
        return self._versions[version]

    async def of(self, index: Index) -> Encoder | None:
        """None if it cannot be had. Raises `Unavailable` instead where events must wait for it."""
        wanted = index.spec.encoder
        if time.monotonic() < self._resting.get(wanted, 0) and not self.is_needed(index):
            return None
        try:
            if wanted not in self._loaded and index.meta.version:
                await self.wanted(index.meta.version)
            elif wanted not in self._loaded:
                encoder = await asyncio.to_thread(load_encoder_of, index, self._settings)
                self._loaded[encoder.id] = encoder
        except TalentloopError as error:
            self.failed(index, error)
        return self._loaded.get(wanted)

    def failed(self, index: Index, error: TalentloopError) -> None:
        """Events wait for the encoder that serves, and for no other: that one is left alone for a while."""
        if isinstance(error, Unavailable) and self.is_needed(index):
            raise error
        log.warning("The index %s falls behind: %s", index.name, error)
        self._resting[index.spec.encoder] = time.monotonic() + REST_SECONDS

    def is_needed(self, index: Index) -> bool:
        ours = index.meta.text == encoder_settings(self._settings.text)
        return index.live and (ours or index.meta.version is not None)
