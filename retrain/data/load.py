"""Reads the training set: logged searches with their feedback, and past applications."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from sys import intern
from typing import Any

from talentloop.infra.opensearch.client import chunks
from talentloop.infra.stores import Stores
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord, effective
from talentloop.retrain.data.applications import PastJob, latest, past_jobs
from talentloop.retrain.data.backfill import backfill
from talentloop.retrain.data.dataset import Dataset, Search
from talentloop.retrain.data.labels import Key, Served, label
from talentloop.retrain.data.selection import Selection
from talentloop.serving.language.profile import ParsedProfile, read
from talentloop.serving.models.version import Model


async def read_training_set(
    stores: Stores,
    champion: Model,
    selection: Selection,
    progress: Callable[[str], object],
    most: int | None = None,
    needed: Collection[str] = (),
) -> Dataset | None:
    """What a successor of the champion may learn from; None if there is nothing."""
    learning, encoders = stores.settings.learning, Counter[str]()
    feedback, departures = await _feedback(stores, selection), await stores.profiles.departures()

    def same_encoder(encoder: str) -> bool:
        encoders[encoder] += 1
        return encoder == champion.encoder.id

    served = await _served(
        stores, feedback, departures, selection, most or learning.max_searches, same_encoder
    )
    if others := encoders.total() - encoders[champion.encoder.id]:
        progress(f"{others:,} logged pages are left out: another encoder computed their features.")

    def labelled() -> tuple[list[Search], Sequence[PastJob]]:
        standing = effective(feedback, {search.id: search.job_id for search in served}, departures)
        feedback.clear()
        searches, searched = label(served, standing)
        jobs = [
            job for job in past_jobs(standing, searched) if not selection.since or job.at >= selection.since
        ]
        return searches, latest(jobs, learning.max_applications)

    searches, past = await asyncio.to_thread(labelled)
    searches += await backfill(stores, past, champion, progress)
    needed = {*needed, *champion.manifest.features}
    return await asyncio.to_thread(Dataset.of, searches, learning.attributes, needed) if searches else None


async def read_searches(stores: Stores, since: datetime) -> Dataset | None:
    """The logged searches that have feedback, whichever model served them; None if there is none."""
    selection = Selection(since=since)
    feedback, departures = await _feedback(stores, selection), await stores.profiles.departures()
    served = await _served(
        stores, feedback, departures, selection, stores.settings.learning.max_searches, bool
    )
    searches, _ = label(
        served, effective(feedback, {search.id: search.job_id for search in served}, departures)
    )
    return Dataset.of(searches) if searches else None


async def read_profiles(stores: Stores, *parts: Dataset) -> dict[str, ParsedProfile]:
    """The people in these searches, as they are now. The log keeps no text, so that erasure need not find it."""
    today = datetime.now(UTC).date()
    profiles: dict[str, ParsedProfile] = {}
    for some in chunks(list({person for part in parts for person in part.rows.candidate}), 500):
        found = await stores.profiles.get(some)
        profiles |= {key: read(one.candidate, today) for key, one in found.items() if one.candidate}
    return profiles


async def _feedback(stores: Stores, selection: Selection) -> list[FeedbackRecord]:
    """From before `since` too: it tells which jobs began earlier."""
    return [
        _light(record)
        async for page in stores.feedback.pages(None, selection.until)
        for record in (await stores.feedback.with_jobs(page))[0]
        if record.search_id not in selection.without_searches and record.job_id not in selection.without_jobs
    ]


async def _served(
    stores: Stores,
    feedback: Sequence[FeedbackRecord],
    departures: Departures,
    selection: Selection,
    most: int,
    accepts: Callable[[str], bool],
) -> list[Served]:
    """The latest searches that feedback may be about, of those whose encoder it `accepts`."""
    named = {record.search_id for record in feedback}
    jobs = {record.job_id for record in feedback if record.job_id and record.action != "apply"}
    served: dict[Key, Served] = {}
    async for page in stores.decisions.scan(selection.since, selection.until):
        job_id = page.query.job_id
        left_out = page.search_id in selection.without_searches or job_id in selection.without_jobs
        if (
            page.shown
            and not left_out
            and (page.search_id in named or job_id in jobs)
            and accepts(page.encoder)
        ):
            search = Served.of(page, departures)
            if served.setdefault(search.key, search) is not search:
                served[search.key].extend(search)
            if len(served) >= most + 1000:
                served = dict(list(served.items())[-most:])
    return list(served.values())[-most:]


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
