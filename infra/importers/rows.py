"""What every format's reader is given, and what it yields."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from talentloop.schemas.errors import InvalidInput

Record = dict[str, Any]
"""A candidate that is not yet checked, perhaps with an `updated_at`."""


@dataclass(frozen=True)
class Options:
    at: datetime | None = None
    """The time of rows without `updated_at`; the file's own time if None."""
    patch: bool = False
    """Change only the fields that a row gives."""
    id_prefix: str = ""
    mapping: Mapping[str, str] = field(default_factory=dict)
    """A column's name, and the field that it fills."""
    keep_unmapped: bool = False
    """Keep the other columns as attributes."""
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    dates: Literal["dmy", "mdy"] | None = None
    decimal: Literal["point", "comma"] | None = None


class Row(NamedTuple):
    place: str
    """Where in the file, such as "line 7". Empty for a file that is one person."""
    record: Record | InvalidInput


class Source(NamedTuple):
    path: Path
    name: str
    """Its path below the folder that was named, or else its file name."""
    options: Options
    left_out: set[str]
    """Readers add each column or field that they do not import."""

    def text(self) -> IO[str]:
        """Bytes that are not in the encoding come out as lone surrogates, and so spoil only their own row."""
        raw = self.path.open("rb")
        encoding = self.options.encoding or json.detect_encoding(raw.peek(4))
        return TextIOWrapper(raw, encoding, errors="surrogateescape")


def lines(text: IO[str], limit: int) -> Iterator[str | None]:
    """Each line, or None for one of more than `limit` characters, which is never held whole."""
    while line := text.readline(limit + 1):
        if len(line) <= limit:
            yield line
            continue
        while line and not line.endswith("\n"):
            line = text.readline(limit)
        yield None


def decoded(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidInput(
            "is not UTF-8. Save the file as UTF-8, or name its encoding: Excel writes "
            "--encoding cp1252 in Western Europe and the Americas, and gb18030 in China"
        ) from None
    return text
