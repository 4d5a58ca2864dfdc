"""Tells a candidate object that is already in our own form, and so can skip the slower, forgiving reading."""

import re
from collections.abc import Callable
from typing import Any

from talentloop.infra.ats.importers.source import Record
from talentloop.infra.ats.importers.values import BLANKS

Test = Callable[[Any], object]
_MONTH = re.compile(r"[12][0-9]{3}(?:-[01][0-9](?:-[0-3][0-9])?)?")
_MOMENT = re.compile(r"[12][0-9]{3}-[01][0-9]-[0-3][0-9](?:T[0-9:.]{8,15}(?:Z|[+-][0-9]{2}:[0-9]{2})?)?")


def _text(value: Any) -> bool:
    return type(value) is str and (len(value) > 8 or value not in BLANKS)


def _texts(value: Any) -> bool:
    return type(value) is list and all(type(item) is str for item in value)


def _number(value: Any) -> bool:
    return type(value) in (int, float) and value == value


def _month(value: Any) -> object:
    return value is None or (type(value) is str and _MONTH.fullmatch(value))


def _moment(value: Any) -> object:
    return type(value) is str and _MOMENT.fullmatch(value)


def _fits(value: Any, tests: dict[str, Test]) -> bool:
    return type(value) is dict and all(name in tests and tests[name](given) for name, given in value.items())


_JOB: dict[str, Test] = {
    "title": _text,
    "company": _text,
    "description": _text,
    "start": _month,
    "end": _month,
}
_PLACE: dict[str, Test] = {
    **dict.fromkeys(("city", "region", "country"), _text),
    **dict.fromkeys(("lat", "lon"), _number),
    "remote": lambda value: type(value) is bool,
}
_CANDIDATE: dict[str, Test] = {
    **dict.fromkeys(("id", "name", "title", "summary", "resume"), _text),
    **dict.fromkeys(("skills", "languages", "work_authorization", "clearances", "emails", "phones"), _texts),
    **dict.fromkeys(("last_active", "updated_at"), _moment),
    "available_from": _month,
    "years_experience": _number,
    "attributes": lambda value: type(value) is dict,
    "location": lambda value: _fits(value, _PLACE),
    "experience": lambda value: type(value) is list and all(_fits(job, _JOB) for job in value),
}


def is_clean(record: Record) -> bool:
    return "id" in record and _fits(record, _CANDIDATE)
