"""A holding: one thing that a person has, as one number, the same on their card and in the index.

Its high bits are a hash of the thing's kind and name. The low six say how much (four) and how lately (two).
The layout is part of the search index's format.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple
from zlib import crc32

Sort = Literal[
    "role", "helper", "skill", "certificate", "degree", "language", "clearance", "place", "employer", "industry"
]  # fmt: skip

MARK_BITS = 6
MARKS = 1 << MARK_BITS
MOST = 15
"""The largest amount: of years with a skill, or of a degree's level."""
UNDATED, LONG_AGO, EARLIER, NOW = range(4)
ANY = ""
"""In a name's place: the profile says something of this sort, so that a lack is a miss and not an unknown."""


class Wanted(NamedTuple):
    """A holding, with at least this amount."""

    key: int
    least: int = 0

    @property
    def terms(self) -> list[str]:
        """Any one of these terms of the index meets it."""
        amounts = range(self.least, MOST + 1) if self.least else [0]
        return [term(self.key | mark(amount)) for amount in amounts]


@lru_cache(200_000)
def key(sort: Sort, name: str = ANY) -> int:
    return crc32(f"{sort} {name.casefold()}".encode(errors="replace")) & -MARKS


def mark(amount: float = 0, lately: int = UNDATED) -> int:
    return min(int(amount), MOST) << 2 | lately


def indexed(holdings: Iterable[int]) -> list[str]:
    """Each is found by its key alone, by its amount, and by being recent, so that a search asks for few terms."""
    return list(chain.from_iterable(map(_terms, holdings)))


@lru_cache(100_000)
def _terms(holding: int) -> tuple[str, ...]:
    parts = {0, holding % MARKS & ~NOW, holding & NOW if holding & NOW >= EARLIER else 0}
    return tuple(term(holding & -MARKS | part) for part in parts)


def term(holding: int) -> str:
    return f"{holding:08x}"
