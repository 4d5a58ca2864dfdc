"""Rows of cells, from a CSV file or a sheet, as records."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from talentloop.infra.ats.importers import limits
from talentloop.infra.ats.importers.columns import Columns
from talentloop.infra.ats.importers.fields import DATES, Fields
from talentloop.infra.ats.importers.kinds import Signs, refuse_another_kind
from talentloop.infra.ats.importers.plan import Plan
from talentloop.infra.ats.importers.source import Record, Row, Source, decoded
from talentloop.schemas.errors import InvalidInput

Cells = tuple[int, list[str] | InvalidInput]
"""A row's number, and its cells or why they cannot be read."""

_TOTAL = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|count|summe|gesamt|suma|合计|总计)(?![\w-])|#\s", re.IGNORECASE
)
_NO_ID = re.compile(r"^[`*=_-]{3}|[ ：]")


class Header(NamedTuple):
    number: int
    names: list[str]
    fields: frozenset[str]
    identifies: bool = False

    @property
    def fit(self) -> tuple[bool, int, bool]:
        return self.identifies and len(self.fields) > 1, len(self.fields), self.identifies


def find_header(top: Iterable[Cells], columns: Columns) -> Header:
    """The row that names the most fields. Titles and notes may stand above it."""
    headers = []
    for number, cells in top:
        if isinstance(cells, list) and any(cells):
            fields = frozenset(fit[0] for fit in map(columns.field, cells[: limits.COLUMNS]) if fit)
            headers.append(Header(number, cells, fields, columns.identify(fields)))
    return max(headers, key=lambda header: header.fit, default=Header(0, [], frozenset()))


def check_header(header: Header, source: Source, label: str) -> None:
    """`label` is the name of the file or of the sheet."""
    if not header.names:
        raise InvalidInput("is empty")
    decoded("".join(header.names))
    limits.check(len(header.names), limits.COLUMNS, "columns", "Export fewer")
    columns = Columns(source.options)
    refuse_another_kind(Signs(header.names, columns, label), source, header.identifies)
    if not header.identifies:
        missing = "job_id" if "job_id" not in header.fields else "candidate_id"
        field = missing if columns.kind == "applications" else "id"
        wanted = "an id or an email" if columns.kind == "candidates" else f"a `{field}`"
        names = ", ".join(f'"{name[:40]}"' for name in header.names[:12] if name)
        raise InvalidInput(
            f"has no header with {wanted} column (found {names}). "
            f'Add a header row, or name the column with --map "COLUMN={field}"'
        )


class Table:
    def __init__(
        self, source: Source, header: Header, rows: Callable[[], Iterator[Cells]], unit: str
    ) -> None:
        """`rows` gives those below the header, afresh at each call. `unit` goes before a row's number."""
        self._source, self._names, self._rows, self._unit = source, header.names, rows, unit
        self._plan = Plan(source, header.names, Fields(source, self._dates), "column")
        self._names_size = sum(map(len, header.names))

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
        places = [at for at, field in self._plan.columns if field in DATES]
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
        return self._plan.record(cells)
