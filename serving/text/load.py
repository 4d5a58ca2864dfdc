"""The text models that the settings name, each loaded once in a process."""

from functools import cache
from pathlib import Path

from talentloop.infra.settings import Settings
from talentloop.infra.settings.text import TextSettings
from talentloop.serving.text import cross_encoder, own_encoder
from talentloop.serving.text.cross_encoder import CrossEncoder
from talentloop.serving.text.encoder import Encoder
from talentloop.serving.text.endpoint import EndpointEncoder
from talentloop.serving.text.hub import prepared
from talentloop.serving.text.hub_encoder import HubEncoder
from talentloop.serving.text.own_encoder import OwnEncoder


def load_encoder(settings: Settings) -> Encoder:
    """The configured encoder. The first call may download and export, and blocks."""
    return _encoder(encoder_folder(settings), settings.text)


def load_reranker(settings: Settings) -> CrossEncoder:
    """The configured L2. The first call may download and export, and blocks."""
    return _reranker(reranker_folder(settings), settings.text.threads)


def encoder_folder(settings: Settings) -> Path | None:
    """A flat folder that holds the whole encoder; None where an endpoint does the encoding."""
    name = settings.text.encoder
    if name is None:
        return own_encoder.SHIPPED
    if settings.text.encoder_url:
        return None
    folder = Path(name).expanduser()
    ready = (folder / "encoder.json").is_file() or (folder / "embedder.json").is_file()
    return folder if ready else prepared(name, "embedder", settings)


def reranker_folder(settings: Settings) -> Path:
    """A flat folder for `CrossEncoder`."""
    name = settings.text.reranker
    if name is None:
        return cross_encoder.SHIPPED
    folder = Path(name).expanduser()
    return folder if (folder / "reranker.json").is_file() else prepared(name, "reranker", settings)


@cache
def _encoder(folder: Path | None, text: TextSettings) -> Encoder:
    if folder is None:
        return EndpointEncoder(text)
    if folder == own_encoder.SHIPPED and text.threads == 1:
        return cross_encoder.phrase_encoder()  # L2 reads the same titles, so they share one cache
    kind = HubEncoder if (folder / "embedder.json").is_file() else OwnEncoder
    return kind(folder, text.threads)


@cache
def _reranker(folder: Path, threads: int) -> CrossEncoder:
    return CrossEncoder(folder, threads)
