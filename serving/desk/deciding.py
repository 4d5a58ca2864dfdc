"""A recruiter's decision. It is in the store, and so saved, before Kafka hears of it."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from talentloop.infra.stores import Stores
from talentloop.infra.stores.api_keys import Key
from talentloop.infra.stores.ids import digest
from talentloop.infra.stores.outbox import Unsent
from talentloop.infra.stores.state.feedback import FeedbackRecord, effective, resolved
from talentloop.schemas.base import Id, Name, OrDefault, Strict
from talentloop.schemas.errors import Conflict
from talentloop.schemas.events import Feedback, new_id
from talentloop.serving.desk.held import held_job, held_person
from talentloop.serving.desk.stages import DECIDED, Decided, Stage, StageName, displaced, stage_of

_TICK = timedelta(microseconds=1)
_ATTEMPTS = 10
_PAST = {"shortlist": "shortlisted", "interview": "moved to interview", "hire": "hired", "reject": "rejected"}


class StageChange(Strict):
    stage: Decided
    undo: Annotated[bool, OrDefault] = Field(False, description="Takes that decision back.")
    job_id: Id | None = None
    search_id: Id | None = Field(None, description="The search that showed the person: training reads it.")
    reason: Name | None = None
    seen: StageName | None = Field(
        None,
        description="The stage that you last saw, or null for none. If someone has since decided otherwise, "
        "the answer is 409. Leave it out to decide regardless.",
    )

    @model_validator(mode="after")
    def _has_a_context(self) -> Self:
        if not (self.job_id or self.search_id):
            raise ValueError("a decision needs a `job_id` or a `search_id`")
        return self


class Changed(NamedTuple):
    stage: Stage | None
    unsent: Unsent | None
    """Stored, and yet to be published. None where the stage was already so."""


async def decide(stores: Stores, candidate_id: str, change: StageChange, key: Key) -> Changed:
    """Safe to repeat, and to race from any number of processes."""
    person = await held_person(stores, candidate_id)
    if change.job_id:
        await held_job(stores, change.job_id)
    ids = await stores.profiles.with_duplicates([candidate_id])
    departures = await stores.profiles.departures(ids)
    context = change.job_id, None if change.job_id else change.search_id
    for _attempt in range(_ATTEMPTS):
        found = await stores.feedback.find(candidates=ids)
        if change.job_id:
            found, _ = await stores.feedback.with_jobs(found)
        past = [one for one in resolved(found, {}, departures) if one.subject[1:3] == context]
        standing = effective(past, {}, departures)
        current = stage_of(standing)
        if _is_so(change, current, standing):
            return Changed(current, None)
        _check_seen(change, current, person.candidate.name)

        decisions = [one for one in past if one.action in DECIDED]
        # Another process's clock may be ahead of this one's.
        at = max([datetime.now(UTC), *(one.at + _TICK for one in decisions)])
        shared = {"candidate_id": candidate_id, "job_id": change.job_id, "search_id": change.search_id}
        first = Feedback(
            type="feedback",
            # Whoever starts from the same past makes the same id, and the store keeps one record for an id.
            # `ref` is random, so the id names nobody after an erasure.
            id=digest(person.ref, context, [one.id for one in decisions[-1:]]),
            at=at + _TICK,
            tenant=stores.scope.tenant,
            action=change.stage,
            undo=change.undo,
            reason=None if change.undo else change.reason or None,
            actor=key.name,
            key=key.label,
            **shared,
        )
        undone = [] if change.undo else displaced(standing, change.stage)
        undos = [
            first.model_copy(update={"id": new_id(), "at": at, "action": name, "undo": True, "reason": None})
            for name in undone
        ]
        records = [FeedbackRecord.of(event) for event in (first, *undos)]
        unsent = await stores.outbox.add([*undos, first])
        if await stores.feedback.add(records[:1]) == records[:1]:
            await stores.feedback.add(records[1:])
            await stores.feedback.refresh()
            return Changed(stage_of(effective([*past, *records], {}, departures)), unsent)
        await stores.outbox.delete([unsent.id])
    raise Conflict("Several people are deciding on this person at once. Look again, then decide.")


def _is_so(change: StageChange, current: Stage | None, standing: Sequence[FeedbackRecord]) -> bool:
    if change.undo:
        return all(one.action != change.stage for one in standing)
    if current is None or current.stage != change.stage:
        return False
    return change.reason is None or change.reason == (current.reason or "")


def _check_seen(change: StageChange, current: Stage | None, name: str | None) -> None:
    decided = current.stage if current and current.stage in DECIDED else None
    if "seen" not in change.model_fields_set or decided == (change.seen if change.seen in DECIDED else None):
        return
    if current and decided:
        by = current.by or "a colleague"
        raise Conflict(f"{name or 'This person'} was {_PAST[decided]} by {by} in the meantime.")
    raise Conflict(f"The decision on {name or 'this person'} was taken back in the meantime.")
