"""Reads the training set from the logs."""

import asyncio
from datetime import UTC, datetime
from sys import intern
from typing import Any

from opensearchpy import AsyncOpenSearch

from talentloop.infra.opensearch.client import chunks
from talentloop.infra.settings import Settings
from talentloop.infra.stores.decisions import Decisions
from talentloop.infra.stores.feedback import FeedbackLog
from talentloop.infra.stores.profiles import Profiles
from talentloop.infra.stores.state.feedback import FeedbackRecord
from talentloop.retrain.data.dataset import Dataset
from talentloop.retrain.data.labels import Served, label
from talentloop.serving.language.profile import ParsedProfile, read
from talentloop.serving.search.rank.features import FEATURES


async def read_history(
    client: AsyncOpenSearch, settings: Settings, since: datetime | None = None, most: int | None = None
) -> Dataset | None:
    """The latest searches that have feedback, with their features as served; None if there is none."""
    decisions, log, profiles = (
        Decisions(client, settings),
        FeedbackLog(client, settings),
        Profiles(client, settings),
    )
    for store in (decisions, log, profiles):
        await store.ensure()
    feedback = [_light(act) async for page in log.pages(since) for act in page]
    departures = await profiles.departures()
    named = {act.search_id for act in feedback}
    jobs = {act.job_id for act in feedback if act.job_id}
    names, most = list(FEATURES), most or settings.learning.max_searches
    served: dict[str, Served] = {}
    async for page in decisions.scan(since):
        if page.shown and (page.search_id in named or page.query.job_id in jobs):
            search = Served.of(page, names, departures)
            if served.setdefault(search.id, search) is not search:
                served[search.id].extend(search)
            if len(served) >= most + 1000:
                served = dict(list(served.items())[-most:])
    return await asyncio.to_thread(label, list(served.values())[-most:], feedback, departures, names)


async def read_profiles(
    client: AsyncOpenSearch, settings: Settings, *parts: Dataset
) -> dict[str, ParsedProfile]:
    """The people in these searches, as they are now. The log keeps no text, so that erasure need not find it."""
    profiles, today = Profiles(client, settings), datetime.now(UTC).date()
    readings: dict[str, ParsedProfile] = {}
    for some in chunks(list({person for part in parts for person in part.rows.candidate}), 500):
        found = await profiles.get(some)
        readings |= {key: read(one.candidate, today) for key, one in found.items() if one.candidate}
    return readings


def _light(act: FeedbackRecord) -> FeedbackRecord:
    """A third of the memory, which counts at a million events. The store has already dropped duplicates."""
    job, search = (key and intern(key) for key in (act.job_id, act.search_id))
    action: Any = intern(act.action)
    return FeedbackRecord(intern(act.candidate_id), job, search, action, act.at, act.undo, act.reason)
