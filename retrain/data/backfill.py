"""Turns past jobs into training lists: fetches the jobs, finds weak negatives, and reads each profile once."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from datetime import date, datetime
from random import Random

from talentloop.infra.opensearch.client import chunks
from talentloop.infra.stores import Stores
from talentloop.retrain.data.applications import PastJob, drawn
from talentloop.retrain.data.dataset import Search
from talentloop.retrain.data.funnel import funnel
from talentloop.retrain.data.past_rows import Entry, Listed, PastRows
from talentloop.schemas.events import Job
from talentloop.schemas.search import Query
from talentloop.serving.models.version import Model
from talentloop.serving.search.query.interpret import Sources, interpret

STAND_INS = 100
"""People drawn from the funnel as weak negatives, for each job whose applicants all went further."""
MOST_FUNNELS = 1500
"""Each such job costs a retrieval, so only this many of the latest are kept."""
STRANGERS = 8
"""Other jobs' applicants, added to every job as negatives: its own all suit it, so cannot show that this counts."""
NEIGHBOURS = 50
"""Strangers come from this many jobs before and after, so that they applied at about the same time."""
PROFILES_AT_ONCE = 2000


async def backfill(
    stores: Stores,
    past: Sequence[PastJob],
    model: Model,
    progress: Callable[[str], object],
    left_out: Callable[[int, str], None],
) -> list[Search]:
    too_old = {job.id for job in [job for job in past if job.only_successes][:-MOST_FUNNELS]}
    left_out(len(too_old), f"past jobs with only successes, before the latest {MOST_FUNNELS:,} such")
    past = [job for job in past if job.id not in too_old]
    jobs: dict[str, Job] = {}
    for ids in chunks([job.id for job in past], 1000):
        jobs |= {key: stored.job for key, stored in (await stores.jobs.get_many(ids)).items()}
    left_out(len(past) - len(jobs), "past jobs that are not stored. Load them with `import --jobs`")
    past = [job for job in past if job.id in jobs]
    if not past:
        return []
    progress(
        f"Reading {sum(len(job.applications) for job in past):,} applications to {len(past):,} past jobs"
    )
    lists = await asyncio.to_thread(
        lambda: [listed(past, n, jobs[job.id], model) for n, job in enumerate(past)]
    )
    if lacking := [number for number, job in enumerate(past) if job.only_successes]:
        progress(
            f"Searching for people who can stand in as negatives in {len(lacking):,} jobs that have only successes"
        )
    successes = _successes(lists)
    for number in lacking:
        lists[number] = _with_stand_ins(lists[number], await funnel(stores, model, lists[number].intent))
    left_out(successes - _successes(lists), "successes whom a search for their job would not reach")
    rows = PastRows(lists, model, {*stores.settings.learning.attributes, *model.attributes})
    for ids in chunks(drawn("", rows.people), PROFILES_AT_ONCE):
        stored = await stores.profiles.get(ids)
        await asyncio.to_thread(
            rows.add, [one for key in ids if key in stored and (one := stored[key].candidate)]
        )
    return await asyncio.to_thread(lambda: list(rows.searches()))


def _successes(lists: Sequence[Listed]) -> int:
    return sum(entry.grade > 0 for each in lists for entry in each.entries)


def listed(past: Sequence[PastJob], number: int, job: Job, model: Model) -> Listed:
    """A job's applicants and strangers. Its intent has no shortlist or rejections, as when the job was new."""
    own, draw = past[number], Random(job.id)
    entries = {
        one.person: Entry(one.person, _month(one.at), one.grade, "applicant") for one in own.applications
    }
    for other in draw.choices(past[max(number - NEIGHBOURS, 0) : number + NEIGHBOURS], k=STRANGERS):
        if (one := draw.choice(other.applications)).person not in own.involved:
            entries[one.person] = Entry(one.person, _month(one.at), 0, "stranger")
    return Listed(own, interpret(Sources(Query(job_id=job.id), job), model.encoder), list(entries.values()))


def _with_stand_ins(own: Listed, found: Collection[str]) -> Listed:
    """Successes whom the funnel misses go too. With no negative like them, being missed would look like a merit."""
    job, taken = own.job, {entry.person for entry in own.entries}
    entries = [entry for entry in own.entries if not entry.grade or entry.person in found]
    if not any(entry.grade for entry in entries):
        return own._replace(entries=[])
    others = drawn(job.id, set(found) - job.involved - taken)[:STAND_INS]
    return own._replace(entries=entries + [Entry(one, _month(job.at), 0, "stand_in") for one in others])


def _month(at: datetime) -> date:
    return at.date().replace(day=1)
