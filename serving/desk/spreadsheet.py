"""CSV that a spreadsheet opens as text and numbers, never as formulas."""

import csv
import io
import re
from collections.abc import Iterable

Cell = str | float | None

# Where the list separator is a semicolon or a tab, a spreadsheet starts a cell after those and after a line end.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[ "\u00a0\u3000]*[=+\-@＝＋－＠])""")


def csv_lines(rows: Iterable[Iterable[Cell]]) -> str:
    lines = io.StringIO()
    csv.writer(lines).writerows([_inert(cell) for cell in row] for row in rows)
    return lines.getvalue()


def _inert(cell: Cell) -> Cell:
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell
