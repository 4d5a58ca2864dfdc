"""Feedback folded into what stands. Outcome counts and training labels both start from here."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from talentloop.infra.stores.state.departures import Departures
from talentloop.schemas.decision import Decision
from talentloop.schemas.events import Action, Feedback


def no_fault(reason: str | None) -> bool:
    """Whether a rejection's reason says nothing against the person."""
    return "_".join((reason or "").casefold().replace("-", " ").split()) in ("withdrew", "position_filled")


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
    key: str | None = None
    """The key that sent it, which unlike `actor` the sender cannot choose."""
    ahead: int = 0
    """Microseconds by which its sender dated it after its arrival, `at`. It orders records of one time."""

    @classmethod
    def of(cls, e: Feedback) -> "FeedbackRecord":
        return cls(
            e.candidate_id,
            e.job_id,
            e.search_id,
            e.action,
            e.at,
            e.undo,
            e.reason,
            e.actor,
            e.id,
            e.key,
            e.ahead,
        )

    def renamed(self, rename: Callable[[str], str]) -> "FeedbackRecord":
        """With its person, job and search under other ids."""
        job, search = self.job_id and rename(self.job_id), self.search_id and rename(self.search_id)
        return FeedbackRecord(rename(self.candidate_id), job, search, *self[3:])

    @property
    def when(self) -> tuple[datetime, int]:
        return self.at, self.ahead

    @property
    def subject(self) -> tuple[str, str | None, str | None, Action]:
        """What an undo takes back: one action on one person and job, or on a search that had no job."""
        return self.candidate_id, self.job_id, None if self.job_id else self.search_id, self.action


def job_meant(at: datetime, pages: Iterable[Decision]) -> str | None:
    """Of pages that share a search id and show one person, the job of the last before that time, or of the first."""
    showing = sorted(pages, key=lambda page: page.at)
    before = [page for page in showing if page.at <= at] or showing[:1]
    return before[-1].query.job_id if before else None


def resolved(
    records: Iterable[FeedbackRecord], jobs: Mapping[str, str | None], departures: Departures
) -> list[FeedbackRecord]:
    """Each record with its search's job and the person it counts for. Those about erased people are left out."""
    kept = []
    for record in records:
        if person := departures.resolve(record.candidate_id, record.at):
            job_id = record.job_id or jobs.get(record.search_id or "")
            kept.append(FeedbackRecord(person, job_id, *record[2:]))
    return kept


def latest_per_subject(records: Iterable[FeedbackRecord]) -> list[FeedbackRecord]:
    """The newest record on each subject, be it an undo. An undo wins a tie."""
    return list({record.subject: record for record in sorted(records, key=_order)}.values())


def _order(record: FeedbackRecord) -> tuple[datetime, int, bool, str]:
    return record.at, record.ahead, record.undo, record.reason or ""


def effective(
    records: Iterable[FeedbackRecord], jobs: Mapping[str, str | None], departures: Departures
) -> list[FeedbackRecord]:
    """What stands after duplicates, undos, merges and erasures, oldest first, whatever the order given.

    `jobs` maps a search's id to its job's. An action that was repeated under a new id stands each time.
    """
    known = set(resolved(records, jobs, departures))
    undone = {
        record.subject: record.when
        for record in latest_per_subject(record for record in known if record.undo)
    }
    left = (
        record for record in known if record.subject not in undone or record.when > undone[record.subject]
    )
    return sorted(left, key=lambda record: (record.when, record.id))
