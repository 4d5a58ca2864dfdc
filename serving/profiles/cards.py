"""A card: all that ranking reads of one person, packed into one doc value.

Retrieval returns cards with its hits, so ranking a thousand people needs no second request and no `_source`.
The layout is part of the search index's format.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import repeat
from operator import contains
from typing import Any, NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from pybase64 import b64decode, b64encode_as_string

from talentloop.serving.text.encoder import Vectors, unit

Column = NDArray[np.float32]
Rows = NDArray[np.intp]

SKILLS_KEPT = 100
TITLES_KEPT = 2
REF_CHARACTERS = 16
"""A packed card starts with this many characters that tell one person from another."""
_PART, _ITEM = "\x1e", "\x1f"


class Facts(NamedTuple):
    """A person's numbers. None is unknown; days count from 1970."""

    years: float | None
    years_as_of: float | None
    """The day on which `years` held, if an ongoing job makes them grow."""
    active_day: float | None
    seniority: float | None
    lat: float | None
    lon: float | None
    jobs: float | None
    skill_count: float
    characters: float
    remote: bool | None


class Words(NamedTuple):
    title: str
    earlier_titles: list[str]
    skills: list[str]


def day_of(moment: datetime) -> float:
    return moment.timestamp() / 86_400


def quantise(vectors: Vectors) -> NDArray[np.int8]:
    """Each row in bytes, at its own scale: only directions are compared."""
    peaks = np.abs(vectors).max(axis=-1, keepdims=True)
    return np.asarray(np.rint(vectors * (127 / np.where(peaks > 0, peaks, 1))), np.int8)


def _head(dim: int) -> np.dtype[Any]:
    facts = [(name, "<f4") for name in Facts._fields]
    return np.dtype([("ref", "<i8"), ("tie", "<u4"), *facts, ("title", "i1", dim), ("profile", "i1", dim)])


def pack(people: Sequence[tuple[str, int, Facts, Words]], titles: Vectors, profiles: Vectors) -> list[str]:
    """One card in base64 for each (id, ref, facts, words) and its two vectors."""
    heads = np.zeros(len(people), _head(titles.shape[1]))
    heads["ref"] = [ref for _, ref, _, _ in people]
    heads["tie"] = [crc32(id_.encode()) for id_, _, _, _ in people]
    facts = np.array([facts for _, _, facts, _ in people], np.float32).reshape(-1, len(Facts._fields))
    for name, column in zip(Facts._fields, facts.T, strict=True):
        heads[name] = column
    heads["title"], heads["profile"] = quantise(titles), quantise(profiles)
    cards = []
    for head, (id_, _, _, words) in zip(heads, people, strict=True):
        named = _joined([words.title, *words.earlier_titles[:TITLES_KEPT]])
        card = head.tobytes() + _PART.join([named, _joined(words.skills[:SKILLS_KEPT]), id_]).encode()
        # OpenSearch leaves base64's padding off, so the length is made to need none. No id ends in a space.
        cards.append(b64encode_as_string(card + b" " * (-len(card) % 3)))
    return cards


def _joined(items: Sequence[str]) -> str:
    return _ITEM.join(["", *(item[:100].replace(_PART, " ").replace(_ITEM, " ") for item in items), ""])


@dataclass
class Cards:
    """Many people's cards, as columns."""

    heads: NDArray[Any]
    tails: list[bytes]

    @classmethod
    def unpack(cls, cards: Sequence[str], dim: int) -> Self:
        head = _head(dim)
        size = head.itemsize
        raw = [b64decode(card, validate=True) for card in cards]
        return cls(
            np.frombuffer(b"".join([card[:size] for card in raw]), head), [card[size:] for card in raw]
        )

    def __len__(self) -> int:
        return len(self.tails)

    def take(self, rows: Rows) -> Self:
        return type(self)(self.heads.take(rows), [self.tails[row] for row in rows.tolist()])

    def with_others(self, more: Self) -> Self:
        """These people in their rows, then those of `more` who are not among them."""
        new = more.take(np.flatnonzero(~np.isin(more.refs, self.refs)))
        return type(self)(np.concatenate([self.heads, new.heads]), self.tails + new.tails)

    def fact(self, name: str) -> Column:
        return np.ascontiguousarray(self.heads[name])

    def best_first(self, scores: NDArray[np.floating[Any]], tiers: NDArray[Any] | None = None) -> Rows:
        """The lowest tier first. Ties break by a hash of the id, never by how the index happens to lie."""
        return np.lexsort((self.heads["tie"], -scores, *(() if tiers is None else (tiers,))))

    def have(self, skill: str) -> NDArray[np.bool_]:
        needle = _joined([skill]).casefold()
        return np.fromiter(map(contains, self._folded_skills, repeat(needle)), bool, len(self))

    def words(self, row: int) -> Words:
        titles, skills, _ = self.tails[row].decode().split(_PART, 2)
        title, *earlier = titles.split(_ITEM)[1:-1]
        return Words(title, earlier, skills.split(_ITEM)[1:-1])

    @property
    def refs(self) -> NDArray[np.int64]:
        return np.ascontiguousarray(self.heads["ref"])

    @cached_property
    def ids(self) -> list[str]:
        return [key.rstrip(" ") for _, _, key in self._parts]

    @cached_property
    def title_vectors(self) -> Vectors:
        return unit(self.heads["title"].astype(np.float32))

    @cached_property
    def profile_vectors(self) -> Vectors:
        return unit(self.heads["profile"].astype(np.float32))

    @cached_property
    def _parts(self) -> list[list[str]]:
        return [tail.decode().split(_PART, 2) for tail in self.tails]

    @cached_property
    def _folded_skills(self) -> list[str]:
        return [skills.casefold() for _, skills, _ in self._parts]
