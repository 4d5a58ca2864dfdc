"""Merging the two retrievers' lists. Serving and training share these terms."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.float32]

RRF_K = 60
RRF = {"bm25_reciprocal": 1.0, "vector_reciprocal": 1.0}
INPUTS = ("bm25", "bm25_rank", "cosine", "vector_rank")
"""The logged features that fusion reads."""
_PAST_THE_DEEPEST = 20_000


def terms(bm25: Column, bm25_rank: Column, cosine: Column, vector_rank: Column) -> dict[str, Column]:
    """Three views of each retriever's opinion. More is better, and a person whom it missed gets zero."""
    found: dict[str, Column] = {}
    for name, score, rank in (("bm25", bm25, bm25_rank), ("vector", cosine, vector_rank)):
        views = {
            "score": np.maximum(score, 0),
            "reciprocal": 1 / (RRF_K + rank),
            "depth": 1 - np.log(rank) / np.log(_PAST_THE_DEEPEST),
        }
        missed = np.isnan(rank) | np.isnan(score)
        found |= {f"{name}_{view}": np.where(missed, 0, x).astype(np.float32) for view, x in views.items()}
    return found


def fused(weights: Mapping[str, float] | None, columns: Mapping[str, Column]) -> Column:
    """The weighted sum of `terms`; without weights, reciprocal rank fusion."""
    return np.asarray(sum(weight * columns[name] for name, weight in (weights or RRF).items()), np.float32)
