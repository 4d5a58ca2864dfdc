"""A job's record, as events."""

from datetime import datetime

from talentloop.infra.ats import html
from talentloop.infra.ats.importers import values
from talentloop.infra.ats.importers.columns import key, keys
from talentloop.infra.ats.importers.source import Record
from talentloop.schemas.events import JobClosed, JobEvent, JobUpserted

_CLOSED = keys(
    "closed|filled|archived|cancelled|canceled|expired|deleted|inactive|geschlossen|besetzt|archiviert|beendet"
    "|cerrada|cerrado|cubierta|cubierto|archivada|cancelada|finalizada|关闭|已关闭|已招满|已结束|已取消"
)


def events(event_id: str, at: datetime, record: Record) -> list[JobEvent]:
    """A closed job is stored too, since its applications teach."""
    if "description" in record:
        record["description"] = html.text_of(record["description"])
    upserted = JobUpserted.model_validate({"type": "job.upserted", "id": event_id, "at": at, "job": record})
    closing = record.get("closed_at", "no").casefold() not in values.NO
    if not (key(record["status"]) in _CLOSED if "status" in record else closing):
        return [upserted]
    return [upserted, JobClosed(type="job.closed", id=f"{event_id}-closed", at=at, job_id=upserted.job.id)]
