"""The order of events, which does not depend on the order in which they are read."""

from datetime import UTC, datetime, timedelta
from typing import Any

from talentloop.schemas.events import Envelope

When = tuple[int, int]
"""An event's time in microseconds, then how far its sender dated it past that."""
Stamp = tuple[int, int, int, int, str]
"""`When`, then the kind of event, then its id (the longer is later, so that e10 follows e9)."""
FOREVER = 2**62
NEVER: When = (-FOREVER, 0)
END_OF_TIME: When = (FOREVER, 0)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


def micros(at: datetime) -> int:
    return (at - _EPOCH) // _TICK


def moment(microseconds: int) -> datetime:
    return _EPOCH + microseconds * _TICK


def when(event: Envelope) -> When:
    return micros(event.at), event.ahead


def stamp(event: Envelope, kind: int) -> Stamp:
    return micros(event.at), event.ahead, kind, len(event.id), event.id


def stored_stamp(parts: list[Any]) -> Stamp:
    """A stamp of format 1 lacks `ahead`, the second part."""
    if len(parts) == 4:
        parts = [parts[0], 0, *parts[1:]]
    return tuple(parts)


def arrived(event: Envelope, arrival: datetime) -> None:
    """Date the event no later than its arrival. Events that arrive together keep their sender's order."""
    event.ahead = max(0, (event.at - arrival) // _TICK)
    event.at = min(event.at, arrival)
