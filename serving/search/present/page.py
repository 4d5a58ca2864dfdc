"""Filling one page from a ranking."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

import numpy as np

from talentloop.infra.stores import Profiles
from talentloop.schemas.candidate import Candidate
from talentloop.serving.profiles.cards import Cards, Rows

Lookup = Callable[[Rows], Awaitable[tuple[Rows, Cards]]]
"""Of these rows of the ranking, those that may still be shown, and their cards."""


class Page(NamedTuple):
    start: int
    end: int
    """Where the next page starts."""
    rows: Rows
    cards: Cards
    people: list[Candidate]


async def fill(profiles: Profiles, lookup: Lookup, ranked: int, start: int, size: int) -> Page:
    """Everyone is read from the profile store as of now, so an erased person is gone before any index knows."""
    count = size
    while True:
        end = min(start + count, ranked)
        rows, cards = await lookup(np.arange(start, end))
        stored = await profiles.get(cards.ids)
        present = [
            (n, one.candidate)
            for n, (key, ref) in enumerate(zip(cards.ids, cards.refs.tolist(), strict=True))
            if (one := stored.get(key)) and one.candidate and one.ref == ref
        ][:size]
        kept = np.array([n for n, _ in present], np.intp)
        if len(kept) == size:
            end = int(rows[kept[-1]]) + 1
        elif end < ranked:
            count *= 2
            continue
        return Page(start, end, rows[kept], cards.take(kept), [person for _, person in present])
