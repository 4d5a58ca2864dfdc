"""A person as the desk shows them: what was sent, completed from the résumé."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from pydantic import BaseModel, Field

from talentloop.infra.stores import Stores
from talentloop.infra.stores.state.feedback import FeedbackRecord, effective
from talentloop.infra.stores.state.outcome import REJECTED, outcome
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import Action
from talentloop.schemas.reading import Reading
from talentloop.schemas.scope import Scope
from talentloop.serving.desk.jobs import JobSummary
from talentloop.serving.desk.stages import Stage, stages_by
from talentloop.serving.language.profile import read


class Profile(Candidate):
    """A candidate, with the fields that the sender left out filled from the résumé."""

    read: list[str] = Field(description="The fields that were read, not sent.")
    reading: Reading = Field(description="Where in the text each part stands, in code points.")
    consent_lapsed: bool


class Step(BaseModel):
    action: Action
    by: str | None
    at: datetime
    reason: str | None


class JobHistory(Stage):
    job: JobSummary
    steps: list[Step] = Field(description="Oldest first, without what was taken back.")


def profile_of(sent: Candidate, scope: Scope, today: date, stored: Reading | None) -> Profile:
    parsed = read(sent, today, stored)
    derived: dict[str, Any] = {"skills": sent.skills or parsed.skills}
    if sent.years_experience is None and parsed.years is not None:
        derived["years_experience"] = round(parsed.years, 1)
    fields = vars(parsed.candidate) | derived
    opened = {name: value for name, value in (sent.attributes or {}).items() if scope.opens(name)}
    shown: dict[str, Any] = fields | {"attributes": opened or None}
    return Profile.model_construct(
        **shown,
        read=[name for name, value in fields.items() if value != getattr(sent, name)],
        reading=parsed.reading,
        consent_lapsed=sent.consent_until is not None and sent.consent_until < today,
    )


async def standing_on(stores: Stores, people: Iterable[str]) -> list[FeedbackRecord]:
    """Their effective feedback, each record with its job if it has one."""
    ids = await stores.profiles.with_duplicates(people)
    found, _ = await stores.feedback.with_jobs(await stores.feedback.find(candidates=ids))
    return effective(found, {}, await stores.profiles.departures(ids))


async def rejections(stores: Stores, people: Iterable[str]) -> set[tuple[str, str]]:
    """Each job and person, among these people, whom a search for that job leaves out as rejected."""
    by_pair = defaultdict(list)
    for one in await standing_on(stores.within(Scope(stores.scope.tenant)), people):
        if one.job_id:
            by_pair[one.job_id, one.candidate_id].append(one)
    return {pair for pair, records in by_pair.items() if outcome(records).verdict == REJECTED}


async def history(stores: Stores, candidate_id: str) -> list[JobHistory]:
    """Each job for which the person has a stage, the latest first. Merged duplicates count."""
    records = [
        one for one in await standing_on(stores, [candidate_id]) if one.job_id and one.action != "click"
    ]
    stages = stages_by(records, lambda one: one.job_id or "")
    jobs = await stores.jobs.get_many(stages)
    steps: dict[str | None, list[Step]] = {job_id: [] for job_id in stages}
    for one in records:
        steps.get(one.job_id, []).append(Step(action=one.action, by=one.actor, at=one.at, reason=one.reason))
    entries = [
        JobHistory(**vars(stage), job=JobSummary.of(job_id, jobs.get(job_id)), steps=steps[job_id])
        for job_id, stage in stages.items()
    ]
    return sorted(entries, key=lambda entry: entry.steps[-1].at, reverse=True)
