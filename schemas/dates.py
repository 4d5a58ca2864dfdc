"""Dates as people write them on a résumé, in English, German, Spanish or Chinese.

A date that can be read in two ways is refused, unless the caller says whether days or months come first.
"""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, WithJsonSchema

Order = Literal["dmy", "mdy"]
YEARS = range(1900, 2201)

PRESENT = (
    "present|current|currently|now|today|date|ongoing|heute|aktuell|jetzt|laufend|gegenwärtig|derzeit|dato|actual"
    "|actualidad|actualmente|presente|hoy|curso|fecha|至今|现在|目前|今|在职"
)
"""Words for the end of something that goes on."""
_ONGOING = re.compile(rf"(?:(?:to|till|until|bis|hasta|en|la|el) )*(?:{PRESENT}|9999-12-31)\.?|")
_MONTH_NAMES = (
    "jan january januar jän jänner ene enero winter invierno q1",
    "feb february februar febrero",
    "mar march mär märz maerz mrz marzo",
    "apr april abr abril spring frühjahr frühling primavera q2",
    "may mai mayo",
    "jun june juni junio",
    "jul july juli julio summer sommer verano q3",
    "aug august ago agosto",
    "sep sept september set septiembre setiembre",
    "oct october okt oktober octubre autumn fall herbst otoño q4",
    "nov november noviembre",
    "dec december dez dezember dic diciembre",
)
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_FILLER = re.compile(
    r"st|nd|rd|th|of|at|de|del|um|den|[年月日号]|since|seit|desde|ab|from"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|lunes|martes|miércoles|jueves|viernes|sábado|domingo"
)
_TOKENS = re.compile(r"q[1-4]|[0-9]+|[^\W0-9_]+|[^\s,./'’-]")
_ISO = re.compile(r"([0-9]{4})(?:-([0-9]{2})(?:-([0-9]{2}))?)?")
_CLOCK = re.compile(
    r"(?:t|(?<![0-9]))(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2})(?P<fraction>[.,][0-9]+)?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?|uhr)? ?(?:z|utc|gmt)?(?P<offset>[+-][0-9]{2}(?::?[0-9]{2})?)?"
    r" ?(?P<zone>[a-z]{3,4})?$"
)
# CST and IST are left out: each names several zones.
_ZONES = {"utc": 0, "gmt": 0, "bst": 1, "cet": 1, "mez": 1, "cest": 2, "mesz": 2}
_ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_EXPECTED = 'expected a date such as "2019-03-25", "2019-03" or "2019"'


class AmbiguousDate(ValueError):
    """Either of the first two numbers could be the month."""


@lru_cache(20_000)
def read_moment(text: str, order: Order | None = None) -> datetime:
    """A date, perhaps with a time and a zone (UTC without one). A missing day or month is the first."""
    if len(text) > 80:
        raise ValueError(_EXPECTED)
    text = unicodedata.normalize("NFKC", text).casefold().strip()
    if clock := _CLOCK.search(text):
        return datetime.combine(_day(text[: clock.start()], order), _time(clock))
    return datetime.combine(_day(text, order), time(), UTC)


def read_month(text: str, order: Order | None = None) -> date | None:
    """None for words such as "present"."""
    if _ONGOING.fullmatch(text.strip().casefold()):
        return None
    return read_moment(text, order).date()


def _day(text: str, order: Order | None) -> date:
    tokens = [token for token in _TOKENS.findall(text) if not _FILLER.fullmatch(token)]
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    named = [MONTHS[token] for token in tokens if token in MONTHS]
    if len(numbers) + len(named) < len(tokens):
        raise ValueError(_EXPECTED)
    parts: tuple[str | int, ...]
    match [len(number) for number in numbers], named:
        case ([4] | [4, 1 | 2] | [4, 1 | 2, 1 | 2], []):
            parts = tuple(numbers)
        case ([6 | 8], []):
            parts = numbers[0][:4], numbers[0][4:6], numbers[0][6:] or 1
        case ([1 | 2, 4], []):
            parts = numbers[1], numbers[0]
        case ([1 | 2, 1 | 2, 2 | 4], []):
            parts = (
                full_year(numbers[2]),
                *_month_and_day(text.strip(" ,"), int(numbers[0]), int(numbers[1]), order),
            )
        case ([4, 1 | 2], [month]):
            parts = numbers[0], month, numbers[1]
        case ([1 | 2, 2 | 4], [month]):
            parts = full_year(numbers[1]), month, numbers[0]
        # "Mar-19" is how Excel shows a month, and "19-Mar" how it shows a day without its year.
        case ([2 | 4], [month]) if len(numbers[0]) == 4 or tokens[0] in MONTHS:
            parts = full_year(numbers[0]), month
        case _:
            raise ValueError(_EXPECTED)
    year, month, day = (*map(int, parts), 1, 1)[:3]
    if year not in YEARS:
        raise ValueError(_EXPECTED)
    return date(year, month, day)


def _month_and_day(text: str, first: int, second: int, order: Order | None) -> tuple[int, int]:
    if order is None and first != second and max(first, second) <= 12 and "." not in text:
        raise AmbiguousDate(f'"{text}" may have the day or the month first; write it as year-month-day')
    return (first, second) if order == "mdy" or (order is None and second > 12) else (second, first)


def full_year(digits: str) -> int:
    if len(digits) == 4:
        return int(digits)
    year = 2000 + int(digits)
    return year if year <= datetime.now(UTC).year + 10 else year - 100


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    if offset := clock["offset"]:
        minutes = int(offset[3:].lstrip(":") or 0)
        zone = timedelta(hours=int(offset[:3]), minutes=-minutes if offset[0] == "-" else minutes)
    elif (name := clock["zone"] or "utc") in _ZONES:
        zone = timedelta(hours=_ZONES[name])
    else:
        raise ValueError('expected a time zone such as "UTC" or "+08:00"')
    micros = int((clock["fraction"] or ".")[1:7].ljust(6, "0"))
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), micros, timezone(zone))


@lru_cache(20_000)
def _written_month(text: str) -> date | None:
    if (iso := _ISO.fullmatch(text)) and int(iso[1]) in YEARS:
        return date(int(iso[1]), int(iso[2] or 1), int(iso[3] or 1))
    return read_month(text)


def _month(value: Any) -> date | None:
    if isinstance(value, str):
        return _written_month(value)
    if value is None or (isinstance(value, date) and value.year in YEARS):
        return value.date() if isinstance(value, datetime) else value
    if isinstance(value, int | float) and value in YEARS:
        return date(int(value), 1, 1)
    raise ValueError(_EXPECTED)


def _in_utc(moment: datetime) -> datetime:
    # Checked in UTC as well, which is how it is stored and read back.
    if moment.year in YEARS:
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    if moment.year not in YEARS:
        raise ValueError("expected a time between the years 1900 and 2200")
    return moment


Month = Annotated[date | None, BeforeValidator(_month), WithJsonSchema({"type": ["string", "null"]})]
"""A date whose day or month may be left out. None is unknown, or for an end, ongoing."""

Moment = Annotated[datetime, AfterValidator(_in_utc)]
"""A time, in UTC unless it names its zone."""
