"""BM25 over profiles as they were. The search index cannot score those: it holds only today's."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import log
from typing import Any

K1, B = 1.2, 0.75
FIELDS = ("title", "title_stems", "earlier_stems", "text", "skills")
_UNNORMED = ("skills",)

Terms = dict[str, Counter[str]]
"""One profile's words, by field."""
Weights = dict[str, dict[str, float]]
"""One query's words, by field."""


def terms_of(fields: Mapping[str, Any]) -> Terms:
    held = ((name, fields.get(name) or []) for name in FIELDS)
    return {name: Counter(value.split() if isinstance(value, str) else value) for name, value in held}


class Bm25:
    """Takes the frequencies of words and the lengths of fields from a sample of profiles."""

    def __init__(self, sample: Iterable[Terms]) -> None:
        self._having: dict[str, Counter[str]] = {name: Counter() for name in FIELDS}
        self._filled = Counter(FIELDS)
        self._words = Counter(FIELDS)
        for profile in sample:
            for name, words in profile.items():
                self._having[name].update(words.keys())
                self._filled[name] += bool(words)
                self._words[name] += words.total()

    def weights(self, clause: Mapping[str, Any] | None) -> Weights:
        """Of the term queries in an OpenSearch clause."""
        found: Weights = defaultdict(lambda: defaultdict(float))
        for name, word, boost in _term_queries(clause):
            if name in FIELDS:
                found[name][word] += boost * log((self._filled[name] + 1) / (self._having[name][word] + 0.5))
        return found

    def score(self, query: Weights, profile: Terms) -> float:
        total = 0.0
        for name, weights in query.items():
            words = profile[name]
            if shared := [word for word in weights if word in words]:
                length = 1 if name in _UNNORMED else words.total() * self._filled[name] / self._words[name]
                damping = K1 * (1 - B + B * length)
                total += sum(weights[word] * words[word] / (words[word] + damping) for word in shared)
        return total


def _term_queries(clause: Any) -> Iterator[tuple[str, str, float]]:
    for kind, inner in (clause or {}).items():
        if kind == "term":
            yield from ((name, asked["value"], asked["boost"]) for name, asked in inner.items())
        elif kind == "bool":
            for part in inner.get("should", []):
                yield from _term_queries(part)
