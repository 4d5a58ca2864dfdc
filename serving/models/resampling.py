"""The bootstrap: how much a figure would move if its queries or jobs were drawn again."""

import numpy as np
from numpy.typing import NDArray


def resampled_sums(values: NDArray[np.floating], draws: int = 2000, seed: int = 0) -> NDArray[np.float64]:
    """For each draw, the sum over as many rows as `values` has, picked with replacement. The same seed picks alike."""
    random, count = np.random.default_rng(seed), len(values)
    return np.array(
        [np.bincount(random.integers(count, size=count), minlength=count) @ values for _ in range(draws)]
    )
