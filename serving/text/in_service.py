"""After a change of `text.encoder`, the old encoder serves until the new one's index is whole."""

import asyncio
from contextlib import suppress

from opensearchpy import AsyncOpenSearch

from talentloop.infra.opensearch import indexes
from talentloop.infra.opensearch.indexes import Index
from talentloop.infra.opensearch.mapping import FORMAT
from talentloop.infra.settings import Settings
from talentloop.infra.settings.text import TextSettings
from talentloop.schemas.errors import TalentloopError
from talentloop.serving.text.encoder import Encoder
from talentloop.serving.text.load import load_encoder


async def text_in_service(client: AsyncOpenSearch, settings: Settings) -> TextSettings:
    """The settings' own, unless only another encoder has a live index."""
    held = await indexes.every(client, settings)
    live = [one for one in held if one.live and one.spec.format == FORMAT and not one.meta.version]
    ours = indexes.encoder_settings(settings.text)
    if not live or any(index.meta.text == ours for index in live):
        return settings.text
    with suppress(TalentloopError):  # The same encoder may lie under another name here.
        if (await asyncio.to_thread(load_encoder, settings)).id in {index.spec.encoder for index in live}:
            return settings.text
    for index in reversed(live):
        with suppress(TalentloopError):
            if (await asyncio.to_thread(load_encoder_of, index, settings)).id == index.spec.encoder:
                return _text_of(index, settings.text)
    return settings.text


def load_encoder_of(index: Index, settings: Settings) -> Encoder:
    """By the settings that the index was built with. Blocks."""
    return load_encoder(settings.model_copy(update={"text": _text_of(index, settings.text)}))


def _text_of(index: Index, today: TextSettings) -> TextSettings:
    rest = today.model_dump(exclude=set(indexes.encoder_settings(today)))
    if today.encoder_url not in (None, index.meta.text.get("encoder_url")):
        rest["encoder_key"] = None  # It is another server's secret.
    return TextSettings.model_validate(rest | index.meta.text)
