"""CSV, with whichever of the usual separators gives the best header."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from talentloop.infra.ats.importers import limits
from talentloop.infra.ats.importers.columns import Columns
from talentloop.infra.ats.importers.source import Row, Source, too_long
from talentloop.infra.ats.importers.tables import Cells, Header, Table, check_header, find_header
from talentloop.schemas.errors import InvalidInput

SEPARATORS = ",;\t|"
_TOP_CHARACTERS = 100_000


def read(source: Source) -> Iterator[Row]:
    header, separator = header_of(source)
    check_header(header, source, source.path.name)

    def rows() -> Iterator[Cells]:
        return _rows(islice(source.lines(), header.number, None), header, separator)

    yield from Table(source, header, rows, "line")


def header_of(source: Source) -> tuple[Header, str]:
    """The header's number is that of its last line."""
    csv.field_size_limit(limits.ROW_CHARACTERS)
    with source.text() as text:
        top = text.read(_TOP_CHARACTERS).lstrip("\ufeff").split("\n")[: limits.ROWS_ABOVE_HEADER + 1]
    columns = Columns(source.options)

    def cells(separator: str) -> Iterator[Cells]:
        reader = csv.reader((f"{line}\n" for line in top), delimiter=separator, skipinitialspace=True)
        return ((reader.line_num, [cell.strip() for cell in row]) for row in reader)

    headers = [(find_header(cells(separator), columns), separator) for separator in SEPARATORS]
    return max(headers, key=lambda found: (found[0].fit, len(found[0].names)))


class _Feed:
    """Gives lines to the parser, and can give those of a broken row again."""

    def __init__(self, lines: Iterable[str | None]) -> None:
        self._lines = iter(lines)
        self.again: deque[str] = deque()
        self.taken: list[str] = []
        self.size = 0

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        line = self.again.popleft() if self.again else next(self._lines)
        self.taken.append(line or "\n")
        self.size += len(line or "")
        if line is None or self.size > limits.ROW_CHARACTERS:
            raise too_long()
        return line


def _rows(lines: Iterable[str | None], header: Header, separator: str) -> Iterator[Cells]:
    """A quote that never closes spoils its own row: the lines that it swallowed are read again."""
    feed = _Feed(lines)
    reader = csv.reader(feed, delimiter=separator, skipinitialspace=True, strict=True)
    number, read_again, width = header.number + 1, 0, len(header.names)
    while True:
        feed.taken, feed.size, doubtful = [], 0, bool(feed.again)
        try:
            cells = next(reader)
        except StopIteration:
            return
        except (csv.Error, InvalidInput) as error:
            cells = _padded(feed.taken, separator, width) if isinstance(error, csv.Error) else []
            if not cells:
                unclosed = 'has a quote that is not closed. Write a quote inside a quoted cell as ""'
                single = len(feed.taken) == 1 and isinstance(error, InvalidInput)
                yield number, too_long() if single else InvalidInput(unclosed)
                number, read_again = number + 1, read_again + feed.size
                if read_again > 10 * limits.ROW_CHARACTERS:
                    raise InvalidInput(
                        f"has too many broken rows; none from line {number} on was read"
                    ) from None
                feed.again.extendleft(reversed(feed.taken[1:]))
                continue
        if len(cells) < width and any(cells) and (doubtful or (len(cells) > 1 and " " in cells[0].strip())):
            yield (
                number,
                InvalidInput(
                    f"has {len(cells)} cells, and the header has {width}. Put quotes around cells with line breaks"
                ),
            )
        else:
            yield number, [cell.strip() for cell in cells]
        number += len(feed.taken)


def _padded(lines: list[str], separator: str, width: int) -> list[str]:
    """The cells of one line whose only fault is text after a closing quote, such as a space."""
    if len(lines) != 1 or lines[0].count('"') % 2:
        return []
    cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return cells if len(cells) == width else []
