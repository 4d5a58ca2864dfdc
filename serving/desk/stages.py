"""One stage for a person and a job, worked out from their feedback."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Literal, TypeVar, get_args

from pydantic import BaseModel, Field

from talentloop.infra.stores.state.feedback import FeedbackRecord

K = TypeVar("K")
StageName = Literal["apply", "contact", "shortlist", "interview", "hire", "reject"]
Decided = Literal["shortlist", "interview", "hire", "reject"]
STAGES: tuple[StageName, ...] = get_args(StageName)
DECIDED: tuple[Decided, ...] = get_args(Decided)


class Stage(BaseModel):
    stage: StageName
    by: str | None = None
    at: datetime | None = Field(None, description="Null for someone whom only the job's filters name.")
    reason: str | None = None


def stage_of(records: Iterable[FeedbackRecord]) -> Stage | None:
    """The latest decision among effective records; without one, the contact or the application."""
    staged = [(record, name) for record in records for name in STAGES if record.action == name]
    if not staged:
        return None

    def weight(pair: tuple[FeedbackRecord, StageName]) -> tuple[int, datetime, int]:
        place = STAGES.index(pair[1])
        return min(place, STAGES.index(DECIDED[0])), pair[0].at, place

    record, name = max(staged, key=weight)
    return Stage(stage=name, by=record.actor, at=record.at, reason=record.reason)


def stages_by(records: Iterable[FeedbackRecord], key: Callable[[FeedbackRecord], K]) -> dict[K, Stage]:
    grouped = defaultdict(list)
    for record in records:
        grouped[key(record)].append(record)
    return {name: stage for name, group in grouped.items() if (stage := stage_of(group))}


def displaced(records: Iterable[FeedbackRecord], decision: Decided) -> list[Decided]:
    """The effective decisions that a new one takes back.

    Earlier steps stay, since a rejected finalist was still a finalist. A rejected person was not hired.
    """
    taken = {record.action for record in records}
    overruled = DECIDED[DECIDED.index("hire" if decision == "reject" else decision) :]
    return [name for name in overruled if name in taken]
