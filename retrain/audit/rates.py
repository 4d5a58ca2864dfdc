"""Rates and impact ratios, as the rules for New York City's Local Law 144 define them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
DIMENSIONS = ("sex", "race_ethnicity", "intersection")
UNKNOWN = "Unknown"
OTHER_SEX = "Nonbinary or other"
"""The only category that we read and the EEO-1 report lacks."""
SMALL_SHARE = 0.02
"""The rules let an auditor leave a category under this share out of the impact ratios."""


class Demographics(NamedTuple):
    sex: str | None
    race_ethnicity: str | None

    @property
    def intersection(self) -> str | None:
        return f"{self.race_ethnicity}, {self.sex}" if self.sex and self.race_ethnicity else None


class Grouping(NamedTuple):
    """Rows by category along one dimension. `UNKNOWN` is the last category."""

    names: list[str]
    codes: NDArray[np.intp]

    def totals(self, weights: NDArray[Any]) -> Floats:
        return np.bincount(self.codes, weights, len(self.names)).astype(np.float64)


def categories(people: Mapping[str, Demographics], dimension: str) -> list[str]:
    return [*sorted({name for one in set(people.values()) if (name := getattr(one, dimension))}), UNKNOWN]


def grouping(
    ids: Iterable[str], people: Mapping[str, Demographics], dimension: str, names: list[str]
) -> Grouping:
    codes: dict[Demographics | None, int] = {}

    def code(person: Demographics | None) -> int:
        if person not in codes:
            codes[person] = names.index((person and getattr(person, dimension)) or UNKNOWN)
        return codes[person]

    return Grouping(names, np.fromiter((code(people.get(key)) for key in ids), np.intp))


def shares(counts: Floats) -> Floats:
    """Each category's share of those whose category is known, along the last axis. NaN for the unknown."""
    with np.errstate(invalid="ignore", divide="ignore"):
        found: Floats = counts / counts[..., :-1].sum(axis=-1, keepdims=True)
    found[..., -1] = np.nan
    return found


def rates(chosen: Floats, considered: Floats) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(chosen / considered)


def impact_ratios(found: Floats, compared: NDArray[np.bool_], names: list[str]) -> Floats:
    """Each `compared` category's rate over the highest, along the last axis. NaN for the others.

    A category outside the EEO-1 report gets a ratio, which may pass 1, and is never the reference.
    """
    kept = np.where(compared, found, np.nan)
    reference = np.nan_to_num(kept)[..., [OTHER_SEX not in name for name in names]].max(
        axis=-1, keepdims=True
    )
    return rates(kept, np.where(reference > 0, reference, np.nan))


def above_median(scores: Floats, weights: Floats) -> NDArray[np.bool_]:
    if not len(scores):
        return np.zeros(0, bool)
    return np.asarray(scores > np.quantile(scores, 0.5, weights=weights, method="inverted_cdf"))
