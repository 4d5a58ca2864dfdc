"""How much a past job counts for a search: by how like the wanted title its own was."""

import asyncio
from typing import Any

import numpy as np
from numpy.typing import NDArray

from talentloop.infra.stores.ids import qualified
from talentloop.serving.text.cross_encoder import phrase_encoder
from talentloop.serving.text.encoder import Vectors

UNRELATED = 0.3
"""The cosine at which another job starts to count. Its weight grows from there to 1 for the same title."""
CACHED_TITLES = 50_000
CACHED_CONTEXTS = 500_000


class Titles:
    """The vector of the title of each context: the job or the search that some feedback was about.

    Row 0, all zeros, stands for a title that is unknown.
    """

    def __init__(self, redis: Any, key: str, version: object = None) -> None:
        self.version = version
        self._redis, self._key = redis, key
        self._contexts: dict[int, int] = {}
        """A context is a hash of a qualified id, so no two tenants share one."""
        self._rows = {"": 0}
        self._vectors = np.zeros((256, phrase_encoder().dim), np.float32)

    @property
    def full(self) -> bool:
        return len(self._rows) > CACHED_TITLES or len(self._contexts) > CACHED_CONTEXTS

    async def weights(
        self, tenant: str, contexts: NDArray[np.uint64], wanted: Vectors
    ) -> NDArray[np.float32]:
        distinct, back = np.unique(contexts, return_inverse=True)
        keys = distinct.tolist()
        if unknown := [key for key in keys if key not in self._contexts]:
            fields = [qualified(tenant, key.to_bytes(8, "little").hex()) for key in unknown]
            found = await self._redis.hmget(self._key, fields)
            await self._add({key: text.decode() for key, text in zip(unknown, found, strict=True) if text})
        rows, again = np.unique([self._contexts.get(key, 0) for key in keys], return_inverse=True)
        cosines = self._vectors[rows.astype(np.intp)] @ wanted
        weights = np.clip((cosines - UNRELATED) / (1 - UNRELATED), 0, 1)
        return np.asarray(weights[again][back], np.float32)

    async def _add(self, titles: dict[int, str]) -> None:
        if new := list(set(titles.values()) - self._rows.keys()):
            for title, vector in zip(new, await asyncio.to_thread(phrase_encoder().titles, new), strict=True):
                row = self._rows.setdefault(title, len(self._rows))
                if row == len(self._vectors):
                    self._vectors = np.concatenate([self._vectors, np.zeros_like(self._vectors)])
                self._vectors[row] = vector
        self._contexts |= {key: self._rows[title] for key, title in titles.items()}
