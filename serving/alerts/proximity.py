"""Where words stand in a text, by Lucene's rules."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any

Span = tuple[int, int]
"""The place of its first word, and the place after its last."""


def in_order(words: Sequence[str], text: Sequence[str], open_ended: bool = False) -> bool:
    return f" {' '.join(words)}{'' if open_ended else ' '}" in f" {' '.join(text)} "


def within_slop(words: Sequence[str], text: Sequence[str], slop: int) -> bool:
    """Whether moves of `slop` places in all would make the phrase. Swapping two words takes two."""
    shifts = [
        {at - place for at, held in enumerate(text) if held == word} for place, word in enumerate(words)
    ]
    return any(
        all(not each.isdisjoint(range(first, first + slop + 1)) for each in shifts)
        for first in set().union(*shifts)
    )


def spans(clause: Mapping[str, Any], text: Sequence[str]) -> set[Span]:
    """Where a span clause fits."""
    ((kind, body),) = clause.items()
    if kind == "span_term":
        (word,) = body.values()
        return {(at, at + 1) for at, held in enumerate(text) if held == word}
    if kind == "span_multi":
        (start,) = body["match"]["prefix"].values()
        return {(at, at + 1) for at, held in enumerate(text) if held.startswith(start["value"])}
    parts = [sorted(spans(part, text)) for part in body["clauses"]]
    if kind == "span_or":
        return set().union(*parts)
    return _near(parts, body["slop"], body["in_order"]) if all(parts) else set()


def _near(parts: list[list[Span]], slop: int, ordered: bool) -> set[Span]:
    """One span of each part, with at most `slop` other words among them."""
    reach = slop + sum(max(end - start for start, end in part) for part in parts)
    joined = {(start, end, end - start) for start, end in parts[0]}
    for part in parts[1:]:
        joined = {
            (min(first, start), max(last, end), covered + end - start)
            for first, last, covered in joined
            for start, end in part[
                bisect_left(part, (last if ordered else last - reach,)) : bisect_left(part, (first + reach,))
            ]
        }
    return {(first, last) for first, last, covered in joined if last - first - covered <= slop}
