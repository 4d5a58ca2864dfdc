"""What hub models and embeddings endpoints share: prefixes, a cache of titles, and zero rows for no words."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from cachetools import LRUCache

from talentloop.infra.settings.text import TextSettings
from talentloop.serving.text.encoder import Vectors, unit

CACHED_BYTES = 64_000_000
TITLE_CHARACTERS = 400
PASSAGE_CHARACTERS = 6_000
"""More than most models read, and under the 8,000 tokens that endpoints take."""

_INSTRUCTION = "Instruct: Given a job title, retrieve related job titles and profiles\nQuery: "
_SEARCH = "Represent this sentence for searching relevant passages: "
# These families state their use in prose alone, or are often copied without their configuration.
FAMILIES = {
    r"\be5\b.*instruct": {"query_prefix": _INSTRUCTION},
    r"\be5-(small|base|large)": {"query_prefix": "query: ", "passage_prefix": "passage: "},
    r"\bbge-\w+-en|mxbai-embed-large": {"query_prefix": _SEARCH, "pooling": "cls"},
    r"\bbge-": {"pooling": "cls"},
    r"nomic-embed-text": {"query_prefix": "search_query: ", "passage_prefix": "search_document: "},
}


def conventions(name: str, stated: dict[str, Any], text: TextSettings) -> dict[str, Any]:
    """Prefixes and pooling: the settings win over the model's files, and those over its family's habits."""
    family = next((known for mark, known in FAMILIES.items() if re.search(mark, name.lower())), {})
    chosen = text.model_dump(include={"query_prefix", "passage_prefix", "pooling"}, exclude_none=True)
    return {"query_prefix": "", "passage_prefix": "", "pooling": "mean"} | family | stated | chosen


class PrefixedEncoder(ABC):
    """An `Encoder` over any function from texts to vectors."""

    id: str
    dim: int

    def __init__(self, query_prefix: str, passage_prefix: str) -> None:
        self._prefixes = {True: query_prefix, False: passage_prefix}
        self._titles: LRUCache[tuple[str, str], Vectors] = LRUCache(CACHED_BYTES, lambda row: row.nbytes)
        self._lock = threading.Lock()

    @abstractmethod
    def _embed(self, prefix: str, texts: list[str]) -> Vectors:
        """A row for each text, none of which is empty."""

    def titles(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        prefix = self._prefixes[query]
        keys = [" ".join(text[:TITLE_CHARACTERS].split()) for text in texts]
        with self._lock:
            found = {key: self._titles[prefix, key] for key in keys if (prefix, key) in self._titles}
        missing = [key for key in dict.fromkeys(keys) if key not in found]
        fresh = dict(zip(missing, self.passages(missing, query=query), strict=True))
        with self._lock:
            # Copies, so that one cached row does not keep its whole batch alive.
            self._titles.update({(prefix, key): row.copy() for key, row in fresh.items()})
        found |= fresh
        return np.array([found[key] for key in keys], np.float32).reshape(len(keys), self.dim)

    def passages(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        vectors = np.zeros((len(texts), self.dim), np.float32)
        if rows := [row for row, text in enumerate(texts) if re.search(r"\w", text)]:
            cut = [texts[row].strip()[:PASSAGE_CHARACTERS] for row in rows]
            vectors[rows] = unit(self._embed(self._prefixes[query], cut))
        return vectors
