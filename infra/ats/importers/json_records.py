"""JSON values, as records: our own objects, JSON Resume, and what the APIs of ATSs answer."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

from talentloop.infra.ats.importers import jsonresume, limits, reactive_resume
from talentloop.infra.ats.importers.clean import is_clean
from talentloop.infra.ats.importers.columns import TEXTS, Columns, key, keys
from talentloop.infra.ats.importers.fields import Fields
from talentloop.infra.ats.importers.kinds import Signs, refuse_another_kind
from talentloop.infra.ats.importers.naming import file_id
from talentloop.infra.ats.importers.plan import Plan
from talentloop.infra.ats.importers.source import Record, Row, Source
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import InvalidInput

_OWN = frozenset([*Candidate.model_fields, "updated_at"])
_SAME_PERSON = keys("contact|contact info|personal|personal info|person|profile|details|fields|parsed data")
"""Objects whose keys count as the record's own."""
_DATE_LIKE = re.compile(r'"([0-9][0-9/-]{5,9})[ "]')
_JUDGED_BY = 50
"""Values at the top of a file, whose keys tell its kind."""
_DEPTH = 3


class Item(NamedTuple):
    place: str
    value: Any
    """Or why it cannot be read."""
    characters: int = 0
    alone: bool = False
    """A résumé that is alone in its file may take its id from the file's name."""
    wrapper: str = ""


class Records:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._columns = Columns(source.options)
        fields = Fields(source, self._dates)
        self._plan = lru_cache(1_000)(lambda names: Plan(source, names, fields, "field", _OWN))
        self._as_given = self._columns.kind == "candidates" and not source.options.mapping
        self._paths = [name for name in source.options.mapping if "." in name]

    def rows(self, items: Iterable[Item]) -> Iterator[Row]:
        rest = iter(items)
        first = list(islice(rest, _JUDGED_BY))
        self._check_kind(first)
        for item in chain(first, rest):
            try:
                yield Row(item.place, self._read(item), item.characters)
            except InvalidInput as error:
                yield Row(item.place, error)

    def _check_kind(self, items: list[Item]) -> None:
        objects = [item for item in items if isinstance(item.value, dict) and not _is_event(item.value)]
        if objects and not any("basics" in item.value for item in objects):
            names = list(dict.fromkeys(name for item in objects for name in self._flat(item.value)))
            signs = Signs(names, self._columns, objects[0].wrapper or self._source.path.name)
            fields = {fit[0] for fit in map(self._columns.field, names) if fit}
            refuse_another_kind(signs, self._source, self._columns.identify(fields))

    def _read(self, item: Item) -> Record:
        value = item.value
        if isinstance(value, InvalidInput):
            raise value
        if not isinstance(value, dict):
            raise InvalidInput('is not an object. Expected one such as {"id": "7", "title": "Nurse"}')
        if _is_event(value):
            raise InvalidInput("is an event. Give the object inside it alone, or send it to /v1/events")
        if "basics" not in value or self._columns.kind != "candidates":
            return self._record(value)
        mapped = {name: given for name, given in self._flat(value).items() if self._columns.mapped(name)}
        resume = reactive_resume.as_json_resume(value) if "sections" in value else value
        record = self._record(jsonresume.record(resume, self._source) | mapped)
        if "id" not in record and not item.alone:
            raise InvalidInput("has no `id` and no `basics.email`. Give it one, or a file of its own")
        return record if "id" in record else record | {"id": file_id(self._source)}

    def _record(self, value: Record) -> Record:
        if self._as_given and is_clean(value):
            return value
        flat = self._flat(value)
        attributes = None if self._columns.mapped("attributes") else flat.pop("attributes", None)
        limits.check(len(flat), limits.COLUMNS, "keys", "Export fewer")
        record: Record = self._plan(tuple(flat)).record(
            [v.strip() if type(v) is str else v for v in flat.values()]
        )
        if attributes is not None:
            mapped = record.get("attributes")
            record["attributes"] = (
                attributes | mapped if mapped and isinstance(attributes, dict) else attributes
            )
        if self._source.options.patch:  # Null clears a field.
            record = {
                name: given for name, given in value.items() if name in _OWN and given in (None, [])
            } | record
        return record

    def _flat(self, value: Record) -> Record:
        """With nested keys under names such as "job.id"."""
        flat: Record = {}
        self._flatten(value, "", flat)
        for path in self._paths:
            if (found := _at(value, path.split("."))) is not None:
                flat = {name: given for name, given in flat.items() if key(name) != key(path)} | {path: found}
        return flat

    def _flatten(self, value: Record, above: str, flat: Record) -> None:
        for name, given in value.items():
            path = above + name
            inner = given[0] if type(given) is list and len(given) == 1 and name == "jobs" else given
            if (
                type(inner) is not dict
                or path == "attributes"
                or path.count(".") == _DEPTH
                or ((fit := self._columns.field(path)) and (fit[0] not in (*TEXTS, "name") or fit[1] < 0))
            ):
                flat[path] = given
            elif not above and key(name) in _SAME_PERSON and self._columns.kind == "candidates":
                for part, one in inner.items():
                    own = part not in value and part != "id" and self._columns.field(part)
                    self._flatten({part: one}, "" if own else f"{path}.", flat)
            else:
                self._flatten(inner, f"{path}.", flat)

    def _dates(self) -> Iterator[str]:
        return (text for line in self._source.lines() for text in _DATE_LIKE.findall(line or ""))


def _is_event(value: Record) -> bool:
    return "at" in value and "type" in value


def _at(value: Any, path: list[str]) -> Any:
    """A number picks an item of a list, and a name looks into each item."""
    if not path:
        return value
    if isinstance(value, dict):
        return next((_at(one, path[1:]) for name, one in value.items() if key(name) == key(path[0])), None)
    if isinstance(value, list) and path[0].isdecimal():
        return _at(value[int(path[0])], path[1:]) if int(path[0]) < len(value) else None
    return [_at(one, path) for one in value if isinstance(one, dict)] if isinstance(value, list) else None
