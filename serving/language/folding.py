"""Spelling differences that never matter, and a memo that makes word-by-word work cheap."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeVar

Result = TypeVar("Result")

HAN = "\u3400-\u9fff"
REMEMBERED_CHUNKS = 150_000
LONGEST_REMEMBERED = 40

WORD = re.compile(f"[^\\W\\d_{HAN}]+")
"""Letters, in the scripts that put spaces between words."""

is_han = re.compile(f"[{HAN}]").match
"""Whether a text starts with a Chinese character."""
_MARKS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\ufeff\ud800-\udfff®™]")
_ACCENTED = re.compile("[\xc0-\u024f\u0370-\u052f\u1e00-\u1eff’]")
_ASCII = bytes(range(128))
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "♯": "#"})


def fold(text: str) -> str:
    """Lower case, without accents or full-width forms."""
    if text.isascii():
        return text.lower()
    # Marks go first as well, since ™ would otherwise become letters.
    decomposed = unicodedata.normalize("NFKD", _MARKS.sub("", text))
    return _MARKS.sub("", decomposed).casefold().translate(_PLAIN)


def label(text: str) -> str:
    """`fold`, with each run of punctuation and space as one space: the key of a name that is looked up whole."""
    return " ".join(re.findall(r"[^\W_]+", fold(text).replace(".", "")))


def aligned(text: str) -> str:
    """Folded letter by letter, so that places in it are places in the text."""
    for accented in set(_ACCENTED.findall(beyond_ascii(text))):
        text = text.replace(accented, _letter(accented))
    return text.lower()


def beyond_ascii(text: str) -> str:
    """A text's other characters, which are mostly few, and so much quicker to search."""
    return "" if text.isascii() else text.encode(errors="ignore").translate(None, _ASCII).decode()


@lru_cache(2_000)
def _letter(character: str) -> str:
    return fold(character)[:1] or " "


class Memo(dict[str, Result]):
    """Applies a function to each space-separated chunk of a text, at the cost of one lookup a chunk."""

    def __init__(self, function: Callable[[str], Result]) -> None:
        self._function = function

    def __missing__(self, chunk: str) -> Result:
        result = self._function(chunk)
        # Long chunks and addresses hardly repeat.
        if len(chunk) <= LONGEST_REMEMBERED and "@" not in chunk:
            if len(self) >= REMEMBERED_CHUNKS:
                self.clear()
            self[chunk] = result
        return result

    def over(self, text: str) -> Iterator[Result]:
        return map(self.__getitem__, text.split())
