"""Excel workbooks."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from datetime import date
from functools import partial
from itertools import islice
from typing import Any

from talentloop.infra.ats.importers import limits
from talentloop.infra.ats.importers.columns import Columns
from talentloop.infra.ats.importers.source import Row, Source
from talentloop.infra.ats.importers.tables import Cells, Header, Table, check_header, find_header
from talentloop.schemas.errors import InvalidInput

Sheets = dict[str, Callable[[], Iterable[Iterable[Any]]]]
"""The visible sheets by name. Each gives its rows of values afresh at each call."""
_REMEDY = "Save it as CSV, which has no limit"


def read(source: Source) -> Iterator[Row]:
    """Every sheet of the kind that is asked for, provided that they all have the same header."""
    limits.check(source.path.stat().st_size, limits.WORKBOOK_BYTES, "bytes", _REMEDY)
    with ExitStack() as stack:
        sheets = (_xls if source.path.suffix.lower() == ".xls" else _xlsx)(source, stack)
        if wanted := source.options.sheet:
            if wanted not in sheets:
                raise InvalidInput(f'has no sheet "{wanted}". Choose from: {", ".join(sheets)}')
            sheets = {wanted: sheets[wanted]}
        columns = Columns(source.options)
        headers = {
            name: find_header(islice(_cells(rows, 0), limits.ROWS_ABOVE_HEADER + 1), columns)
            for name, rows in sheets.items()
        }
        chosen = _of_this_kind(headers, source)
        if len({header.fields for header in chosen.values()}) > 1:
            raise InvalidInput(f"has different tables in {', '.join(chosen)}. Choose one with --sheet NAME")
        for name, header in headers.items():
            if name in chosen:
                yield from Table(source, header, partial(_cells, sheets[name], header.number), f"{name} row")
            elif header.names:
                source.leave_out(f'{source.name}, sheet "{name}"')


def _of_this_kind(headers: dict[str, Header], source: Source) -> dict[str, Header]:
    chosen, refusals = {}, {}
    for name, header in headers.items():
        try:
            check_header(header, source, name if len(headers) > 1 else f"{name} {source.path.name}")
            chosen[name] = header
        except InvalidInput as error:
            refusals[name] = error
    if not chosen:
        raise refusals[max(refusals, key=lambda name: headers[name].fit)]
    return chosen


def _cells(rows: Callable[[], Iterable[Iterable[Any]]], after: int) -> Iterator[Cells]:
    for number, row in islice(enumerate(rows(), 1), after, None):
        limits.check(number, limits.SHEET_ROWS, "rows or more", _REMEDY)
        cells = [_text(value) for value in row]
        while cells and not cells[-1]:
            cells.pop()
        yield number, cells


def _text(value: Any) -> str:
    if isinstance(value, str):
        # Excel's escape for a carriage return.
        return value.replace("_x000D_", "").replace("\r\n", "\n").strip()
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return "" if value is None else str(value)


def _xlsx(source: Source, stack: ExitStack) -> Sheets:
    import openpyxl

    limits.check_archive(source.path, limits.WORKBOOK_UNPACKED_BYTES, _REMEDY)
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and other parts that we never read
    book = openpyxl.load_workbook(source.path, read_only=True, data_only=True, keep_links=False)
    stack.callback(book.close)

    def rows(sheet: Any) -> Iterator[list[Any]]:
        sheet.reset_dimensions()  # Many exporters state a wrong size, which would cut rows off.
        return ([_shown(cell) for cell in row] for row in sheet.iter_rows())

    return {sheet.title: partial(rows, sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _shown(cell: Any) -> Any:
    """The id 7 in the format 00000 is "00007", as it would be in the same sheet's CSV."""
    value = cell.value
    if type(value) is int and not cell.number_format.strip("0"):
        return str(value).zfill(len(cell.number_format))
    return value


def _xls(source: Source, stack: ExitStack) -> Sheets:
    import xlrd

    log = stack.enter_context(open(os.devnull, "w"))  # noqa: SIM115
    book = stack.enter_context(xlrd.open_workbook(source.path, logfile=log, ragged_rows=True))

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        return None if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    def rows(sheet: Any) -> Iterator[Iterable[Any]]:
        return (map(value, row) for row in sheet.get_rows())

    return {sheet.name: partial(rows, sheet) for sheet in book.sheets() if not sheet.visibility}
