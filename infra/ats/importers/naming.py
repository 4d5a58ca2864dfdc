"""The id of a person who is a file."""

import re
import unicodedata
from hashlib import blake2b
from pathlib import PurePosixPath

from talentloop.infra.ats.importers.source import Source
from talentloop.infra.ats.importers.values import EMAIL, email_id

_LONGEST = 100
_SAYS_NOTHING = re.compile(
    r"(?:(?:my|mein|mi|final|new|copy|r[eé]sum[eé]|cv|curr[ií]culum|vitae|lebenslauf|profile|document|个人简历|简历)"
    r"[ _.-]*)+(?:\([0-9]+\))?",
    re.IGNORECASE,
)


def file_id(source: Source, text: str = "") -> str:
    """Its path below the folder that was named, less the extension, so an edited file keeps its id.

    Many people's files are called "cv.pdf". Such a one goes by the email in it, or else by its content.
    """
    path = PurePosixPath(unicodedata.normalize("NFC", source.name.removesuffix(".gz"))).with_suffix("")
    if _SAYS_NOTHING.fullmatch(str(path)):
        email = EMAIL.search(text[:2000])
        return email_id(email[0]) if email else f"file-{_digest(text.encode() or source.path.read_bytes())}"
    name = ":".join(path.parts)
    raw = name.encode(errors="surrogateescape")
    if len(name) > _LONGEST or not name.isprintable():
        return f"file-{_digest(raw)}"
    return name


def _digest(raw: bytes) -> str:
    return blake2b(raw, digest_size=10).hexdigest()
