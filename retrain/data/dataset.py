"""The training set, as columns: lists of people with their features and labels.

A list is called a search, whether it was served or is a past job's applicants.
"""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from talentloop.serving.search.rank.features import FEATURES, attribute_of
from talentloop.serving.search.rank.l2_input import title_asked

Mask = NDArray[np.bool_]
Indexes = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]

REJECTED = -1
"""The grade of a rejection at first sight. 0 is no action, and 1 to 6 run from a click to a hire."""
DEEP = 40
"""From this position on, an unseen row speaks for the rest of the pool."""
PAST = "past"
"""Takes the place of the model's version for a past job's applicants, which no model served."""
MOST_ATTRIBUTE_FEATURES = 80


@dataclass(frozen=True)
class Searches:
    id: NDArray[np.object_]
    """Empty for a past job."""
    job_id: NDArray[np.object_]
    job: Indexes
    """Searches for one job, or for the same words, share a number."""
    actor: NDArray[np.object_]
    at: Floats
    wanted: NDArray[np.object_]
    model: NDArray[np.object_]
    trial: NDArray[np.object_]
    """The challenger's version and mode, as in "7 shadow"; else empty."""

    @property
    def past(self) -> Mask:
        return np.asarray(self.model == PAST)

    def take(self, searches: Mask | slice) -> "Searches":
        return Searches(*(getattr(self, field.name)[searches] for field in fields(self)))


@dataclass(frozen=True)
class Rows:
    search: Indexes
    """Ascending from 0, without gaps."""
    candidate: NDArray[np.object_]
    position: Indexes
    """Past applicants had none, and all have 0."""
    shown: Mask
    """Whether the person was before a recruiter, or stands in for someone who was."""
    stand_in: Mask
    """Drawn from the funnel as a weak negative, for a past job that has only successes."""
    grade: Indexes
    score: Floats
    """Gives the order as served, before exploration moved anyone."""
    tier: Indexes
    """A lower tier is served first, whatever a model says."""
    l2: Floats
    features: NDArray[np.float32]
    trial_position: Indexes
    trial_pick: Indexes
    """1 for the challenger's pick in an interleaving, -1 for the champion's, else 0."""

    def take(self, rows: Mask | Indexes | slice) -> "Rows":
        return Rows(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


@dataclass
class Search:
    """One search, before it joins the others."""

    id: str
    job_id: str | None
    at: datetime
    actor: str
    wanted: str
    model: str
    trial: str
    names: tuple[str, ...]
    rows: Rows

    @property
    def subject(self) -> tuple[str, str]:
        """Its job. Without one, searches that ask for the same title count as one job."""
        return (
            (self.job_id, "") if self.job_id else ("", " ".join(title_asked(self.wanted).casefold().split()))
        )


@dataclass(frozen=True)
class Dataset:
    names: list[str]
    searches: Searches
    rows: Rows
    left_out: Sequence[str] = ()
    """What of the logs is not in it, and why, in words."""

    @classmethod
    def of(
        cls, searches: Sequence[Search], attributes: Collection[str] = (), needed: Collection[str] = ()
    ) -> "Dataset":
        """Oldest first, with the declared features, those `needed`, and the commonest ones of these attributes."""
        searches = sorted(searches, key=lambda search: (search.at, search.id, search.job_id or ""))
        counts: Counter[str] = Counter()
        for held, count in Counter(search.names for search in searches).items():
            counts.update({name: count for name in held if attribute_of(name, attributes)})
        commonest = sorted(counts, key=lambda name: ("=" in name, -counts[name], name))[
            :MOST_ATTRIBUTE_FEATURES
        ]
        names = (*FEATURES, *sorted({*commonest, *needed} - FEATURES.keys()))
        rows = Rows.joined(
            [replace(each.rows, features=aligned(each.rows.features, each.names, names)) for each in searches]
        )
        numbers = np.repeat(
            np.arange(len(searches), dtype=np.int32), [len(each.rows.grade) for each in searches]
        )
        jobs: dict[tuple[str, str], int] = {}
        columns = Searches(
            job=np.array([jobs.setdefault(search.subject, len(jobs)) for search in searches]),
            at=np.array([search.at.timestamp() for search in searches]),
            **{
                name: np.array([getattr(search, name) or "" for search in searches], object)
                for name in ("id", "job_id", "actor", "wanted", "model", "trial")
            },
        )
        return cls(list(names), columns, replace(rows, search=numbers))

    def __len__(self) -> int:
        return len(self.searches.job)

    def digest(self) -> str:
        """The SHA-256 of all that a learner reads. It names nobody."""
        rows, total = self.rows, hashlib.sha256(",".join(self.names).encode())
        for column in (
            self.searches.job,
            self.searches.at,
            rows.search,
            rows.position,
            rows.shown,
            rows.grade,
        ):
            total.update(np.ascontiguousarray(column).data)
        total.update(np.ascontiguousarray(np.nan_to_num(rows.features, nan=np.inf)).data)
        return total.hexdigest()

    @cached_property
    def served(self) -> "Dataset":
        """Without the past jobs."""
        return self.only(~self.searches.past) if self.searches.past.any() else self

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
        kept = self.searches.take(slice(first, None))
        return Dataset(self.names, kept, replace(rows, search=rows.search - first))

    def where(self, rows: Mask) -> "Dataset":
        """These rows, and the searches that still have any."""
        present = np.bincount(self.rows.search[rows], minlength=len(self)) > 0
        kept = self.rows.take(rows)
        return Dataset(
            self.names,
            self.searches.take(present),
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


def aligned(
    features: NDArray[np.float32], held: tuple[str, ...], names: tuple[str, ...]
) -> NDArray[np.float32]:
    """The columns `names`. One that is not held is unknown, but for a category of an attribute that is."""
    if held == names:
        return features
    padding = np.broadcast_to(np.array([np.nan, 0], np.float32), (len(features), 2))
    return np.concatenate([features, padding], axis=1).take(_places(held, names), axis=1)


@lru_cache(1000)
def _places(held: tuple[str, ...], names: tuple[str, ...]) -> list[int]:
    places = {name: place for place, name in enumerate(held)}
    read = {name.removeprefix("attribute.") for name in held if name.startswith("attribute.")}
    absent = ("=" in name and name.partition(".")[2].partition("=")[0] in read for name in names)
    return [places.get(name, len(held) + known) for name, known in zip(names, absent, strict=True)]
