"""Rows of cells, from a CSV file or a sheet, as candidates."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic_core import from_json

from talentloop.infra.ats.importers import limits, values
from talentloop.infra.ats.importers.columns import JOINED, LISTS, Columns, key
from talentloop.infra.ats.importers.fields import DATES, Fields
from talentloop.infra.ats.importers.source import Record, Row, Source, decoded
from talentloop.schemas.errors import InvalidInput

Cells = tuple[int, list[str] | InvalidInput]
"""A row's number, and its cells or why they cannot be read."""

_PLACE = ("city", "region", "country", "lat", "lon", "remote")
_NAMES = ("name", "first_name", "last_name")
_TOTAL = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|count|summe|gesamt|suma|合计|总计)(?![\w-])|#\s", re.IGNORECASE
)
_NO_ID = re.compile(r"^[`*=_-]{3}|[ ：]")
_SALUTATION = re.compile(r"(?:(?:mr|mrs|ms|miss|mx|dr|dra|prof|herr|frau|sr|sra|srta)\.? ?)+", re.IGNORECASE)


class Header(NamedTuple):
    number: int
    names: list[str]
    fields: frozenset[str]

    @property
    def identifies(self) -> bool:
        return not self.fields.isdisjoint(("id", "email"))

    @property
    def fit(self) -> tuple[bool, int, bool]:
        return self.identifies and len(self.fields) > 1, len(self.fields), self.identifies


def find_header(top: Iterable[Cells], columns: Columns) -> Header:
    """The row that names the most fields. Titles and notes may stand above it."""
    headers = [
        Header(number, cells, frozenset(f[0] for f in map(columns.field, cells[: limits.COLUMNS]) if f))
        for number, cells in top
        if isinstance(cells, list) and any(cells)
    ]
    return max(headers, key=lambda header: header.fit, default=Header(0, [], frozenset()))


def no_header(header: Header) -> InvalidInput:
    if not header.names:
        return InvalidInput("is empty")
    names = ", ".join(f'"{name[:40]}"' for name in header.names[:12] if name)
    return InvalidInput(
        f"has no header with an id or an email column (found {decoded(names)}). "
        'Add a header row, or name the column with --map "COLUMN=id"'
    )


class Table:
    def __init__(
        self, source: Source, header: Header, rows: Callable[[], Iterator[Cells]], unit: str
    ) -> None:
        """`rows` gives those below the header, afresh at each call. `unit` goes before a row's number."""
        if not header.identifies:
            raise no_header(header)
        decoded("".join(header.names))
        limits.check(len(header.names), limits.COLUMNS, "columns", "Export fewer")
        self._source, self._names, self._rows, self._unit = source, header.names, rows, unit
        self._fields = Fields(source, self._dates)
        fields = Columns(source.options.mapping).assign(header.names)
        self._unused = {at for at, field in enumerate(fields) if field is None}
        self._plan = [(at, field) for at, field in enumerate(fields) if field and field != "skip"]
        self._names_size = sum(map(len, header.names))
        self._has_ids = "id" in header.fields

    def __iter__(self) -> Iterator[Row]:
        for number, cells in self._rows():
            place = f"{self._unit} {number}"
            if isinstance(cells, InvalidInput):
                yield Row(place, cells)
            elif not any(cells) or self._is_header(cells):
                continue
            elif self._is_note(cells):
                self._source.leave_out(f'{self._source.name}, {place}: "{next(filter(None, cells))[:40]}"')
            else:
                try:
                    yield Row(place, self._record(cells), self._names_size + sum(map(len, cells)))
                except InvalidInput as error:
                    yield Row(place, error)

    def _is_header(self, cells: Sequence[str]) -> bool:
        return cells[0] == self._names[0] and cells == self._names

    def _is_note(self, cells: Sequence[str]) -> bool:
        """A total, a comment or a line such as "Exported on 2 May"."""
        filled = list(filter(None, cells))
        if len(filled) == 1 and cells[0] and len(self._names) > 1 and _NO_ID.search(cells[0]):
            return True
        return bool(_TOTAL.match(filled[0])) and not any(any(map(str.isalpha, cell)) for cell in filled[1:])

    def _dates(self) -> Iterator[str]:
        places = [at for at, field in self._plan if field in DATES]
        for _, cells in self._rows():
            if isinstance(cells, list):
                yield from (cells[at] for at in places if at < len(cells))

    def _record(self, cells: list[str]) -> Record:
        decoded("".join(cells))
        width = len(self._names)
        if len(cells) != width:
            if any(cells[width:]):
                raise InvalidInput(
                    f"has {len(cells)} cells, and the header has {width}. "
                    "Name each column, and put quotes around cells that hold the separator"
                )
            cells = cells + [""] * (width - len(cells))
        for at in [at for at in self._unused if cells[at]]:
            self._unused.remove(at)
            self._leave_out(at)
        flat: Record = {}
        readers = self._fields.readers
        for at, field in self._plan:
            text = cells[at]
            if text in values.BLANKS and not (text and _is_meant(field, text)):
                continue
            if field in JOINED:
                self._add(flat, field, text, self._names[at])
            elif field in LISTS:
                flat[field] = flat.get(field, []) + self._fields.read(field, text, self._names[at])
            elif field == "title" and _SALUTATION.fullmatch(text):
                self._leave_out(at)
            else:
                flat[field] = self._fields.read(field, text, self._names[at]) if field in readers else text
        if "email" in flat and not self._has_ids:
            if "@" not in flat["email"]:
                raise InvalidInput("has no id, and its email is no address")
            flat["id"] = values.email_id(values.items(flat["email"])[0])
        return nested(flat)

    def _leave_out(self, at: int) -> None:
        self._source.leave_out(
            f'column "{self._names[at]}"' if self._names[at] else f"unnamed column {at + 1}"
        )

    def _add(self, flat: Record, field: str, text: str, column: str) -> None:
        """A column called "Experience" may hold years, jobs as JSON, or prose."""
        if field == "attributes":
            flat.setdefault("attributes", {})[column] = text
            return
        if field == "experience":
            with suppress(ValueError):
                if text.startswith("["):
                    flat["experience"] = from_json(text)
                else:
                    flat.setdefault("years_experience", values.years(text))
                return
        flat["summary"] = f"{flat['summary']}\n\n{text}" if "summary" in flat else text


def _is_meant(field: str, text: str) -> bool:
    """Na and Null are names, and NA is Namibia."""
    return (field in _NAMES and text.istitle() and text.isalpha()) or (field == "country" and text == "NA")


def nested(flat: Record) -> Record:
    """Turn the fields that only tables have into a candidate's."""
    flat.pop("email", None)
    first, last, name = flat.pop("first_name", ""), flat.pop("last_name", ""), flat.get("name", "")
    if first or last:
        # "Name" beside "Vorname" is the surname, and "Nombre" beside "Apellidos" the given name.
        if not name or (first and last):
            flat["name"] = name or full_name(first, last)
        elif key(first or last) not in key(name) or " " not in name:
            flat["name"] = full_name(first or name, last or name)
    place: dict[str, Any] = {part: flat.pop(part) for part in _PLACE if part in flat}
    if place:
        flat["location"] = place
    if company := flat.pop("company", None):
        flat.setdefault("experience", [{"title": flat.get("title"), "company": company}])
    if tags := flat.pop("tags", None):
        flat["attributes"] = {**(flat.get("attributes") or {}), "tags": tags}
    return flat


def full_name(first: str, last: str) -> str:
    chinese = all("\u3400" <= letter <= "\u9fff" for letter in first + last)
    return last + first if chinese else f"{first} {last}".strip()
