"""Ranks a corpus of titles for each query, by the encoder alone or with an LLM's help."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from talentloop.infra.settings import Settings
from talentloop.serving.llm.blending import blend, described_vectors, keyword_text, reranked
from talentloop.serving.llm.prompts import Description
from talentloop.serving.text.encoder import Encoder, Vectors, title_scores
from talentloop.serving.text.words import words
from talentloop.serving.titles.files import Ranked, Titles
from talentloop.serving.titles.smoothing import smoothed

CACHE_FILE = "llm.sqlite"
AT_ONCE = 500


class Method(NamedTuple):
    corpus_step: bool = True
    alpha: float | None = None
    """The keywords' share in matching descriptions. None matches titles only."""
    rerank: int = 0


class Helper:
    """The configured LLM for a program without an event loop. Counts what it was asked, and what failed."""

    def __init__(self, settings: Settings, progress: Callable[[str], None]) -> None:
        from talentloop.infra.llm.cache import FileAnswers
        from talentloop.serving.llm.titles import Llm

        self._answers = FileAnswers(settings.home / CACHE_FILE)
        self.llm = Llm(settings.llm, self._answers)
        self.undescribed = self.ungraded = 0
        self._weight = settings.llm.rerank_weight
        self._progress = progress
        self._loop = asyncio.Runner()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._loop:
            self._loop.run(self.llm.aclose())
        self._answers.close()

    def describe(self, titles: Sequence[str]) -> dict[str, Description]:
        found: dict[str, Description] = {}
        for start in range(0, len(titles), AT_ONCE):
            if not self.llm.resting:
                self._progress(f"Describing titles: {start:,} of {len(titles):,}")
            found |= self._loop.run(self.llm.describe(titles[start : start + AT_ONCE]))
        self.undescribed += len(titles) - len(found)
        return {title: job for title, job in found.items() if job.summary}

    def rerank(self, wanted: Description, offered: Sequence[Description | None], scores: Vectors) -> Vectors:
        grades = self._loop.run(self.llm.grade(wanted, offered))
        self.ungraded += int(np.isnan(grades).sum()) - offered.count(None)
        return reranked(scores, grades, self._weight)


class Matcher:
    """Each distinct title is encoded once, and one query's scores are held at a time."""

    def __init__(
        self, queries: Titles, corpus: Titles, encoder: Encoder, helper: Helper | None = None
    ) -> None:
        self._queries, self._encoder, self._helper = queries, encoder, helper
        self._titles = sorted(set(corpus.texts))
        rows = {title: row for row, title in enumerate(self._titles)}
        # trec_eval breaks ties by falling id, so the ranks written are the ranks scored.
        listed = sorted(zip(corpus.ids, corpus.texts, strict=True), reverse=True)
        self._ids = np.array([id_ for id_, _ in listed], object)
        self._rows = np.array([rows[title] for _, title in listed])

    def rank(self, method: Method, top: int | None = None) -> Iterator[Ranked]:
        for start in range(0, len(self._queries.ids), AT_ONCE):
            ids, texts = (column[start : start + AT_ONCE] for column in self._queries)
            for id_, text, vector in zip(ids, texts, self._encoder.titles(texts, query=True), strict=True):
                if not text:
                    continue
                if method.alpha is not None and text in self._descriptions:
                    scores = self._by_description(text, method)
                else:
                    scores = _semantic(vector, self._title_vectors, method)
                if not self._titles[0]:
                    scores[0] = -1  # the empty title
                scores = scores.round(7)[self._rows]
                best = _best(scores, top)
                yield id_, self._ids[best].tolist(), scores[best].tolist()

    def _by_description(self, query: str, method: Method) -> Vectors:
        wanted = self._descriptions[query]
        vector = described_vectors(self._encoder, [query], [wanted], query=True)[0]
        semantic = _semantic(vector, self._described_vectors, method)
        keywords = self._keywords.get_scores(words(keyword_text(query, wanted)) or [""])
        scores = blend(semantic, keywords, self._described, method.alpha or 0)
        if self._helper and method.rerank:
            best = _best(scores, method.rerank)
            offered = [self._descriptions.get(self._titles[row]) for row in best]
            scores[best] = self._helper.rerank(wanted, offered, scores[best])
        return scores

    @cached_property
    def _title_vectors(self) -> Vectors:
        return self._encoded(self._encoder.titles)

    @cached_property
    def _descriptions(self) -> Mapping[str, Description]:
        titles = list(dict.fromkeys(self._queries.texts + self._titles))
        return self._helper.describe(titles) if self._helper else {}

    @cached_property
    def _described(self) -> Any:
        return np.array([title in self._descriptions for title in self._titles])

    @cached_property
    def _described_vectors(self) -> Vectors:
        return self._encoded(
            lambda some: described_vectors(self._encoder, some, [*map(self._descriptions.get, some)])
        )

    @cached_property
    def _keywords(self) -> Any:
        import bm25s

        index = bm25s.BM25()
        texts = [words(keyword_text(title, self._descriptions.get(title))) or [""] for title in self._titles]
        index.index(texts, show_progress=False)
        return index

    def _encoded(self, encode: Callable[[list[str]], Vectors]) -> Vectors:
        vectors = np.empty((len(self._titles), self._encoder.dim), np.float32)
        for start in range(0, len(vectors), 4 * AT_ONCE):
            vectors[start : start + 4 * AT_ONCE] = encode(self._titles[start : start + 4 * AT_ONCE])
        return vectors


def _semantic(query: Vectors, titles: Vectors, method: Method) -> Vectors:
    scores = title_scores(query, titles)
    return smoothed(scores, titles) if method.corpus_step else scores


def _best(scores: Vectors, top: int | None) -> Any:
    """The rows of the highest scores, in order; the earlier row wins a tie."""
    rows = np.arange(len(scores))
    if top and top < len(scores):
        rows = np.flatnonzero(scores >= np.partition(scores, -top)[-top])
    return rows[np.argsort(-scores[rows], kind="stable")[:top]]
