"""Feedback folded into what stands. Outcome counts and training labels both start from here."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from talentloop.infra.stores.state.departures import Departures
from talentloop.schemas.events import Action, Feedback

NO_FAULT = frozenset(["withdrew", "position_filled"])
"""Reasons for a rejection that say nothing against the person."""


class FeedbackRecord(NamedTuple):
    """A feedback event, light enough to hold millions."""

    candidate_id: str
    job_id: str | None
    search_id: str | None
    action: Action
    at: datetime
    undo: bool = False
    reason: str | None = None
    actor: str | None = None
    id: str = ""

    @classmethod
    def of(cls, e: Feedback) -> "FeedbackRecord":
        return cls(e.candidate_id, e.job_id, e.search_id, e.action, e.at, e.undo, e.reason, e.actor, e.id)

    @property
    def subject(self) -> tuple[str, str | None, str | None, Action]:
        """What an undo takes back: one action on one person and job, or on a search that had no job."""
        return self.candidate_id, self.job_id, None if self.job_id else self.search_id, self.action


def resolved(
    acts: Iterable[FeedbackRecord], jobs: Mapping[str, str | None], departures: Departures
) -> list[FeedbackRecord]:
    """Each act with its search's job and the person it counts for. Those about erased people are left out."""
    kept = []
    for act in acts:
        if person := departures.resolve(act.candidate_id, act.at):
            job_id = act.job_id or jobs.get(act.search_id or "")
            kept.append(FeedbackRecord(person, job_id, *act[2:]))
    return kept


def latest_per_subject(acts: Iterable[FeedbackRecord]) -> list[FeedbackRecord]:
    """The newest act on each subject, be it an undo. An undo wins a tie."""
    return list({act.subject: act for act in sorted(acts, key=_order)}.values())


def _order(act: FeedbackRecord) -> tuple[datetime, bool, str]:
    return act.at, act.undo, act.reason or ""


def effective(
    acts: Iterable[FeedbackRecord], jobs: Mapping[str, str | None], departures: Departures
) -> list[FeedbackRecord]:
    """What stands after duplicates, undos, merges and erasures, oldest first, whatever the order given.

    `jobs` maps a search's id to its job's. An action that was repeated under a new id stands each time.
    """
    known = set(resolved(acts, jobs, departures))
    undone = {act.subject: act.at for act in latest_per_subject(act for act in known if act.undo)}
    left = (act for act in known if act.subject not in undone or act.at > undone[act.subject])
    return sorted(left, key=lambda act: (act.at, act.id))
