"""The parts of a profile that have parts of their own: jobs held, education, certificates and the place."""

import re
from collections.abc import Mapping
from typing import Any, get_args

from talentloop.infra.ats.importers import values
from talentloop.infra.ats.importers.columns import key
from talentloop.infra.ats.importers.source import Record
from talentloop.schemas.candidate import DegreeLevel
from talentloop.schemas.limits import NAME_CHARACTERS

Parts = Mapping[str, tuple[str, int]]


def _parts(**names: str) -> Parts:
    return {key(name): (part, rank) for part, text in names.items() for rank, name in enumerate(text.split())}


_DATES = {"start": "start start_date from started_on", "end": "end end_date to ended_on"}
JOB = _parts(
    title="title job_title position role",
    company="company company_name employer org organization",
    description="description summary",
    **_DATES,
)
EDUCATION = _parts(
    school="school school_name institution university org",
    degree="degree degree_name study_type",
    level="level",
    field="field field_of_study discipline area major",
    finished="finished completed graduated",
    **_DATES,
)
CERTIFICATE = _parts(name="name title value", status="status")
PLACE = _parts(
    city="city town locality location_summary location_str location name text",
    region="region state province region_code",
    country="country_code country",
    lat="lat latitude",
    lon="lon lng longitude",
    remote="remote",
)
LEVELS = get_args(DegreeLevel)
_STATUS = {
    "expired": r"expired|lapsed|inactive|revoked|abgelaufen|caducad[oa]|vencid[oa]|已过期|过期",
    "pending": r"pending|in progress|candidate|expected|scheduled|studying|in vorbereitung|laufend|geplant"
    r"|en curso|en trámite|pendiente|备考中?|在考",
}
_STATED = {
    status: re.compile(
        rf"(?:[ :–-]+|\s*[(（]|(?=[\u3400-\u9fff]))(?:{words})(?![a-z])[^()（）]*[)）]?$", re.I
    )
    for status, words in _STATUS.items()
}


def renamed(entry: Record, parts: Parts) -> tuple[Record, list[str]]:
    """The entry under our names, and the names that it had beside them."""
    components = entry.get("locationComponents")
    if parts is PLACE and isinstance(components, list):  # Ashby's
        listed = (one for one in components if isinstance(one, dict))
        entry = {str(one.get("type")): one.get("name") for one in listed} | entry
    given = {name: value for name, value in entry.items() if value not in (None, "", [], {})}
    ranked = sorted(((parts[key(name)], name) for name in given if key(name) in parts), reverse=True)
    kept = {part: _single(given[name]) for (part, _), name in ranked}
    return kept, [
        name for name in given if key(name) not in parts and name not in ("id", "locationComponents")
    ]


def _single(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if "year" in value:  # Lever's dates
        return value["year"] and f"{value['year']}-{value.get('month') or 1}"
    return values.text_in(value)


def certificates(text: str) -> list[Record]:
    """One such as "CFA (pending)" is not held. A bare yes or no names none."""
    if text.casefold() in values.YES | values.NO:
        return []
    return [_certificate(item) for item in values.items(text)]


def _certificate(text: str) -> Record:
    for status, pattern in _STATED.items():
        if len(text) < NAME_CHARACTERS and (found := pattern.search(text, 1)):
            return {"name": text[: found.start()].strip(), "status": status}
    return {"name": text}


def schooling(text: str) -> list[Record]:
    """One entry a line, as it is written. The reader of profiles looks up its level."""
    lines = filter(None, map(str.strip, re.split(r"[\n;|；]", text)))
    return [degree(line[:NAME_CHARACTERS]) for line in lines]


def degree(text: str) -> Record:
    return {"degree": text, **({"level": text.casefold()} if text.casefold() in LEVELS else {})}
