"""The arithmetic of the LLM pipeline, the same in `titles match` and in live search."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from talentloop.serving.llm.prompts import Description
from talentloop.serving.text.encoder import Encoder, Vectors, unit


def described_vectors(
    encoder: Encoder,
    titles: Sequence[str],
    descriptions: Sequence[Description | None],
    *,
    query: bool = False,
) -> Vectors:
    """Half the title and half its description, so that a wrong description cannot erase the title."""
    texts = [job.text if job and job.summary else "" for job in descriptions]
    return unit(encoder.titles(titles, query=query) + encoder.passages(texts, query=query))


def keyword_text(title: str, description: Description | None) -> str:
    return f"{title}\n{description.text}" if description else title


def normalised(scores: Vectors) -> Vectors:
    """From 0 for the worst to 1 for the best; all 1 where they tie."""
    spread = np.ptp(scores) if len(scores) else 0
    return np.asarray((scores - scores.min()) / spread if spread else np.ones_like(scores), np.float32)


def blend(semantic: Vectors, keywords: Vectors, described: NDArray[np.bool_], alpha: float) -> Vectors:
    """From 0 to 1. `keywords` are BM25 scores, whose 0 means that no word is shared.

    A title without a description has few words to match, so it gets what is usual for its semantic score.
    """
    if described.any() and not described.all():
        usual = np.interp(semantic, np.sort(semantic[described]), np.sort(keywords[described]))
        keywords = np.where(described, keywords, usual)
    best = keywords.max(initial=0) or 1
    return np.asarray((1 - alpha) * normalised(semantic) + alpha * keywords / best, np.float32)


def reranked(scores: Vectors, grades: Vectors, weight: float) -> Vectors:
    """Combine descending scores with the LLM's grades, within their own range: the rest stay below.

    A row without a grade gets the one that is usual at its rank, so that a failure does not move it.
    """
    graded = np.flatnonzero(~np.isnan(grades))
    if len(graded) < 2:
        return scores
    usual = np.interp(np.arange(len(grades)), graded, np.sort(grades[graded])[::-1])
    combined = (1 - weight) * normalised(scores) + weight * np.where(np.isnan(grades), usual, grades)
    return np.asarray(np.clip(scores[-1] + combined * np.ptp(scores), scores[-1], scores[0]), np.float32)
