"""What `import --dry-run` prints for an event."""

from datetime import UTC, datetime
from importlib.util import find_spec
from typing import Any

from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import CandidatePatched, CandidateUpserted, Event, JobUpserted

_CAN_READ = find_spec("numpy") is not None and find_spec("ahocorasick_rs") is not None


def shown(event: Event) -> dict[str, Any]:
    match event:
        case CandidateUpserted():
            return _completed(event.candidate).model_dump(mode="json", exclude_defaults=True)
        case CandidatePatched():
            read = _completed(event.candidate).model_dump(mode="json", exclude_defaults=True)
            return read | event.candidate.model_dump(mode="json", exclude_unset=True)
        case JobUpserted():
            return event.job.model_dump(mode="json", exclude_defaults=True)
    return event.model_dump(mode="json", exclude_unset=True, exclude={"id"})


def _completed(sent: Candidate) -> Candidate:
    """With what the agents will read from a résumé, where this install has the reader."""
    if not (sent.resume and _CAN_READ):
        return sent
    from talentloop.serving.language.profile import read

    return read(sent, datetime.now(UTC).date()).candidate
