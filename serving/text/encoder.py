"""What the funnel asks of a text encoder, whoever made it."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Encoder(Protocol):
    """Titles and passages share one space. Rows are unit length, or zero for a text without words.

    A text's vector does not depend on the rest of its batch, and any thread may call.
    """

    id: str
    """A short lower-case hex digest that names the vector space: equal ids give comparable vectors."""
    dim: int

    def titles(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        """Encode short texts: job titles, or what is typed into a search box."""

    def passages(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        """Encode long texts: résumés, job descriptions, lists of skills."""


def title_scores(query_vector: Vectors, title_vectors: Vectors) -> Vectors:
    """How well each title matches, from -1 to 1: the score of `titles match`, and L1's title feature."""
    return title_vectors @ query_vector


def known(cosines: Vectors) -> Vectors:
    """NaN in place of exactly zero, which is what a text without words scores."""
    return np.where(cosines == 0, np.float32(np.nan), cosines)


def unit(vectors: Vectors) -> Vectors:
    """Scale each row to length one; a zero row stays zero."""
    norms = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return np.asarray(vectors / np.where(norms > 0, norms, 1), np.float32)
