"""An application's record, as feedback."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from hashlib import blake2b

from talentloop.infra.ats import stages
from talentloop.infra.ats.importers.source import Record, Recurring, Source
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.events import Action, Feedback

Steps = tuple[dict[Action, datetime | None], str | None]
"""Each action with its own date, if it has one, and the reason for a rejection."""

_DATED: dict[str, Action] = {"interviewed_at": "interview", "rejected_at": "reject", "hired_at": "hire"}
_FLAGS: dict[str, Action] = {"rejected": "reject", "hired": "hire"}
_OWN_COLUMNS = frozenset([*_DATED, *_FLAGS])
_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_ORDER: tuple[Action, ...] = ("click", "contact", "reply", "shortlist", "interview", "reject", "hire")
_LATER = {action: timedelta(milliseconds=step) for step, action in enumerate(_ORDER, 1)}
"""Keeps the funnel's order among steps that have one date."""


class Applications:
    def __init__(self, source: Source) -> None:
        self._source, self._options = source, source.options
        self._now = datetime.now(UTC)
        days = self._options.retention_days
        self._oldest = self._now - timedelta(days=days) if days else None
        self._named = lru_cache(10_000)(self._named_steps)

    def events(self, record: Record) -> list[Feedback]:
        """The application, and each step that it shows. An id follows from all that its event says."""
        job, person = self._id(record, "job_id"), self._id(record, "candidate_id")
        steps, reason = self._steps(record)
        moved = record.get("stage_at")
        dated = record.get("applied_at") or min(filter(None, (moved, *steps.values())), default=None)
        applied = dated or self._source.at
        if self._oldest and applied < self._oldest:
            raise TooOld(applied)

        def event(action: Action, at: datetime, more: Record) -> Feedback:
            content = f"{job}\n{person}\n{action}\n{dated and (at - _EPOCH) // _TICK}\n{more}"
            more["id"] = "import-" + blake2b(content.encode(), digest_size=12).hexdigest()
            return Feedback(type="feedback", at=at, action=action, job_id=job, candidate_id=person, **more)

        found = [event("apply", applied, {})]
        for action, at in steps.items():
            more = {"reason": reason} if reason and action == "reject" else {}
            if "actor" in record:
                more["actor"] = record["actor"]
            found.append(
                event(action, max(applied, min(at or moved or applied, self._now)) + _LATER[action], more)
            )
        return found

    def _id(self, record: Record, field: str) -> str:
        if field not in record:
            raise InvalidInput(f'has no {field}. Give it one, or name the column with --map "COLUMN={field}"')
        return f"{self._options.id_prefix}{record[field]}"

    def _steps(self, record: Record) -> Steps:
        steps, reason = self._named(record.get("stage"), record.get("status"), record.get("reason", ""))
        if not _OWN_COLUMNS.isdisjoint(record):
            steps = steps | {action: None for field, action in _FLAGS.items() if record.get(field)}
            steps |= {action: record[field] for field, action in _DATED.items() if field in record}
            if (steps.get("interview") or self._now) > self._now:  # only planned
                steps["interview"] = None
        if reason and stages.is_no_verdict(reason):
            steps = {action: at for action, at in steps.items() if action != "reject"}
        return steps, reason

    def _named_steps(self, stage: str | None, status: str | None, reason: str) -> Steps:
        steps: dict[Action, datetime | None] = {}
        for name in filter(None, (stage, status)):
            action = stages.action_of(name, self._options.stages)
            if action is None:
                raise Recurring(
                    f'found "{name[:60]}", which is no usual stage. Pass --stage "{name[:60]}=ACTION", '
                    "with apply, contact, reply, shortlist, interview, hire or reject"
                )
            if action != "apply" and action != "none":
                steps[action] = None
            if action == "reject":
                reason = stages.no_fault(name) or reason
        return steps, stages.no_fault(reason) or reason or None


class TooOld(Recurring):
    def __init__(self, at: datetime) -> None:
        super().__init__(
            "is older than the setting `retention.decisions_days` allows, so it would be deleted, and was not sent. "
            "Raise that setting for every role, restart them, and run this again"
        )
        self.at = at
