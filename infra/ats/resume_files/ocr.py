"""The text of scans and photos."""

from talentloop.schemas.errors import InvalidInput


def text_of(data: bytes) -> str:
    raise InvalidInput("is a scan or a photo. Install talentloop with its `ocr` extra to read it")
