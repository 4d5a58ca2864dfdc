"""Reads the training set: logged searches with their feedback, and past applications."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from talentloop.infra.opensearch.client import chunks
from talentloop.infra.stores import Stores
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord, effective
from talentloop.retrain.data.applications import MOST_APPLICANTS, PastJob, latest, past_jobs
from talentloop.retrain.data.backfill import backfill
from talentloop.retrain.data.dataset import Dataset, Search
from talentloop.retrain.data.labels import Key, Served, label
from talentloop.retrain.data.recent import recent_feedback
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
    learning, encoders, notes = stores.settings.learning, Counter[str](), list[str]()

    def left_out(count: int, what: str) -> None:
        if count:
            notes.append(f"{count:,} {what}")
            progress(f"Left out: {notes[-1]}.")

    def same_encoder(encoder: str) -> bool:
        encoders[encoder] += 1
        return encoder == champion.encoder.id

    feedback, first_day = await recent_feedback(stores, selection, learning.max_applications)
    if first_day:
        left_out(
            await stores.feedback.count_before(selection.until) - len(feedback),
            f"feedback events on jobs with none since {first_day:%Y-%m-%d}, past `learning.max_applications`",
        )
    departures = await stores.profiles.departures()
    served, older = await _served(
        stores, feedback, departures, selection, most or learning.max_searches, same_encoder
    )
    left_out(older, "older searches, past `learning.max_searches`")
    left_out(
        encoders.total() - encoders[champion.encoder.id],
        "logged pages whose features another encoder computed",
    )

    def labelled() -> tuple[list[Search], Sequence[PastJob]]:
        in_effect = effective(feedback, {search.id: search.job_id for search in served}, departures)
        feedback.clear()
        searches, searched = label(served, in_effect)
        jobs = past_jobs(in_effect, searched)
        return searches, [job for job in jobs if not selection.since or job.at >= selection.since]

    searches, jobs = await asyncio.to_thread(labelled)
    past = latest(jobs, learning.max_applications)
    left_out(len(jobs) - len(past), "older past jobs, past `learning.max_applications`")
    left_out(sum(job.unsampled for job in past), f"applications to jobs with more than {MOST_APPLICANTS}")
    searches += await backfill(stores, past, champion, progress, left_out)
    if not searches:
        return None
    needed = {*needed, *champion.manifest.features}
    return replace(await asyncio.to_thread(Dataset.of, searches, learning.attributes, needed), left_out=notes)


async def read_searches(stores: Stores, since: datetime) -> Dataset | None:
    """The logged searches that have feedback, whichever model served them; None if there is none."""
    selection = Selection(since=since)
    (feedback, _), departures = (
        await recent_feedback(stores, selection, 0),
        await stores.profiles.departures(),
    )
    served, _ = await _served(
        stores, feedback, departures, selection, stores.settings.learning.max_searches, lambda _: True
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


async def _served(
    stores: Stores,
    feedback: Sequence[FeedbackRecord],
    departures: Departures,
    selection: Selection,
    most: int,
    accepts: Callable[[str], bool],
) -> tuple[list[Served], int]:
    """The latest searches that feedback may be about, of those whose encoder it `accepts`; and how many are older."""
    named = {record.search_id for record in feedback}
    jobs = {record.job_id for record in feedback if record.job_id and record.action != "apply"}
    served: dict[Key, Served] = {}
    older = 0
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
                older += len(served) - most
                served = dict(list(served.items())[-most:])
    return list(served.values())[-most:], older + max(len(served) - most, 0)
