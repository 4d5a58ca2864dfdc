"""Dates as people write them on a résumé."""

import re
from datetime import UTC, date, datetime
from typing import Annotated, Any

from dateutil import parser
from pydantic import AfterValidator, BeforeValidator, WithJsonSchema

ONGOING = frozenset(
    [
        "",
        "present",
        "current",
        "now",
        "today",
        "ongoing",
        "heute",
        "aktuell",
        "actualidad",
        "presente",
        "至今",
    ]
)
_ISO = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:T.*)?)?)?")


def _month(value: Any) -> date | None:
    if value is None or isinstance(value, date):
        return value
    text = str(value).strip()
    if text.casefold() in ONGOING:
        return None
    if iso := _ISO.fullmatch(text):
        return date(*(int(part or 1) for part in iso.groups()))
    try:
        return parser.parse(text[:40], default=datetime(1, 1, 1, tzinfo=UTC)).date()
    except (ValueError, OverflowError):
        raise ValueError('expected a date such as "2019-03", "2019" or "present"') from None


def _in_utc(moment: datetime) -> datetime:
    if not 1900 <= moment.year <= 2200:
        raise ValueError("expected a time between the years 1900 and 2200")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Month = Annotated[date | None, BeforeValidator(_month), WithJsonSchema({"type": ["string", "null"]})]
"""A date whose day or month may be left out. None is unknown, or for an end, ongoing."""

Moment = Annotated[datetime, AfterValidator(_in_utc)]
"""A time, in UTC unless it names its zone."""
