"""Applications, stage changes, rejections and hires, as feedback."""

from datetime import UTC, datetime, timedelta
from typing import Any

from talentloop.infra.ats import stages
from talentloop.infra.ats.greenhouse.payloads import (
    AboutApplication,
    AboutDeletion,
    Application,
    Delivery,
    Reason,
)
from talentloop.schemas.events import Event

ACTIONS = frozenset(
    [
        *("new_candidate_application", "new_prospect_application", "application_updated"),
        *("candidate_stage_change", "reject_candidate", "unreject_candidate"),
        *("hire_candidate", "unhire_candidate"),
    ]
)


def events(delivery: Delivery) -> list[Event]:
    if delivery.action == "delete_application":
        gone = AboutDeletion.model_validate(delivery.payload).application
        taken_back = {"action": "apply", "undo": True}
        return [_event(delivery, gone.candidate_id, gone.job_id, taken_back)] if gone.job_id else []
    if delivery.action not in ACTIONS:
        return []
    application = AboutApplication.model_validate(delivery.payload).application
    return [
        _event(delivery, application.candidate.id, job.id, said)
        for said in (_applied(delivery, application), _feedback(delivery, application))
        for job in ([application.job] if application.job else application.jobs)
        if said
    ]


def _event(delivery: Delivery, person: str, job: str, said: dict[str, Any]) -> Event:
    own = {"id": f"greenhouse-{said.get('id', delivery.digest)}-{job}"}
    return delivery.event(
        "feedback", **said | own, candidate_id=delivery.ours(person), job_id=delivery.ours(job)
    )


def _applied(delivery: Delivery, application: Application) -> dict[str, Any] | None:
    """Any message shows the application, which may be older than the webhooks. It counts once."""
    at = _retained(delivery, application.applied_at)
    if application.prospect or not (at or delivery.action == "new_candidate_application"):
        return None
    return {"action": "apply", "at": at or delivery.at, "id": f"{application.id}-apply"}


def _retained(delivery: Delivery, stated: datetime | None) -> datetime | None:
    """None for a time past retention. What the message reports is news all the same, and counts from now."""
    kept_from = datetime.now(UTC) - timedelta(days=delivery.settings.retention.decisions_days, minutes=-10)
    return min(stated, delivery.at) if stated and stated > kept_from else None


def _feedback(delivery: Delivery, application: Application) -> dict[str, Any] | None:
    """A hire's payload has no time to rely on, so a hire and its undoing go by when they came."""
    times = (application.rejected_at, application.last_activity_at)
    at = _retained(delivery, max(filter(None, times), default=None)) or delivery.at
    match delivery.action:
        case "hire_candidate" | "unhire_candidate":
            return {"action": "hire", "undo": delivery.action == "unhire_candidate"}
        case "unreject_candidate":
            return {"action": "reject", "undo": True, "at": at}
        case "reject_candidate":
            reason = application.rejection_reason or Reason()
            if not stages.is_no_verdict(reason.name or ""):
                no_fault = stages.no_fault(f"{reason.name} {reason.type and reason.type.name}")
                return {"action": "reject", "reason": no_fault or reason.name, "at": at}
        case "candidate_stage_change" if application.status != "rejected" and application.current_stage:
            if action := _stage_action(application.current_stage.name, delivery):
                # Five rounds of interviews are one interview.
                return {"action": action, "at": at, "id": f"{application.id}-{action}"}
    return None


def _stage_action(stage: str | None, delivery: Delivery) -> str | None:
    """A stage that we do not know lies past the first review. Only their own messages hire and reject."""
    step = (stages.action_of(stage, delivery.settings.greenhouse.stages) or "shortlist") if stage else "none"
    return None if step in ("none", "apply", "click", "reject") else "interview" if step == "hire" else step
