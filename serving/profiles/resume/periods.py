"""The period that an entry's dates state, such as "Mar – Sep 2019" or "seit 03/2021"."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from talentloop.schemas.dates import MONTHS, PRESENT, full_year

YEAR = r"(?:19[4-9]\d|20[0-4]\d)"
MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))

_M = r"(?:1[0-2]|0?[1-9])"
_POINT = re.compile(
    rf"""(?<!\d)(?:
      (?P<y1>{YEAR})\s*年(?:\s*(?P<m1>{_M})\s*月(?:\d\d?日)?)?
    | (?P<y2>{YEAR})(?P<mark>[./-])(?P<m2>{_M})(?:(?P=mark)\d\d?)?(?!\d|[./]{YEAR})
    | (?P<first>\d\d?)(?P<same>[./-])\s?(?P<second>\d\d?)(?P=same)\s?(?P<y3>{YEAR}|(?<=/)\d\d)
    | (?P<m4>{_M})(?:\s?[./月-]\s?|\s)(?P<y4>{YEAR})
    | (?P<y5>{YEAR})
    | (?P<m6>{_M})/(?P<y6>\d\d)(?![/.]\d)
    | (?P<m7>{_M})(?=\s?[-–—]\s?{_M}[./]{YEAR})
    | (?<=\d{{4}}[-–—/])(?P<y8>\d\d) | (?<=\d{{4}}\s[-–—]\s)(?P<y9>\d\d)
    )(?!\d)
    | (?<![a-z])(?P<name>{MONTH})(?![a-zé])\.?
      (?:(?:[\s,/-]|del?\b|of\b)*(?:\d\d?(?:st|nd|rd|th)?,?\s)?(?P<y10>{YEAR}|['’]?\d\d)(?!\d))?
    | (?<![a-z])(?P<present>{PRESENT})(?![a-z])""",
    re.VERBOSE,
)
_OPEN = re.compile(r"\b(?:since|from|seit|ab|desde)\b|自|起|(?:[-–—~～至]|\bto|\bbis)\s*$")


class Period(NamedTuple):
    start: date | None = None
    end: date | None = None
    """The same as `start` for a single date, and None for a period that goes on."""
    to_the_month: bool = False


@lru_cache(20_000)
def periods_in(text: str) -> list[Period]:
    """Dates in pairs. The last may stand alone."""
    text = text.lower()
    points = [_point(found) for found in _POINT.finditer(text)]
    periods = []
    while points:
        (year, month), *pair = points[:2]
        end_year, end_month = pair[0] if pair else (year, month)
        if year == -1 or not (year or end_year > 0):
            del points[0]
            continue
        del points[:2]
        # "2010-12" alone is three years, where "2012-10" is a month.
        if not pair and year % 100 < month and re.search(rf"{year}-{month:02}(?!-)", text):
            end_year, month, end_month = year - year % 100 + month, 0, 0
        start = date(year or end_year - (month > end_month > 0), month or 1, 1)
        goes_on = end_year == -1 or (not pair and _OPEN.search(text))
        end = None if goes_on else date(end_year or year, end_month or 1, 1)
        periods.append(Period(start, end and max(start, end), bool(end_month)))
    return periods


def _point(found: re.Match[str]) -> tuple[int, int]:
    """Year and month, each 0 if it is left out. The year of "present" is -1."""
    if found["present"]:
        return -1, 0
    year = next(filter(None, found.group("y1", "y2", "y3", "y4", "y5", "y6", "y8", "y9", "y10")), "")
    month = MONTHS.get(found["name"]) or int(next(filter(None, found.group("m1", "m2", "m4", "m6", "m7")), 0))
    if found["first"]:
        first, second = int(found["first"]), int(found["second"])
        day_first = found["same"] == "." or first > 12 or (first == 1 and second <= 12)
        month = second if day_first else first
    return full_year(year.lstrip("'’")) if year else 0, month if month <= 12 else 0
