"""Vectors as a search index holds them: a byte for each dimension."""

from collections.abc import Sequence
from hashlib import shake_128
from typing import Any

import numpy as np
from numpy.typing import NDArray

NUDGE = 2


def vector_field(dim: int) -> dict[str, Any]:
    graph = {"m": 16, "ef_construction": 100}
    method = {"name": "hnsw", "engine": "lucene", "space_type": "innerproduct", "parameters": graph}
    return {"type": "knn_vector", "dimension": dim, "data_type": "byte", "method": method}


def as_indexed(vectors: NDArray[np.float32], ids: Sequence[str]) -> NDArray[np.int8]:
    """People's vectors, each nudged by a hash of the id, which moves a cosine by about 0.003.

    HNSW cannot tell equal vectors apart, so where many people have only a title, its graph would fall into
    islands that no search reaches.
    """
    plain = in_bytes(vectors).astype(np.int32)
    hashes = b"".join(shake_128(key.encode()).digest(plain.shape[1]) for key in ids)
    nudges = np.frombuffer(hashes, np.uint8).reshape(plain.shape).astype(np.int32) % (2 * NUDGE + 1) - NUDGE
    # Only sideways: the longest of many like vectors would take all their links.
    along = np.vecdot(plain, nudges)[:, None]
    nudges -= np.sign(along) * np.sign(plain) * (np.abs(plain).cumsum(axis=1) <= np.abs(along))
    return np.asarray(np.clip(plain + nudges, -127, 127), np.int8)


def in_bytes(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Unit vectors as the index holds them: at one scale, so that a plain dot product compares them.

    A fixed rotation (flipped signs, then a Hartley transform) first spreads each evenly over its dimensions.
    """
    signs = np.unpackbits(np.frombuffer(shake_128().digest(vectors.shape[-1]), np.uint8))[: vectors.shape[-1]]
    spectrum = np.fft.fft(np.where(signs, vectors, -vectors))
    # Each component now has a standard deviation of about one, and four of those fill a byte.
    rotated = np.clip(np.rint((spectrum.real - spectrum.imag) * 32), -127, 127)
    return np.asarray(rotated, np.int8)
