"""Joins served pages to the feedback that stands. Arrival order changes nothing."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cached_property

import numpy as np

from talentloop.infra.stores.state.departures import Departures, is_unlinked
from talentloop.infra.stores.state.feedback import FeedbackRecord, effective
from talentloop.retrain.data.dataset import REJECTED, Dataset, Rows, Searches
from talentloop.schemas.decision import Decision
from talentloop.serving.search.rank.l2_input import title_asked

GRADES = {"click": 1, "contact": 2, "reply": 3, "shortlist": 4, "interview": 5, "hire": 6}
BLAMELESS = frozenset({"withdrew", "position_filled"})
MOST_UNSEEN = 40
"""A search of a job's applicants logs them all, for audits. Training needs only a sample."""
LEAST_REPEATS = 20

Subject = tuple[str, str | None, str | None]
"""A person and a job, or a person and a search that had no job."""
Credits = dict[str, list[FeedbackRecord]]
"""By the search's id."""


@dataclass
class Served:
    """One search's pages, without what training does not read."""

    id: str
    job_id: str | None
    at: datetime
    wanted: str
    model: str
    trial: str
    rows: Rows

    @classmethod
    def of(cls, page: Decision, names: list[str], departures: Departures) -> "Served":
        """A feature that was not logged is NaN. The erased are left out, and the merged take their new id."""
        count, trial = len(page.candidates), page.trial
        logged = np.frombuffer(page.features, "<f4").reshape(count, len(page.feature_names))
        if page.feature_names != names:
            columns = dict(zip(page.feature_names, logged.T, strict=True))
            logged = np.stack([columns.get(name, np.full(count, np.nan)) for name in names], 1, dtype="<f4")
        people = [
            departures.resolve(person, page.at) if person in departures or is_unlinked(person) else person
            for person in page.candidates
        ]
        picks = [0 if pick is None else 2 * pick - 1 for pick in trial.picked] if trial else []
        rows = Rows(
            search=np.zeros(count, np.int32),
            candidate=np.array([person and sys.intern(person) for person in people], object),
            position=np.array(page.positions, np.int32),
            shown=np.arange(count) < page.shown,
            grade=np.zeros(count, np.int8),
            score=np.array(page.scores, np.float32),
            l2=np.array(page.l2_scores, np.float32),
            features=logged,
            trial_position=np.array(trial.positions if trial else page.positions, np.int32),
            trial_pick=np.array(picks + [0] * (count - len(picks)), np.int8),
        )
        if count - page.shown > MOST_UNSEEN:
            spread = np.linspace(page.shown, count - 1, MOST_UNSEEN).astype(np.intp)
            rows = rows.take(np.r_[: page.shown, spread])
        tried = f"{trial.version} {trial.mode}" if trial else ""
        return cls(
            page.search_id, page.query.job_id, page.at, page.wanted, page.model, tried, _distinct(rows)
        )

    def extend(self, later: "Served") -> None:
        self.rows = _distinct(_joined([self.rows, later.rows]))

    @cached_property
    def page(self) -> list[str]:
        """Who was shown. They are the first rows."""
        return list(self.rows.candidate[self.rows.shown])


def grade(acts: Iterable[FeedbackRecord]) -> int | None:
    """The furthest stage reached. None where all that we know is a rejection through nobody's fault."""
    furthest, rejected = 0, False
    for act in acts:
        if act.action != "reject":
            furthest = max(furthest, GRADES[act.action])
        elif "_".join((act.reason or "").casefold().replace("-", " ").split()) not in BLAMELESS:
            rejected = True
    # Someone rejected after a contact or an interview was still worth finding.
    return REJECTED if rejected and furthest <= GRADES["click"] else furthest or None


def label(
    served: Sequence[Served], feedback: Iterable[FeedbackRecord], departures: Departures, names: list[str]
) -> Dataset | None:
    """The searches in which someone shown was acted on, oldest first; None if there is none."""
    served = sorted(served, key=_in_time)
    by_id = {search.id: search for search in served}
    by_job: dict[str | None, list[Served]] = defaultdict(list)
    for search in served:
        by_job[search.job_id].append(search)
    histories: dict[Subject, list[FeedbackRecord]] = defaultdict(list)
    for act in effective(feedback, {search.id: search.job_id for search in served}, departures):
        histories[act.subject[:3]].append(act)
    credits = {
        (person, job_id, search_id): _credited(person, acts, by_id, by_job[job_id] if job_id else [])
        for (person, job_id, search_id), acts in histories.items()
    }
    first: dict[str | None, dict[str, Served]] = defaultdict(dict)
    for (person, job_id, _), credited in credits.items():
        if job_id and credited:
            first[job_id][person] = min((by_id[key] for key in credited), key=_in_time)
    if _judged_afresh(served, credits, first):
        first.clear()
    grades: dict[str, dict[str, int | None]] = defaultdict(dict)
    for (person, job_id, _), credited in credits.items():
        if once := first[job_id].get(person):
            grades[once.id][person] = grade(act for acts in credited.values() for act in acts)
        else:
            for search_id, acts in credited.items():
                grades[search_id][person] = grade(acts)
    kept: list[Served] = []
    parts = []
    for search in served:
        if any(grades[search.id].values()):
            parts.append(_graded(search, len(kept), grades[search.id], first[search.job_id]))
            kept.append(search)
    if not kept:
        return None
    jobs: dict[tuple[str | None, str], int] = {}
    subjects = [
        (s.job_id, "" if s.job_id else " ".join(title_asked(s.wanted).casefold().split())) for s in kept
    ]
    searches = Searches(
        job=np.array([jobs.setdefault(subject, len(jobs)) for subject in subjects]),
        at=np.array([search.at.timestamp() for search in kept]),
        wanted=np.array([search.wanted for search in kept], object),
        model=np.array([search.model for search in kept], object),
        trial=np.array([search.trial for search in kept], object),
    )
    return Dataset(names, searches, _joined(parts))


def _credited(
    person: str, acts: list[FeedbackRecord], by_id: dict[str, Served], of_job: list[Served]
) -> Credits:
    """Each act goes to the search that it names, and those that name none go together to one search.

    That is the last in which the person was acted on, else the last that had shown them by then.
    """
    credited: Credits = defaultdict(list)
    loose, last = [], None
    for act in acts:
        search = by_id.get(act.search_id or "")
        if search and person in search.page:
            credited[search.id].append(act)
            last = search
        else:
            loose.append(act)
    if loose and not last:
        before = (search for search in reversed(of_job) if search.at <= loose[0].at and person in search.page)
        last = next(before, None) or next((search for search in of_job if person in search.page), None)
    if last:
        credited[last.id] += loose
    return credited


def _judged_afresh(
    served: Sequence[Served],
    credits: Mapping[Subject, Credits],
    first: Mapping[str | None, dict[str, Served]],
) -> bool:
    """Whether recruiters act on a person whom they have judged for the job at least as often as on others.

    If so, every page is evidence of its own. If not, passing over someone who is already shortlisted says
    nothing, and each person gets one row for the job. Deciding this row by row would select on the label.
    """
    met_again = sum(
        person in judged and _in_time(judged[person]) < _in_time(search)
        for search in served
        if (judged := first.get(search.job_id))
        for person in search.page
    )
    acted = sum(map(len, credits.values()))
    acted_again = sum(len(credited) - 1 for credited in credits.values() if credited)
    return acted_again >= LEAST_REPEATS and acted_again / max(met_again, 1) >= acted / sum(
        len(s.page) for s in served
    )


def _graded(search: Served, number: int, grades: dict[str, int | None], first: dict[str, Served]) -> Rows:
    rows = search.rows
    rows.search[:] = number
    keep = np.ones(len(rows.grade), bool)
    for row, person in enumerate(rows.candidate.tolist()):
        if person in grades:
            rows.grade[row], keep[row] = grades[person] or 0, grades[person] is not None
        elif person in first:
            keep[row] = _in_time(search) < _in_time(first[person])
    return rows if keep.all() else rows.take(keep)


def _in_time(search: Served) -> tuple[datetime, str]:
    return search.at, search.id


def _distinct(rows: Rows) -> Rows:
    """One row for each person, the shown first."""
    first: dict[str | None, int] = {}
    people = rows.candidate.tolist()
    for row in np.argsort(~rows.shown, kind="stable").tolist():
        first.setdefault(people[row], row)
    first.pop(None, None)
    return rows.take(np.array(list(first.values()), np.intp))


def _joined(parts: Sequence[Rows]) -> Rows:
    return Rows(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Rows)))
