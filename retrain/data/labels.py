"""Joins served pages to the feedback that is in effect. Arrival order changes nothing."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, cached_property

import numpy as np

from talentloop.infra.stores.state.departures import Departures, is_unlinked
from talentloop.infra.stores.state.feedback import FeedbackRecord, no_fault
from talentloop.retrain.data.dataset import REJECTED, Rows, Search, aligned
from talentloop.schemas.decision import Decision

GRADES = {"click": 1, "contact": 2, "reply": 3, "shortlist": 4, "interview": 5, "hire": 6}
MOST_UNSEEN = 40
"""A search of a job's applicants logs them all, for audits. Training needs only a sample."""
LEAST_REPEATS = 20
"""With fewer repeated actions on one person for one job, recruiters are taken to judge each person once."""
CLOCK_SLACK = timedelta(days=1)
"""Feedback dated this much before a search may still have come from it: senders' clocks and dates are rough."""

Subject = tuple[str, str | None, str | None]
"""A person and a job, or a person and a search that had no job."""
Key = tuple[str, str | None]
"""A search's id and its job's: a sender may use one search id again for another job."""
Credits = dict[Key, list[FeedbackRecord]]


class Served(Search):
    """One search's pages, without what training does not read."""

    @classmethod
    def of(cls, page: Decision, departures: Departures) -> "Served":
        """The erased are left out, and the merged take their new id."""
        count, trial = len(page.candidates), page.trial
        logged = np.frombuffer(page.features, "<f4").reshape(count, len(page.feature_names))
        tiers = np.array(page.tiers or [0] * count, np.int16)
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
            stand_in=np.zeros(count, bool),
            grade=np.zeros(count, np.int8),
            score=np.array(page.scores, np.float32) - tiers,
            tier=tiers,
            l2=np.array(page.l2_scores, np.float32),
            features=logged,
            trial_position=np.array(trial.positions if trial else page.positions, np.int32),
            trial_pick=np.array(picks + [0] * (count - len(picks)), np.int8),
        )
        if count - page.shown > MOST_UNSEEN:
            spread = np.linspace(page.shown, count - 1, MOST_UNSEEN).astype(np.intp)
            rows = rows.take(np.r_[: page.shown, spread])
        tried = f"{trial.version} {trial.mode}" if trial else ""
        names, actor = _shared(tuple(page.feature_names)), page.actor or page.key or ""
        return cls(
            page.search_id,
            page.query.job_id,
            page.at,
            actor,
            page.wanted,
            page.model,
            tried,
            names,
            _distinct(rows),
        )

    def extend(self, later: "Served") -> None:
        more = replace(later.rows, features=aligned(later.rows.features, later.names, self.names))
        self.rows = _distinct(Rows.joined([self.rows, more]))

    @property
    def key(self) -> Key:
        return self.id, self.job_id

    @cached_property
    def page(self) -> list[str]:
        """Who was shown. They are the first rows."""
        return list(self.rows.candidate[self.rows.shown])


def grade(records: Iterable[FeedbackRecord]) -> int | None:
    """The furthest stage reached. None where all that we know is a rejection through nobody's fault."""
    furthest, rejected = 0, False
    for record in records:
        if record.action != "reject":
            furthest = max(furthest, GRADES[record.action])
        elif not no_fault(record.reason):
            rejected = True
    # Someone rejected after a contact or an interview was still worth finding.
    return REJECTED if rejected and furthest <= GRADES["click"] else furthest or None


def label(
    served: Sequence[Served], in_effect: Iterable[FeedbackRecord]
) -> tuple[list[Search], set[tuple[str, str]]]:
    """The searches in which someone shown was acted on, and the (job, person) of the feedback that they explain."""
    served = sorted(served, key=_in_time)
    by_id = {search.key: search for search in served}
    named = {search.id for search in served}
    by_job: dict[str | None, list[Served]] = defaultdict(list)
    for search in served:
        by_job[search.job_id].append(search)
    histories: dict[Subject, list[FeedbackRecord]] = defaultdict(list)
    for record in in_effect:
        if record.action != "apply" and (
            record.search_id in named or (record.job_id and record.job_id in by_job)
        ):
            histories[record.subject[:3]].append(record)
    credits = {
        (person, job_id, search_id): _credited(person, records, by_id, by_job[job_id] if job_id else [])
        for (person, job_id, search_id), records in histories.items()
    }
    first: dict[str | None, dict[str, Served]] = defaultdict(dict)
    for (person, job_id, _), credited in credits.items():
        if job_id and credited:
            first[job_id][person] = min((by_id[key] for key in credited), key=_in_time)
    if _judged_afresh(served, credits, first):
        first.clear()
    grades: dict[Key, dict[str, int | None]] = defaultdict(dict)
    for (person, job_id, _), credited in credits.items():
        if once := first[job_id].get(person):
            grades[once.key][person] = grade(record for records in credited.values() for record in records)
        else:
            for key, records in credited.items():
                grades[key][person] = grade(records)
    searches: list[Search] = [
        replace(search, rows=_graded(search, grades[search.key], first[search.job_id]))
        for search in served
        if any(grades[search.key].values())
    ]
    return searches, {
        (job_id, person) for (person, job_id, _), credited in credits.items() if job_id and credited
    }


def _credited(
    person: str, records: list[FeedbackRecord], by_id: dict[Key, Served], of_job: list[Served]
) -> Credits:
    """Each event goes to the search that it names, and those that name none go together to one search.

    That is the last in which the person was acted on, else the last that had shown them by then. A search
    made after the decision did not lead to it, and its features may already tell of it.
    """
    credited: Credits = defaultdict(list)
    loose, last = [], None
    for record in records:
        named = record.search_id or ""
        search = by_id.get((named, record.job_id)) or by_id.get((named, None))
        if search and person in search.page:
            credited[search.key].append(record)
            last = search
        else:
            loose.append(record)
    if loose and not last:
        before = (search for search in reversed(of_job) if search.at <= loose[0].at and person in search.page)
        last = next(before, None) or next(
            (s for s in of_job if s.at <= loose[0].at + CLOCK_SLACK and person in s.page), None
        )
    if last:
        credited[last.key] += loose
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


def _graded(search: Served, grades: dict[str, int | None], first: dict[str, Served]) -> Rows:
    rows = search.rows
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


@cache
def _shared(names: tuple[str, ...]) -> tuple[str, ...]:
    """One copy for all the searches that logged these features."""
    return names
