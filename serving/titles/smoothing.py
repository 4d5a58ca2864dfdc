"""The corpus step: a title's score is drawn toward the scores of the titles most like it.

Relevant titles come in clusters, so one that the encoder placed badly is lifted by its neighbours, and a lone
false friend sinks. The graph is built among each query's best titles only, which keeps the cost linear.
"""

import numpy as np

from talentloop.serving.text.encoder import Vectors

SMALLEST_CORPUS = 1000
"""In a shorter list, a title's nearest are often no longer like it, and the step gains little or harms."""
CONSIDERED = 200
NEIGHBOURS = 15
SHARPNESS = 5
PULL = 0.75
ROUNDS = 8
SAME_TITLE = 0.999


def smoothed(scores: Vectors, vectors: Vectors) -> Vectors:
    """New scores for one query. The titles considered stay above the rest, and its own stays first."""
    if len(scores) < SMALLEST_CORPUS:
        return scores
    rows = np.argpartition(-scores, CONSIDERED)[:CONSIDERED]
    likeness = vectors[rows] @ vectors[rows].T
    np.fill_diagonal(likeness, 0)
    near = likeness >= np.partition(likeness, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS, None]
    links = np.where(near, likeness.clip(0) ** SHARPNESS, 0)
    # Each is linked to itself too, so a title with only distant neighbours keeps its own score.
    links = (links + links.T) / 2 + np.eye(CONSIDERED, dtype=np.float32)
    links /= links.sum(axis=1, keepdims=True)
    own = drawn = scores[rows]
    for _ in range(ROUNDS):
        drawn = (1 - PULL) * own + PULL * (links @ drawn)
    result = scores.copy()
    result[rows] = np.where(own > SAME_TITLE, own, drawn)
    return result
