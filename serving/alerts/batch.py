"""A few index documents, held in memory and searched as OpenSearch would search them.

A set of documents is one integer, with a bit for each, so a condition costs one operation for the whole batch.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bits = int
TermLists = dict[Any, tuple[int, ...]]
"""For each term, the numbers of the lists that it is in."""
EARTH_KM = 6371.0088


def rows(bits: Bits) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def bits_of(mask: NDArray[np.bool_]) -> Bits:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def number(value: Any) -> float:
    """A date counts in whole days, as the filters give it."""
    if isinstance(value, str):
        value = datetime.fromisoformat(value)
    return value.toordinal() if isinstance(value, date) else np.nan if value is None else float(value)


class Batch:
    """Each field is inverted when a condition first asks for it."""

    def __init__(
        self,
        documents: Sequence[Mapping[str, Any]],
        types: Mapping[str, str],
        lists: Mapping[str, TermLists],
    ) -> None:
        """`lists` has, by field, the lists of terms that conditions name."""
        self.everyone: Bits = (1 << len(documents)) - 1
        self.known: dict[object, Bits] = {}
        """What each condition gave, for all the searches that share it."""
        self._documents, self._types, self._lists = documents, types, lists
        self._listed: dict[str, dict[int, Bits]] = {}
        self._postings: dict[str, dict[Any, Bits]] = {}
        self._sorted: dict[str, list[str]] = {}
        self._numbers: dict[str, NDArray[np.float64]] = {}
        self._words: dict[tuple[str, int], list[str]] = {}

    def postings(self, field: str) -> dict[Any, Bits]:
        if field not in self._postings:
            self._postings[field] = self._inverted(field, set)
        return self._postings[field]

    def listed(self, field: str) -> dict[int, Bits]:
        """For each list of terms in `lists`, by its number, who has one of them. All in one pass."""
        if field not in self._listed:
            numbers = self._lists[field]
            found = self._listed[field] = {}
            for term, bits in self._inverted(field, numbers.keys().__and__).items():
                for one in numbers[term]:
                    found[one] = found.get(one, 0) | bits
        return self._listed[field]

    def _inverted(self, field: str, kept: Callable[[Iterable[Any]], set[Any]]) -> dict[Any, Bits]:
        found: dict[Any, Bits] = {}
        is_text = self._types[field] == "text"
        for row, document in enumerate(self._documents):
            if (value := document.get(field)) is not None:
                bit = 1 << row
                for term in kept(
                    value if isinstance(value, list) else value.split() if is_text else (value,)
                ):
                    found[term] = found.get(term, 0) | bit
        return found

    def sorted_terms(self, field: str) -> list[str]:
        if field not in self._sorted:
            self._sorted[field] = sorted(self.postings(field))
        return self._sorted[field]

    def words(self, field: str, row: int) -> list[str]:
        if (field, row) not in self._words:
            self._words[field, row] = (self._documents[row].get(field) or "").split()
        return self._words[field, row]

    def having(self, field: str) -> Bits:
        return bits_of(np.array([document.get(field) not in (None, []) for document in self._documents]))

    def numbers(self, field: str) -> NDArray[np.float64]:
        if field not in self._numbers:
            self._numbers[field] = np.array([number(document.get(field)) for document in self._documents])
        return self._numbers[field]

    def within(self, lat: float, lon: float, km: float) -> Bits:
        centre = _on_sphere(np.array([lat]), np.array([lon]))[0]
        chords = np.linalg.norm(self._points - centre, axis=1)
        return bits_of(chords <= 2 * np.sin(min(km / EARTH_KM, np.pi) / 2))

    @cached_property
    def _points(self) -> NDArray[np.float64]:
        nowhere = {"lat": np.nan, "lon": np.nan}
        points = [document.get("point") or nowhere for document in self._documents]
        return _on_sphere(*(np.array([point[part] for point in points]) for part in ("lat", "lon")))


def _on_sphere(lat: NDArray[np.float64], lon: NDArray[np.float64]) -> NDArray[np.float64]:
    lat, lon = np.radians(lat), np.radians(lon)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=1)
