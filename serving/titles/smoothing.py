"""The corpus step: a title's score is drawn toward the scores of the titles most like it.

Relevant titles come in clusters, so one that the encoder placed badly is lifted by its neighbours, and a lone
false friend sinks. The graph is built among each query's best titles only, which keeps the cost linear.
"""

import numpy as np

from talentloop.serving.text.encoder import Vectors

CONSIDERED = 300
NEIGHBOURS = 10
PULL = 0.6
"""The share of a score that comes from the neighbours."""
ROUNDS = 8
SAME_TITLE = 0.999


def smoothed(scores: Vectors, vectors: Vectors) -> Vectors:
    """New scores for one query. The titles considered stay above the rest, and its own stays first."""
    if len(scores) <= 5 * NEIGHBOURS:
        return scores  # in so short a list, a title's nearest are no longer like it
    rows = np.argpartition(-scores, min(CONSIDERED, len(scores)) - 1)[:CONSIDERED]
    likeness = vectors[rows] @ vectors[rows].T
    np.fill_diagonal(likeness, 0)
    near = likeness >= np.partition(likeness, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS, None]
    links = np.where(near, likeness.clip(0) ** 3, 0)
    links += links.T + 1e-6 * np.eye(len(rows), dtype=np.float32)
    links /= links.sum(axis=1, keepdims=True)
    own = drawn = scores[rows]
    for _ in range(ROUNDS):
        drawn = (1 - PULL) * own + PULL * (links @ drawn)
    result = scores.copy()
    result[rows] = np.where(own > SAME_TITLE, own, drawn)
    return result
