"""The skills that people in a pool list, beyond the built-in ones, so that a query can name them."""

import asyncio
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from cachetools import LRUCache

from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.schemas.errors import Unavailable
from talentloop.schemas.scope import DEFAULT_TENANT, Scope
from talentloop.serving.language.skills import Vocabulary, built_in
from talentloop.serving.language.words import terms

POOL_SKILLS = 5000
REMEMBERED_BYTES = 48_000_000
"""Over all scopes."""
RENEW_SECONDS = 60
ONE_POOLS_SHARE, ALL_POOLS_SHARE = 0.005, 0.05
"""Of the time, at most, goes to counting skills."""


class PoolSkills:
    """Packed into about 20 bytes a skill, since a process holds those of every tenant."""

    def __init__(self, skills: Iterable[str] = ()) -> None:
        # The index holds a built-in skill under its usual name, and any other in lower case.
        own = [(skill, words) for skill in skills if skill == skill.lower() and (words := terms(skill))]
        self._ends = np.array([_hashes([words[0], words[-1]]) for _, words in own], np.uint32).reshape(-1, 2)
        self._names = zlib.compress("\n".join(skill for skill, _ in own).encode(), 1)
        self.size = self._ends.nbytes + len(self._names) + 1000

    def vocabulary(self, texts: Iterable[str | None]) -> Vocabulary:
        """For these texts alone: with the skills whose first and last words they hold."""
        if not len(self._ends):
            return built_in()
        present = _hashes({word for text in texts if text for word in terms(text)})
        rows = np.flatnonzero(np.isin(self._ends, present).all(axis=1)).tolist()
        if not rows:
            return built_in()
        names = zlib.decompress(self._names).decode().split("\n")
        return Vocabulary(names[row] for row in rows)


class Vocabularies:
    """The skills of each scope, counted only over the people whom that scope may find."""

    def __init__(self) -> None:
        self._counted: LRUCache[Scope, tuple[PoolSkills, float]] = LRUCache(
            REMEMBERED_BYTES, lambda one: one[0].size
        )
        self._counting: dict[Scope, asyncio.Task[None]] = {}

    async def of(self, index: SearchIndex) -> PoolSkills:
        """Only a scope's first searches wait for a count; later ones use the last."""
        scope, now = index.scope, time.monotonic()
        skills, due = self._counted.get(scope, (None, 0))
        # A tenant that was idle for long may since have been deleted, and its name given to another.
        if skills and scope.tenant != DEFAULT_TENANT and due + RENEW_SECONDS < now:
            del self._counted[scope]
        if due < now and scope not in self._counting:
            self._counting[scope] = asyncio.create_task(self._count(index))
        if scope not in self._counted:
            await asyncio.shield(self._counting[scope])
        return self._counted[scope][0] if scope in self._counted else PoolSkills()

    async def _count(self, index: SearchIndex) -> None:
        started = time.monotonic()
        how = {"field": "skills", "size": POOL_SKILLS}
        if index.scope.tenant == DEFAULT_TENANT:
            how["execution_hint"] = "global_ordinals"  # the faster way over most of an index
        try:
            # Retrieval reports an outage; until then the last count serves.
            with suppress(Unavailable):
                skills = await asyncio.to_thread(
                    PoolSkills, (await index.commonest({"skills": how}, []))["skills"]
                )
                share = min(ONE_POOLS_SHARE, ALL_POOLS_SHARE / max(len(self._counted), 1))
                self._counted[index.scope] = (
                    skills,
                    started + max(RENEW_SECONDS, (time.monotonic() - started) / share),
                )
        finally:
            del self._counting[index.scope]


def _hashes(words: Iterable[str]) -> list[int]:
    return [zlib.crc32(word.encode(errors="replace")) for word in words]
