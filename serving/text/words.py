"""Text to words, and words to the pieces whose vectors add up to theirs. Training and serving share it."""

import re
import unicodedata
import zlib
from collections.abc import Mapping

SPARE_ROWS = 2048
"""The first rows of the piece table: fixed random vectors, so that an unknown word still matches itself."""
MAX_WORD_LETTERS = 40
GRAM_SIZES = (3, 4, 5)

_HAN = "\u3400-\u9fff"
_HAS_HAN = re.compile(f"[{_HAN}]")
_HAN_RUNS = re.compile(f"[{_HAN}]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"\w+[+#]*")
# "(m/w/d)", "Entwickler*in", "enfermero/a": ways to write that a title is meant for every gender.
_ANY_GENDER = re.compile(
    r"\b[mwfhdx](?:\s?[/|]\s?[mwfhdx]){1,3}\b"
    r"|(?<=\w{3})(?:[*:_/]-?(?:in|innen|r|e|a|as|frau)\b(?![ -]?house)|\(-?(?:in|innen|r|e|a|as)\))"
)


def words(text: str) -> list[str]:
    """Words without case or accents. Chinese has no spaces, so it gives overlapping pairs of characters."""
    return _split(_fold(text))


def title_words(text: str) -> list[str]:
    """`words`, less the marks that include every gender."""
    return _split(_ANY_GENDER.sub(" ", _fold(text)))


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


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def _split(folded: str) -> list[str]:
    if not folded.isascii():
        folded = _HAN_RUNS.sub(_pairs, folded)
    return _WORD.findall(folded.replace("_", " "))


def _pairs(run: re.Match[str]) -> str:
    text = run[0]
    return " " + " ".join(text[start : start + 2] for start in range(max(len(text) - 1, 1))) + " "
