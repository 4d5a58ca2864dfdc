"""Pairs of profiles that look alike, and that a recruiter has said are two people."""

from collections.abc import Iterable
from datetime import UTC, datetime

from talentloop.infra.stores.ids import digest
from talentloop.infra.stores.store import Store

Pair = frozenset[int]
"""Two people's `ref` numbers, not their ids. An erasure discards the ref, so a stored pair then names nobody."""


class Distinct(Store):
    name = "distinct"

    async def add(self, pair: Pair) -> None:
        await self.append([(_id(pair), {"at": datetime.now(UTC)})])

    async def remove(self, pair: Pair) -> None:
        await self.delete([_id(pair)])

    async def among(self, pairs: Iterable[Pair]) -> set[Pair]:
        named = {_id(pair): pair for pair in pairs}
        return {named[name] for name in await self.documents(named, _source=False)}


def _id(pair: Pair) -> str:
    return digest(sorted(pair))
