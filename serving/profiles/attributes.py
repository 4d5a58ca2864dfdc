"""A user's own attributes as keywords, so that any number of names share one field of the index."""

import math
import struct
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from hashlib import blake2b

from talentloop.schemas.base import Scalar
from talentloop.serving.language.folding import fold

LONGEST_PART = 200
"""A longer name or value keeps this much and a hash of the whole."""
_TEXT, _NUMBER = "\x1f", "\x1e"


def keywords(attributes: Mapping[str, Scalar | list[Scalar] | None] | None) -> list[str]:
    """Each value as text, and each that is a number also in a form that sorts as numbers do."""
    found: list[str] = []
    for name, values in (attributes or {}).items():
        for value in values if isinstance(values, list) else [] if values is None else [values]:
            found += _forms(name, value)
    return found


def keyword(name: str, value: Scalar) -> str:
    return prefix(name) + as_text(value)


def as_text(value: Scalar) -> str:
    """5, 5.0 and "5" agree, and so do values that differ in case."""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return _short(" ".join(fold(text).split()))


def prefix(name: str) -> str:
    """What every `keyword` of the attribute starts with."""
    return _short(name.casefold()) + _TEXT


def ordered(name: str, number: float) -> str:
    (bits,) = struct.unpack(">Q", struct.pack(">d", number + 0.0))
    # A float's bits sort as it does, once the positive come last and the negative are reversed.
    return f"{_short(name.casefold())}{_NUMBER}{bits ^ (2**64 - 1 if bits >> 63 else 2**63):016x}"


def columns(rows: Iterable[Collection[str]], names: Collection[str]) -> dict[str, list[list[str]]]:
    """From each person's keywords, each named attribute's values, as folded text."""
    by_prefix: dict[str, list[list[str]]] = {prefix(name): [] for name in names}
    for row in rows:
        for start, column in by_prefix.items():
            column.append([one[len(start) :] for one in row if one.startswith(start)])
    return {name: by_prefix[prefix(name)] for name in names}


@lru_cache(10_000, typed=True)
def _forms(name: str, value: Scalar) -> tuple[str, ...]:
    number = _number(value)
    return (keyword(name, value),) if number is None else (keyword(name, value), ordered(name, number))


def _number(value: Scalar) -> float | None:
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and not isinstance(value, bool) else None


def _short(text: str) -> str:
    if len(text) <= LONGEST_PART:
        return text
    return text[:LONGEST_PART] + blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
