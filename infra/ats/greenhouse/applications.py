"""Stage changes, rejections and hires, as feedback."""

import re
from typing import Any

from talentloop.infra.ats.greenhouse.payloads import AboutApplication, Application, Delivery, Reason
from talentloop.schemas.events import Event

ACTIONS = frozenset(
    [
        *("new_candidate_application", "new_prospect_application", "application_updated"),
        *("candidate_stage_change", "reject_candidate", "unreject_candidate"),
        *("hire_candidate", "unhire_candidate"),
    ]
)
# The first that fits a stage's name. Any other stage lies past the first review, and so is a shortlist.
_STAGES = {
    "none": r"(?:application|applicant|resume|cv|initial) (?:review|screen)|\b(?:hold|applied|not contacted)\b"
    r"|^(?:new|lead|prospect|sourced|inbox|review)$|reject|pool|eingang|sichtung|revisión|简历筛选",
    "contact": r"reached out|contacted|outreach",
    "reply": r"replied|responded|in discussion",
    "interview": r"interview|face.to.face|on.?site|panel|final|reference|offer|gespräch|angebot|entrevista|oferta|面试",
}
_WITHDREW = re.compile(r"they rejected us|withdr[ae]w|declined|not interested|accepted (?:an)?other", re.I)
_FILLED = re.compile(
    r"filled|(?:position|role|job|req\w*) (?:was )?(?:closed|cancel|on hold)|hiring freeze", re.I
)
_NO_VERDICT = re.compile(r"duplicate|spam", re.I)


def events(delivery: Delivery) -> list[Event]:
    if delivery.action not in ACTIONS:
        return []
    application = AboutApplication.model_validate(delivery.payload).application
    if not (said := _feedback(delivery, application)):
        return []
    jobs = [application.job] if application.job else application.jobs
    person, stem = delivery.ours(application.candidate.id), said.pop("id", delivery.digest)
    return [
        delivery.event(
            "feedback",
            id=f"greenhouse-{stem}-{job.id}",
            candidate_id=person,
            job_id=delivery.ours(job.id),
            **said,
        )
        for job in jobs
    ]


def _feedback(delivery: Delivery, application: Application) -> dict[str, Any] | None:
    """A hire's payload has no time to rely on, so a hire and its undoing go by when they came."""
    times = (application.rejected_at, application.last_activity_at)
    at = min(max(filter(None, times), default=delivery.at), delivery.at)
    match delivery.action:
        case "hire_candidate" | "unhire_candidate":
            return {"action": "hire", "undo": delivery.action == "unhire_candidate"}
        case "unreject_candidate":
            return {"action": "reject", "undo": True, "at": at}
        case "reject_candidate":
            reason = application.rejection_reason or Reason()
            if not _NO_VERDICT.search(reason.name or ""):
                return {"action": "reject", "reason": _reason(reason), "at": at}
        case "candidate_stage_change" if application.status != "rejected" and application.current_stage:
            action = _stage_action(application.current_stage.name or "", delivery)
            if action != "none":
                # Five rounds of interviews are one interview.
                return {"action": action, "at": at, "id": f"{application.id}-{action}"}
    return None


def _reason(reason: Reason) -> str | None:
    words = f"{reason.name} {reason.type and reason.type.name}"
    return (
        "withdrew" if _WITHDREW.search(words) else "position_filled" if _FILLED.search(words) else reason.name
    )


def _stage_action(stage: str, delivery: Delivery) -> str:
    name = stage.casefold()
    for named, action in delivery.config.stages.items():
        if named.casefold() == name:
            return action
    found = (action for action, pattern in _STAGES.items() if re.search(pattern, name))
    return next(found, "shortlist" if name else "none")
