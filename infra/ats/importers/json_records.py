"""A JSON value, as a candidate: one of our own objects, or a JSON Resume."""

import re
from collections.abc import Iterator
from math import isnan
from typing import Any

from talentloop.infra.ats.importers import jsonresume, values
from talentloop.infra.ats.importers.columns import Columns, key
from talentloop.infra.ats.importers.fields import DATES, Fields
from talentloop.infra.ats.importers.naming import file_id
from talentloop.infra.ats.importers.source import Record, Source
from talentloop.infra.ats.importers.tables import nested
from talentloop.schemas.candidate import Candidate, Experience, Location
from talentloop.schemas.errors import InvalidInput

_OWN = frozenset([*Candidate.model_fields, "updated_at"])
_AS_GIVEN = (_OWN - {"name"}) | {"tags"}
_JOB = frozenset(Experience.model_fields)
_PLACE = frozenset(Location.model_fields)
_SPELLINGS = {key(name): name for name in _OWN | _JOB | _PLACE}
_DATE_LIKE = re.compile(r'"([0-9][0-9/-]{5,9})[ "]')
_TYPED = (
    *("skills", "languages", "work_authorization", "clearances"),
    *("years_experience", "available_from", "last_active", "updated_at"),
)


class Records:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._fields = Fields(source, self._dates)
        self._columns = Columns(source.options.mapping)

    def read(self, value: Any, alone: bool = False) -> Record:
        """A résumé that is `alone` in its file may take its id from the file's name."""
        if not isinstance(value, dict):
            raise InvalidInput(
                'is not an object. Expected a candidate, such as {"id": "c1", "title": "Nurse"}'
            )
        record: Record = value
        if self._source.options.mapping or not _OWN.issuperset(record):
            if "basics" in record:
                record = jsonresume.record(record, self._source, file_id(self._source) if alone else None)
            elif "at" in record and "type" in record:
                raise InvalidInput("is an event. Give the candidate object alone, or send it to /v1/events")
            else:
                record = self._mapped(record)
        self._type(record, _TYPED, "")
        if isinstance(record.get("id"), float) and record["id"].is_integer() and record["id"] < 2**53:
            record["id"] = int(record["id"])
        if isinstance(place := record.get("location"), str):
            record["location"] = None if place.strip() in values.BLANKS else {"city": place}
        elif isinstance(place, dict):
            record["location"] = self._own(place, _PLACE, "location.")
            self._type(record["location"], ("lat", "lon", "remote"), "location.")
        if isinstance(jobs := record.get("experience"), list):
            for number, job in enumerate(jobs):
                if isinstance(job, dict):
                    jobs[number] = self._own(job, _JOB, "experience.")
                    self._type(jobs[number], ("start", "end"), f"experience.{number}.")
        return record

    def _dates(self) -> Iterator[str]:
        return (text for line in self._source.lines() for text in _DATE_LIKE.findall(line or ""))

    def _type(self, record: Record, fields: tuple[str, ...], path: str) -> None:
        for field in fields:
            value = record.get(field)
            if field in DATES and type(value) in (int, float):  # 20240325 is a date, not a count of seconds
                value = str(value).removesuffix(".0")
            if isinstance(value, str):
                text = value.strip()
                record[field] = (
                    None if text in values.BLANKS else self._fields.read(field, text, path + field)
                )
            elif isinstance(value, float) and isnan(value):  # as pandas writes a missing value
                record[field] = None

    def _own(self, record: Record, known: frozenset[str], path: str) -> Record:
        """The known fields, in whatever case they are written."""
        if known.issuperset(record):
            return record
        kept = {}
        for name, value in record.items():
            field = _SPELLINGS.get(key(name))
            if field in known and (field == name or field not in record):
                kept[field] = value
            elif value not in (None, "", [], {}):
                self._source.leave_out(f'field "{path}{name}"')
        return kept

    def _mapped(self, record: Record) -> Record:
        plain, flat = {}, dict[str, Any]()
        for name, value in record.items():
            others = None if _SPELLINGS.get(key(name)) in _OWN else self._columns.others
            field = self._columns.mapped(name) or others
            if field is None:
                plain[name] = value
            elif field == "attributes":
                flat.setdefault("attributes", {})[name] = value
            elif field != "skip" and value is not None:
                flat[field] = value if field in _AS_GIVEN else str(value)
        own = self._own(plain, _OWN, "")
        if isinstance(own.get("attributes"), dict):
            flat["attributes"] = own["attributes"] | flat.get("attributes", {})
        if "email" in flat and "id" not in own and "@" in flat["email"]:
            flat.setdefault("id", values.email_id(flat["email"]))
        return own | nested(flat)
