"""Text to words, and words to the pieces whose vectors add up to theirs. Training and serving share it."""

import re
import unicodedata
import zlib
from collections.abc import Mapping
from functools import lru_cache

SPARE_ROWS = 2048
"""The first rows of the piece table: fixed random vectors, so that an unknown word still matches itself."""
MAX_WORD_LETTERS = 40
MAX_TITLE_WORDS = 24
MAX_TITLE_CHARACTERS = 400
CACHED_KEYS = 50_000
GRAM_SIZES = (3, 4, 5)

_HAN = "\u3400-\u9fff"
_HAS_HAN = re.compile(f"[{_HAN}]")
_HAN_RUNS = re.compile(f"[{_HAN}]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"\w+[+#]*")
_SPACED = bytes(code if code > 127 or chr(code).isalnum() or chr(code) in "+#" else 32 for code in range(256))
# "(m/w/d)", "Entwickler*in", "enfermero/a": ways to write that a title is meant for every gender.
_ANY_GENDER = re.compile(
    r"\b[mwfhdx](?:\s?[/|]\s?[mwfhdx]){1,3}\b"
    r"|(?<=\w{3})[*:_/(]-?(?:in(?:nen)?\b(?!.house)|(?<=e.)r\b(?!.?&)|(?<=[or].)as?\b|frau\b)"
)
# Regular German and Spanish feminine endings. Other words that end so are changed alike in training and serving.
_FEMININE = [
    (re.compile(r"(?<=\w\w)(er|eur|ist|ent|ant|or|yst|ekt|eut|wirt|graf|nom|urg|anwalt)in(?:nen)?\b"), r"\1"),
    (re.compile(r"(arzt|chef|koch|anwalt)in(?:nen)?\b"), r"\1"),
    (re.compile(r"(olog|agog|expert|gehilf|strateg)in(?:nen)?\b"), r"\1e"),
    (re.compile(r"(?<=\w{3})frau\b"), "mann"),
    (re.compile(r"(?<=\w{3})ora\b"), "or"),
    (re.compile(r"(?<=\w{3})(ic|iv|ari|og|ad|ect|graf)a\b"), r"\1o"),
    (re.compile(r"^(\w{3,}er)a\b"), r"\1o"),
    (re.compile(r"\bjefa\b"), "jefe"),
]
_MAYBE_FEMININE = re.compile(r"(?:in|innen|frau|a)\b")


def words(text: str) -> list[str]:
    """Words without case or accents. Chinese has no spaces, so it gives overlapping pairs of characters."""
    # Most chunks of a text are plain words, which bytes give five times as fast as the patterns do.
    chunks = text.encode(errors="replace").lower().translate(_SPACED).decode().split()
    if text.isascii() and "+" not in text and "#" not in text:
        return chunks
    found: list[str] = []
    for chunk in chunks:
        if chunk.isascii() and chunk.isalnum():
            found.append(chunk)
        else:
            found += _split(_fold(chunk))
    return found


def title_words(text: str) -> list[str]:
    """`words`, with regular feminine forms made masculine, so that both get the very same vector."""
    folded = _ANY_GENDER.sub(" ", _fold(text)).strip()
    if _MAYBE_FEMININE.search(folded):
        for ending, masculine in _FEMININE:
            folded = ending.sub(masculine, folded)
    return _split(folded)


def title_key(text: str) -> str:
    """All that the encoder reads of a title: its first words, joined by spaces."""
    return _title_key(text[:MAX_TITLE_CHARACTERS])


def pieces(word: str) -> list[str]:
    """The whole word first, then its letter n-grams, which carry compounds, endings and misspellings."""
    marked = f"<{word[:MAX_WORD_LETTERS]}>"
    if _HAS_HAN.match(word):
        return [marked, *word]
    return [marked] + [
        marked[start : start + size]
        for size in GRAM_SIZES
        if size < len(marked)
        for start in range(len(marked) - size + 1)
    ]


def piece_rows(word: str, vocabulary: Mapping[str, int]) -> list[int]:
    """Rows of the piece table for a word; never empty."""
    whole, *parts = pieces(word)
    first = vocabulary.get(whole) or zlib.crc32(whole.encode()) % SPARE_ROWS
    return [first, *filter(None, map(vocabulary.get, parts))]


@lru_cache(CACHED_KEYS)
def _title_key(text: str) -> str:
    return " ".join(title_words(text)[:MAX_TITLE_WORDS])


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def _split(folded: str) -> list[str]:
    return _WORD.findall(_HAN_RUNS.sub(_pairs, folded).replace("_", " "))


def _pairs(run: re.Match[str]) -> str:
    text = run[0]
    return " " + " ".join(text[start : start + 2] for start in range(max(len(text) - 1, 1))) + " "
