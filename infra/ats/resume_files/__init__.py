"""The text of a résumé file, in reading order.

Layout is kept as text: a line for a line, an empty line for a vertical gap, a tab for a wide horizontal one, and
the line in the largest type first. Pasted text and files then take the same way to their fields.
"""

import json
import re
import unicodedata
from pathlib import PurePath

from talentloop.infra.ats.resume_files import limits, spelling
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.limits import TEXT_CHARACTERS

IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp")
SUFFIXES = (".pdf", ".docx", ".txt", ".md", *IMAGES)

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")
# Ligatures, and the look-alike radicals that PDF fonts give for Chinese characters.
_GLYPHS = re.compile("[\xa0\ufb00-\ufb06\u2e80-\u2fdf]")


def text_of(data: bytes, name: str, encoding: str | None = None) -> str:
    """The suffix of `name` says the format. Raises `InvalidInput`, whose message continues the file's name.

    Takes up to a minute of CPU, and may be called from any thread.
    """
    suffix = PurePath(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise InvalidInput(f"is not in a résumé's format. Expected one of: {' '.join(SUFFIXES)}")
    limits.check(len(data), limits.BYTES, "bytes")
    try:
        text = _raw(data, suffix, encoding)
    except (InvalidInput, ModuleNotFoundError):
        raise
    except Exception as error:
        # The libraries for these formats raise nearly anything on a damaged file.
        cause = f"cannot be read as {suffix} ({type(error).__name__})"
        raise InvalidInput(
            f"{cause}. It may be damaged, locked by a password, or in another format"
        ) from None
    text = _GLYPHS.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), _INVISIBLE.sub("", text))
    text = "\n".join(line.rstrip() for line in unicodedata.normalize("NFC", text).splitlines())
    text = re.sub("\n{3,}", "\n\n", spelling.unspaced(text)).strip()
    if not any(map(str.isalpha, text)):
        raise InvalidInput("has no text")
    limits.check(len(text), TEXT_CHARACTERS, "characters or more")
    return text


def _raw(data: bytes, suffix: str, encoding: str | None) -> str:
    # Each reader is imported when it is needed, since its library is slow to load.
    if suffix == ".pdf":
        from talentloop.infra.ats.resume_files import pdf

        return pdf.text_of(data)
    if suffix == ".docx":
        from talentloop.infra.ats.resume_files import word

        return word.text_of(data)
    if suffix in IMAGES:
        from talentloop.infra.ats.resume_files import ocr

        return ocr.text_of(data)
    try:
        text = data.decode(encoding or json.detect_encoding(data))
    except UnicodeError:
        raise InvalidInput(
            "is not in the expected encoding. Save it as UTF-8, or name its encoding with --encoding"
        ) from None
    if text.count("\x00") > 10 + len(text) // 1000:
        raise InvalidInput("is not a text file. Give it the extension of its real format")
    return text
