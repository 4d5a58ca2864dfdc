"""Finds listed phrases at their places in a text as it was written, in one pass."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Generic, TypeVar

from ahocorasick_rs import AhoCorasick, BytesAhoCorasick, Implementation

from talentloop.serving.language.folding import HAN, aligned, beyond_ascii

Meaning = TypeVar("Meaning")

TEXTS_KEPT = 128
"""Enough for the passages and titles of one résumé, which several readers go through in turn."""
HAS_HAN = re.compile(f"[{HAN}]").search
SPACES = bytes(
    code if code < 128 and (chr(code).isalnum() or chr(code) in "+#&") else 32 for code in range(256)
)
"""For `bytes.translate`: a space for each byte that is no part of a word."""


@lru_cache(TEXTS_KEPT)
def lowered(text: str) -> str:
    """`aligned`, kept for the next reader of the same text."""
    # A stray Â is what a wrong decoding leaves before a hard space or ®.
    return aligned(text.replace("Â\xa0", "  ").replace("Â®", " ®"))


@lru_cache(TEXTS_KEPT)
def spaced(text: str) -> bytes:
    """A byte for each character: letters and digits in lower case, and a space for all else."""
    return lowered(text).encode("ascii", "replace").translate(SPACES)


@lru_cache(TEXTS_KEPT)
def _has_han(text: str) -> bool:
    return HAS_HAN(beyond_ascii(text)) is not None


class Cues(Generic[Meaning]):
    """Phrases match as whole words, whatever their case, accents and punctuation, also over a line's end."""

    def __init__(self, phrases: Iterable[tuple[str, Meaning]]) -> None:
        latin: dict[bytes, Meaning] = {}
        chinese: dict[str, Meaning] = {}
        for phrase, meaning in phrases:
            if HAS_HAN(phrase):
                chinese.setdefault(phrase.lower(), meaning)
                continue
            words = spaced(phrase).split()
            wide = [
                b" ".join(words[:at]) + gap + b" ".join(words[at:])
                for at in range(1, len(words))
                for gap in (b"  ", b"   ")
            ]
            for form in [b" ".join(words), *wide] if words else []:
                latin.setdefault(b" " + form + b" ", meaning)
        self._latin = BytesAhoCorasick(list(latin), implementation=Implementation.DFA)
        self._latin_meanings = list(latin.values())
        self._chinese, self._chinese_meanings = AhoCorasick(list(chinese)), list(chinese.values())

    def find(self, text: str) -> list[tuple[int, int, Meaning]]:
        """Each match's start and end, in order. One that lies inside another is left out."""
        matches = self._latin.find_matches_as_indexes(b" " + spaced(text) + b" ", overlapping=True)
        found = [(start, end - 2, self._latin_meanings[index]) for index, start, end in matches]
        if self._chinese_meanings and not text.isascii() and _has_han(text):
            others = self._chinese.find_matches_as_indexes(lowered(text), overlapping=True)
            found += [(start, end, self._chinese_meanings[index]) for index, start, end in others]
        if len(found) < 2:
            return found
        found.sort(key=lambda one: (one[0], -one[1]))
        kept: list[tuple[int, int, Meaning]] = []
        for one in found:
            if not kept or one[1] > kept[-1][1]:
                kept.append(one)
        return kept
