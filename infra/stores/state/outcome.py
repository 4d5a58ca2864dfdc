"""What came of one person and one job."""

from collections.abc import Iterable
from typing import NamedTuple

from talentloop.infra.stores.state.feedback import FeedbackRecord

CONTACTED, REPLIED, FINALIST, HIRED = 1, 2, 4, 8
REJECTED = "rejected"
UNCOUNTED = ("click", "apply")
"""Actions that are no judgement of a person."""


class Outcome(NamedTuple):
    flags: int
    """A finalist was interviewed, and not hired."""
    verdict: str
    """REJECTED, the time at which they were last shortlisted or went further, or empty."""


def outcome(latest: Iterable[FeedbackRecord]) -> Outcome:
    """From the latest record of each action, be it an undo."""
    done = {record.action: record.when for record in latest if not record.undo}
    liked = max((done[step] for step in ("shortlist", "interview", "hire") if step in done), default=None)
    flags = HIRED if "hire" in done else FINALIST if "interview" in done else 0
    if "reply" in done or "contact" in done:
        # Many an ATS logs the interview but not the reply that led to it.
        flags |= CONTACTED | (REPLIED if done.keys() & {"reply", "interview", "hire"} else 0)
    if "reject" in done and not (liked and liked > done["reject"]):
        return Outcome(flags, REJECTED)
    return Outcome(flags, liked[0].isoformat() if liked else "")
