"""Years of experience, counted as a person would."""

from collections.abc import Sequence
from datetime import date

from talentloop.schemas.candidate import Experience

EARLIEST_YEAR = 1900


def in_years(day: date) -> float:
    """A date on a scale where every month is a twelfth."""
    return day.year + (day.month - 1 + (day.day - 1) / 31) / 12


def worked(jobs: Sequence[Experience], today: date) -> tuple[float | None, bool]:
    """The years up to `today`, with overlaps counted once, and whether they still grow."""
    dated = [(job.start, job.end) for job in jobs if job.start and job.start.year >= EARLIEST_YEAR]
    spans = sorted((start, min(end or today, today)) for start, end in dated if (end or date.max) >= start)
    total, reached = 0.0, date.min
    for start, end in spans:
        if end > (start := max(start, reached)):
            total += in_years(end) - in_years(start)
            reached = end
    grows = any(end is None and start <= today for start, end in dated)
    return (round(total, 4) if spans else None), grows
