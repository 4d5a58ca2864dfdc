"""How many events a tenant may send as live updates. The rest wait on another topic, and delay no one else."""

from talentloop.schemas.events import RESTRICTIONS, CandidatePatched, CandidateUpserted, Event, Feedback

LIVE_BURST = 2000
LIVE_PER_SECOND = 200
_DAY = 86_400


class Allowances:
    """A token bucket for each tenant."""

    def __init__(self) -> None:
        self._left: dict[str, tuple[float, float]] = {}

    def exceeded(self, event: Event, now: float) -> bool:
        """Counts an event that came at `now`, in seconds since 1970, and says whether it must wait."""
        if not _may_wait(event, now):
            return False
        left, then = self._left.get(event.tenant, (LIVE_BURST, now))
        left = min(LIVE_BURST, left + max(0, now - then) * LIVE_PER_SECOND)
        self._left[event.tenant] = (left - 1 if left >= 1 else left, max(now, then))
        return left < 1


def _may_wait(event: Event, now: float) -> bool:
    """An erasure, a merge, a ban on contact or a recruiter's decision of today never does."""
    match event:
        case Feedback():
            return event.action == "apply" or now - event.at.timestamp() >= _DAY
        case CandidateUpserted():
            return not event.candidate.do_not_contact
        case CandidatePatched():
            return RESTRICTIONS.isdisjoint(event.candidate.model_fields_set)
    return event.type == "job.upserted"
