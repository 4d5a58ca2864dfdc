"""Who was erased or merged, and so whom a row about an id now counts for."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple
from uuid import uuid4

from talentloop.infra.stores.ids import split
from talentloop.infra.stores.state.order import micros

UNLINKED = "erased:"
"""Starts the random id that takes an erased person's place in the logs."""


def is_unlinked(candidate_id: str) -> bool:
    name = split(candidate_id)[1]
    return name.startswith(UNLINKED) and len(name) == len(UNLINKED) + 32


def unlinked_id() -> str:
    return UNLINKED + uuid4().hex


class Departure(NamedTuple):
    into: str | None
    erased_until: int | None
    """In microseconds: rows from before it may not name the person."""


class Departures(dict[str, Departure]):
    """By id. An id that is absent was never erased or merged."""

    def survivor(self, candidate_id: str) -> str:
        """The end of the id's chain of merges."""
        return [*self._chain(candidate_id)][-1] if candidate_id in self else candidate_id

    def erased(self, candidate_id: str, at: datetime | None) -> bool:
        """Whether an erasure, of this id or of one that it was merged into, covers a row from `at`.

        Without `at`: whether it covers any.
        """
        if candidate_id not in self:
            return False
        ends = (self[link].erased_until for link in self._chain(candidate_id) if link in self)
        return any(end is not None and (at is None or micros(at) < end) for end in ends)

    def resolve(self, candidate_id: str, at: datetime) -> str | None:
        """Whom a row from that time counts for; None for someone erased."""
        if is_unlinked(candidate_id) or self.erased(candidate_id, at):
            return None
        return self.survivor(candidate_id)

    def _chain(self, candidate_id: str) -> Iterator[str]:
        seen: set[str] = set()
        link: str | None = candidate_id
        while link is not None and link not in seen:
            seen.add(link)
            yield link
            link = self[link].into if link in self else None
