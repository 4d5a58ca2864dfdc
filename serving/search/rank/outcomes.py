"""What came of past searches, as ranking sees it. `serving.outcomes` reads it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.float32]


class Verdicts(NamedTuple):
    liked: list[str]
    """Shortlisted or further and not rejected since, the latest first."""
    rejected: list[str]


class History(NamedTuple):
    contacts: Column
    replies: Column
    hired: list[str]
    """The people hired for the most similar jobs, at most 20."""
    hired_weights: Column


class Marks(NamedTuple):
    finalist: bool
    """Interviewed for a job, and not hired for it."""
    hired: bool
