"""An application's record, as feedback."""

from datetime import UTC, datetime, timedelta
from hashlib import blake2b

from talentloop.infra.ats import stages
from talentloop.infra.ats.importers.source import Record, Recurring, Source
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.events import Action, Feedback

_DATED: dict[str, Action] = {"interviewed_at": "interview", "rejected_at": "reject", "hired_at": "hire"}
_FLAGS: dict[str, Action] = {"rejected": "reject", "hired": "hire"}
_ORDER: tuple[Action, ...] = ("click", "contact", "reply", "shortlist", "interview", "reject", "hire")
_LATER = {action: timedelta(milliseconds=step) for step, action in enumerate(_ORDER, 1)}
"""Keeps the funnel's order among steps that have one date."""


class Applications:
    def __init__(self, source: Source) -> None:
        self._source, self._options = source, source.options
        self._now = datetime.now(UTC)
        days = self._options.retention_days
        self._oldest = self._now - timedelta(days=days) if days else None

    def events(self, record: Record) -> list[Feedback]:
        """The application, and each step that it shows. An id follows from all that its event says."""
        job, person = (self._id(record, field) for field in ("job_id", "candidate_id"))
        steps, reason = self._steps(record)
        known = record.get("applied_at") or min(
            filter(None, (record.get("stage_at"), *steps.values())), default=None
        )
        applied = known or self._source.at
        if self._oldest and applied < self._oldest:
            raise TooOld(applied)
        said: list[tuple[Action, datetime, str | None]] = [("apply", applied, None)]
        for action, at in steps.items():
            at = max(applied, min(at or record.get("stage_at") or applied, self._now))
            said.append((action, at + _LATER[action], reason if action == "reject" else None))
        found = []
        for action, at, why in said:
            more = {"reason": why} if why else {}
            if action != "apply" and "actor" in record:
                more["actor"] = record["actor"]
            content = f"{job}\n{person}\n{action}\n{known and at.timestamp()}\n{more}"
            event_id = "import-" + blake2b(content.encode(), digest_size=12).hexdigest()
            fields = {"id": event_id, "at": at, "action": action, "job_id": job, "candidate_id": person}
            found.append(Feedback.model_validate({"type": "feedback", **fields, **more}))
        return found

    def _id(self, record: Record, field: str) -> str:
        if field not in record:
            raise InvalidInput(f'has no {field}. Give it one, or name the column with --map "COLUMN={field}"')
        return f"{self._options.id_prefix}{record[field]}"

    def _steps(self, record: Record) -> tuple[dict[Action, datetime | None], str | None]:
        """Each action with its own date, if it has one, and the reason for a rejection."""
        steps: dict[Action, datetime | None] = {}
        why = record.get("reason", "")
        for field in ("stage", "status"):
            if name := record.get(field):
                action = stages.action_of(name, self._options.stages)
                if action is None:
                    raise Recurring(
                        f'{field}: found "{name[:60]}", which is no usual stage. Pass --stage "{name[:60]}=ACTION", '
                        "with apply, contact, reply, shortlist, interview, hire or reject"
                    )
                if action not in ("apply", "none"):
                    steps[action] = None
                    why = stages.no_fault(name) or why if action == "reject" else why
        steps |= {action: None for field, action in _FLAGS.items() if record.get(field)}
        steps |= {action: record[field] for field, action in _DATED.items() if field in record}
        if (steps.get("interview") or self._now) > self._now:  # only planned
            steps["interview"] = None
        if "reject" in steps and stages.is_no_verdict(why):
            del steps["reject"]
        return steps, stages.no_fault(why) or why or None


class TooOld(Recurring):
    def __init__(self, at: datetime) -> None:
        super().__init__(
            "is older than the setting `retention.decisions_days` allows, so it would be deleted, and was not sent. "
            "Raise that setting for every role, restart them, and run this again"
        )
        self.at = at
