"""Reads no more of the feedback than training can use, so that a long history costs what a short one does."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import aclosing
from datetime import UTC, datetime, time
from sys import intern
from typing import Any

from talentloop.infra.stores import Stores
from talentloop.infra.stores.state.feedback import FeedbackRecord
from talentloop.retrain.data.applications import MOST_APPLICANTS
from talentloop.retrain.data.labels import CLOCK_SLACK, GRADES
from talentloop.retrain.data.selection import Selection


async def recent_feedback(
    stores: Stores, selection: Selection, applications: int
) -> tuple[list[FeedbackRecord], datetime | None]:
    """Whole days, back until they hold so many applications and reach the first logged search; and that day.

    From before it comes all feedback on those days' jobs, so that no job is cut in two. The day is None if
    nothing is older.
    """
    first_search = await anext(stores.decisions.scan(selection.since, selection.until), None)
    kept: list[FeedbackRecord] = []
    applicants: dict[str, set[str]] = defaultdict(set)
    decided: set[str] = set()
    day = None

    def enough() -> bool:
        counts = (min(len(applicants[job]), MOST_APPLICANTS) for job in decided)
        return len(kept) >= applications and sum(counts) >= applications

    async with aclosing(stores.feedback.newest_first(selection.until)) as pages:
        async for record in _selected(stores, pages, selection):
            if day is None or record.at < day:
                if day and not (first_search and day > first_search.at - CLOCK_SLACK) and enough():
                    break
                day = datetime.combine(record.at.astimezone(UTC), time(), UTC)
            kept.append(record)
            if record.job_id and not record.search_id:
                applicants[record.job_id].add(record.candidate_id)
                if record.action in GRADES:
                    decided.add(record.job_id)
        else:
            return kept, None
    older = stores.feedback.on_jobs_or_searches({job for one in kept if (job := one.job_id)}, until=day)
    return kept + [record async for record in _selected(stores, older, selection)], day


async def _selected(
    stores: Stores, pages: AsyncIterator[list[FeedbackRecord]], selection: Selection
) -> AsyncIterator[FeedbackRecord]:
    async for page in pages:
        for record in (await stores.feedback.with_jobs(page))[0]:
            if (
                record.search_id not in selection.without_searches
                and record.job_id not in selection.without_jobs
            ):
                yield _light(record)


def _light(record: FeedbackRecord) -> FeedbackRecord:
    """A third of the memory, which counts at a million events. The store has already dropped duplicates."""
    job, search, reason, actor = (
        text and intern(text) for text in (record.job_id, record.search_id, record.reason, record.actor)
    )
    action: Any = intern(record.action)
    person = intern(record.candidate_id)
    return FeedbackRecord(
        person, job, search, action, record.at, record.undo, reason, actor, ahead=record.ahead
    )
