"""The industries that a query names, and those that a profile shows."""

from collections.abc import Iterator
from functools import cache, lru_cache

from talentloop.serving.language import having
from talentloop.serving.language.cues import Cues
from talentloop.serving.language.lists import lines

NAMES, HEADINGS, PROSE = range(3)


def named(text: str) -> list[tuple[int, int, str]]:
    """For a query: each name's start and end, and the usual name."""
    return [(start, end, names[0]) for start, end, names in _cues(NAMES).find(text)]


@lru_cache(1_000)
def known(name: str) -> str | None:
    return next((usual for start, end, usual in named(name) if end - start >= len(name.strip())), None)


def in_prose(text: str) -> Iterator[tuple[int, int, str]]:
    for start, end, names in _cues(PROSE).find(text):
        if not having.doubted(text, start):
            yield from ((start, end, name) for name in names)


@lru_cache(100_000)
def in_heading(heading: str) -> tuple[tuple[int, int, str], ...]:
    """In an employer's name or a job title, where "bank" is not a bank reconciliation."""
    return tuple((start, end, name) for start, end, names in _cues(HEADINGS).find(heading) for name in names)


@lru_cache(100_000)
def in_item(skill: str) -> tuple[tuple[int, int, str], ...]:
    return tuple(in_prose(skill))


@cache
def _cues(part: int) -> Cues[list[str]]:
    meanings: dict[str, list[str]] = {}
    for line in lines("industries"):
        names, headings, prose = (column.strip() for column in line.split("|"))
        phrases = [names.split(" = "), f"{headings}; {prose}".split("; "), prose.split("; ")][part]
        for phrase in filter(None, phrases):
            meanings.setdefault(phrase.lower(), []).append(names.split(" = ")[0])
    return Cues(meanings.items())
