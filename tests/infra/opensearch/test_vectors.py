import numpy as np
import pytest

from talentloop.infra.opensearch.vectors import in_bytes
from talentloop.serving.text.encoder import unit


@pytest.mark.parametrize("dim", [256, 384, 1024])
def test_bytes_keep_the_cosines_of_vectors_whose_first_dimensions_dominate(dim):
    draws = np.random.default_rng(0).normal(size=(200, dim)) / np.arange(1, dim + 1)
    vectors = unit(draws.astype(np.float32))
    held = in_bytes(vectors).astype(np.float32)
    assert np.abs(held @ held.T / (32**2 * dim) - vectors @ vectors.T).max() < 0.01
    assert (in_bytes(vectors[3]) == held[3]).all()
