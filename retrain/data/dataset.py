"""Served rows with their labels, as columns."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Indexes = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]

REJECTED = -1
"""The grade of a rejection at first sight. 0 is no action, and 1 to 6 run from a click to a hire."""


@dataclass(frozen=True)
class Searches:
    job: Indexes
    """Searches for one job, or for the same words, share a number."""
    at: Floats
    wanted: NDArray[np.object_]
    model: NDArray[np.object_]
    trial: NDArray[np.object_]
    """The challenger's version and mode, as in "7 shadow"; else empty."""


@dataclass(frozen=True)
class Rows:
    search: Indexes
    """Ascending from 0, without gaps."""
    candidate: NDArray[np.object_]
    position: Indexes
    shown: Mask
    grade: Indexes
    score: Floats
    """The final score as served, before exploration moved anyone."""
    l2: Floats
    features: NDArray[np.float32]
    trial_position: Indexes
    trial_pick: Indexes
    """1 for the challenger's pick in an interleaving, -1 for the champion's, else 0."""

    def take(self, rows: Mask | Indexes | slice) -> "Rows":
        return Rows(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class Dataset:
    names: list[str]
    searches: Searches
    rows: Rows

    def __len__(self) -> int:
        return len(self.searches.job)

    @property
    def jobs(self) -> int:
        return len(np.unique(self.searches.job))

    @cached_property
    def starts(self) -> Indexes:
        """Where each search's rows begin, and last, where they all end."""
        return np.searchsorted(self.rows.search, np.arange(len(self) + 1))

    @property
    def columns(self) -> dict[str, NDArray[np.float32]]:
        return dict(zip(self.names, self.rows.features.T, strict=True))

    def matrix(self, names: list[str]) -> NDArray[np.float32]:
        if names == self.names:
            return self.rows.features
        return self.rows.features.take([self.names.index(name) for name in names], axis=1)

    def only(self, searches: Mask) -> "Dataset":
        return self.where(searches[self.rows.search])

    def latest(self, searches: int) -> "Dataset":
        """The last so many searches, without copying them."""
        first = max(len(self) - searches, 0)
        rows = self.rows.take(slice(self.starts[first], None))
        kept = Searches(*(getattr(self.searches, field.name)[first:] for field in fields(Searches)))
        return Dataset(self.names, kept, replace(rows, search=rows.search - first))

    def where(self, rows: Mask) -> "Dataset":
        """These rows, and the searches that still have any."""
        present = np.bincount(self.rows.search[rows], minlength=len(self)) > 0
        kept = self.rows.take(rows)
        return Dataset(
            self.names,
            Searches(*(getattr(self.searches, field.name)[present] for field in fields(Searches))),
            replace(kept, search=(np.cumsum(present, dtype=np.int32) - 1)[kept.search]),
        )

    def with_rows(self, **changes: Any) -> "Dataset":
        return replace(self, rows=replace(self.rows, **changes))

    def ranks(self, scores: Floats) -> Indexes:
        """Each row's place in its search, from 0, best first. Ties keep their order."""
        span = float(np.ptp(scores)) * 1.001 + 1e-9
        order = np.argsort(self.rows.search * span - scores.astype(np.float64), kind="stable")
        ranks = np.empty(len(order), np.int32)
        ranks[order] = np.arange(len(order)) - self.starts[self.rows.search]
        return ranks

    def later(self, share: float) -> Mask:
        """Marks the searches of the jobs that began last, about `share` of the jobs.

        No job is on both sides, unless there is only one: then its last searches are marked.
        """
        jobs, job = np.unique(self.searches.job, return_inverse=True)
        if len(jobs) == 1:
            job = np.arange(len(self))
        began = np.full(job.max() + 1, np.inf)
        np.minimum.at(began, job, self.searches.at)
        latest = np.argsort(began, kind="stable")[-max(1, round(share * len(began))) :]
        return np.isin(job, latest)
