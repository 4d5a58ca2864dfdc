"""A finished ranking: every person that a search reached, in the order served."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from talentloop.serving.profiles.cards import Column, Rows


@dataclass(frozen=True)
class Ranking:
    """People are named by `ref` alone. Erasure drops a person's ref, which unlinks every saved copy."""

    refs: NDArray[np.int64]
    features: dict[str, Column]
    stages: dict[str, Column]
    """The scores of `fused`, `l1`, `l2` and `final`, with NaN where a stage saw nobody.

    Also each row's `tier` and `fit`, the `score` to show, and `moved`: 1 where exploration chose its place.
    """

    def __len__(self) -> int:
        return len(self.refs)

    def with_stages(self, **columns: Column) -> Self:
        return type(self)(self.refs, self.features, self.stages | columns)

    def take(self, rows: Rows) -> Self:
        return type(self)(
            self.refs[rows],
            {name: column[rows] for name, column in self.features.items()},
            {name: column[rows] for name, column in self.stages.items()},
        )


def ranks(scores: NDArray[np.floating[Any]]) -> Column:
    """From 1 for the highest. Equal scores share a rank, and NaN has none."""
    ahead = np.searchsorted(np.sort(-scores), -scores)
    return np.where(np.isnan(scores), np.nan, ahead + 1).astype(np.float32)
