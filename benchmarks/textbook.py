"""The textbook funnel, as a baseline: BM25 and all-MiniLM-L6-v2, fused by RRF, then ms-marco-MiniLM-L6-v2.

It needs the `finetune` extra, and downloads both models.
"""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import bm25s
import numpy as np
import Stemmer
from sentence_transformers import CrossEncoder, SentenceTransformer

from talentloop.schemas.candidate import Candidate

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
RRF_K = 60
RETRIEVED = 1000
RERANKED = 100


class Textbook:
    def __init__(self, people: Sequence[Candidate], cache: Path) -> None:
        self._ids = [one.id for one in people]
        self._texts = [one.summary or one.title or "" for one in people]
        self._stemmer = Stemmer.Stemmer("english")
        self._words = bm25s.BM25()
        self._words.index(self._tokens(self._texts), show_progress=False)
        self._encoder, self._reranker = SentenceTransformer(ENCODER), CrossEncoder(RERANKER)
        kept = cache / f"textbook-{sha256(repr(self._texts).encode()).hexdigest()[:16]}.npy"
        if not kept.is_file():
            cache.mkdir(parents=True, exist_ok=True)
            np.save(kept, self._encoder.encode(self._texts, normalize_embeddings=True))
        self._vectors = np.load(kept)

    def search(self, query: str, *, rerank: bool = True, without: str | None = None) -> dict[str, list[str]]:
        """The ids after each stage, best first."""
        scores = {
            "bm25": self._words.get_scores(self._tokens([query])[0]),
            "vector": self._vectors @ self._encoder.encode(query, normalize_embeddings=True),
        }
        orders = {
            stage: [row for row in np.argsort(-score, kind="stable") if self._ids[row] != without][:RETRIEVED]
            for stage, score in scores.items()
        }
        fused = np.zeros(len(self._ids))
        for order in orders.values():
            fused[order] += 1 / (RRF_K + 1 + np.arange(len(order)))
        orders["fused"] = first = list(np.argsort(-fused, kind="stable")[:RERANKED])
        if rerank:
            relevance = self._reranker.predict([(query, self._texts[row]) for row in first])
            orders["reranked"] = [first[at] for at in np.argsort(-relevance, kind="stable")]
        return {stage: [self._ids[row] for row in order] for stage, order in orders.items()}

    def _tokens(self, texts: list[str]) -> list[list[str]]:
        found: list[list[str]] = bm25s.tokenize(
            texts, stopwords="en", stemmer=self._stemmer, return_ids=False, show_progress=False
        )
        return found
