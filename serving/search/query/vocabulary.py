"""The skills that people in a pool list, beyond the built-in ones, so that a query can name them."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from cachetools import LRUCache

from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.schemas.errors import Unavailable
from talentloop.schemas.scope import DEFAULT_TENANT, Scope
from talentloop.serving.language.skills import Vocabulary, built_in, known

POOL_SKILLS = 5000
REMEMBERED_SKILLS = 100_000
"""Over all scopes. Each also counts as SCOPE_SKILLS, so that the empty ones are bounded too."""
SCOPE_SKILLS = 50
RENEW_SECONDS = 60
COUNTING_SHARE = 0.005
"""Of the time, at most, goes to counting one pool's skills."""


@dataclass(frozen=True)
class _Counted:
    vocabulary: Vocabulary
    size: int
    due: float


class Vocabularies:
    """One for each scope, made only of the people whom that scope may find."""

    def __init__(self) -> None:
        self._counted: LRUCache[Scope, _Counted] = LRUCache(REMEMBERED_SKILLS, lambda one: one.size)
        self._counting: dict[Scope, asyncio.Task[None]] = {}

    async def of(self, index: SearchIndex) -> Vocabulary:
        """Only a scope's first searches wait for a count; later ones use the last."""
        scope = index.scope
        counted = self._counted.get(scope)
        # A tenant that was idle for long may since have been deleted, and its name given to another.
        if counted and scope.tenant != DEFAULT_TENANT and counted.due + RENEW_SECONDS < time.monotonic():
            del self._counted[scope]
            counted = None
        if (counted is None or counted.due < time.monotonic()) and scope not in self._counting:
            self._counting[scope] = asyncio.create_task(self._count(index))
            self._counting[scope].add_done_callback(lambda _: self._counting.pop(scope))
        if counted is None:
            await asyncio.shield(self._counting[scope])
            counted = self._counted.get(scope)
        return counted.vocabulary if counted else built_in()

    async def _count(self, index: SearchIndex) -> None:
        started = time.monotonic()
        terms = {"field": "skills", "size": POOL_SKILLS}
        if index.scope.tenant == DEFAULT_TENANT:
            terms["execution_hint"] = "global_ordinals"  # the faster way over most of an index
        # Retrieval reports an outage; until then the last vocabulary serves.
        with suppress(Unavailable):
            skills = (await index.commonest({"skills": terms}, []))["skills"]
            vocabulary, size = await asyncio.to_thread(_vocabulary, skills)
            due = started + max(RENEW_SECONDS, (time.monotonic() - started) / COUNTING_SHARE)
            self._counted[index.scope] = _Counted(vocabulary, SCOPE_SKILLS + size, due)


def _vocabulary(skills: list[str]) -> tuple[Vocabulary, int]:
    # The index holds a built-in skill under its usual name, and any other in lower case.
    own = [skill for skill in skills if skill == skill.lower() and not known(skill)]
    return Vocabulary(own) if own else built_in(), len(own)
