"""Reactive Resume's export, versions 3 to 5, as the JSON Resume that it grew from."""

import re
from typing import Any

from talentloop.infra.ats import html
from talentloop.infra.ats.importers.source import Record
from talentloop.infra.ats.importers.values import text_in
from talentloop.schemas.dates import read_month

_SECTIONS = {"experience": "work", "certifications": "certificates"}
_KEYS = {"school": "institution", "degree": "studyType"}
_RANGE = re.compile(
    r"\s+(?:-|to|until|bis|a|hasta)\s+|\s*[–—~]\s*|(?<=\d{4})-(?=\d{4}|[^\W\d])", re.IGNORECASE
)


def as_json_resume(export: Record) -> Record:
    basics, sections = _object(export["basics"]), _object(export["sections"])
    summary = _object(sections.get("summary") or export.get("summary")).get("content") or basics.get(
        "summary"
    )
    stated = {"label": basics.get("headline"), "summary": html.text_of(text_in(summary))}
    resume: Record = {"id": export.get("id"), "basics": basics | stated}
    for name, section in sections.items():
        items = _object(section).get("items")
        if isinstance(items, list) and _is_shown(section):
            shown = [_entry(item, name) for item in items if isinstance(item, dict) and _is_shown(item)]
            resume[_SECTIONS.get(name, name)] = shown
    return resume


def _object(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def _is_shown(part: Record) -> bool:
    """What its author hid is not on the résumé."""
    return part.get("visible") is not False and not part.get("hidden")


def _entry(item: Record, section: str) -> Record:
    entry = {_KEYS.get(name, name): value for name, value in item.items() if value}
    for name in ("summary", "description"):
        entry[name] = html.text_of(text_in(entry.get(name)))
    if section in ("work", "experience"):
        entry["summary"] = "\n".join(filter(None, (entry["summary"], entry["description"])))
    for own, other in (("name", "title"), ("language", "name")):
        if own not in entry and section in ("certifications", "languages"):
            entry[own] = entry.get(other)
    dates = item.get("date") or item.get("period")
    ends = [dates.get("start"), dates.get("end")] if isinstance(dates, dict) else _RANGE.split(text_in(dates))
    if len(ends) == 1:  # A lone date is when studies ended, or the one year of a job.
        ends = [None if section == "education" else ends[0], ends[0]]
    return entry | {"startDate": _day(ends[0]), "endDate": _day(ends[-1])}


def _day(text: Any) -> str | None:
    """The builder takes any words as a date."""
    try:
        day = read_month(text_in(text))
    except ValueError:
        return None
    return day.isoformat() if day else None
