"""What every format's reader is given, and what it yields."""

import gzip
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from talentloop.infra.ats.importers import limits
from talentloop.schemas.dates import Order
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.events import Action

Record = dict[str, Any]
"""A candidate, a job or an application that is not yet checked."""
Kind = Literal["candidates", "jobs", "applications"]


@dataclass(frozen=True)
class Options:
    at: datetime | None = None
    """The time of rows without `updated_at`; the file's own time if None."""
    patch: bool = False
    """Change only the fields that a row gives."""
    id_prefix: str = ""
    mapping: Mapping[str, str] = field(default_factory=dict)
    """A column's name, and the field that it fills."""
    encoding: str | None = None
    sheet: str | None = None
    dates: Order | None = None
    kind: Kind | None = None
    """None reads candidates, but refuses a file that looks like another kind."""
    stages: Mapping[str, Action | Literal["none"]] = field(default_factory=dict)
    """A stage's name, and the action that reaching it is."""
    retention_days: float | None = None
    """An older application is refused, since the agents would delete it."""


class Recurring(InvalidInput):
    """A fault that many rows share. It is told for the first of them, and counted for all."""


class Row(NamedTuple):
    place: str
    """Where in the file, such as "line 7". Empty for a file that is one person."""
    record: Record | InvalidInput
    characters: int = limits.ROW_CHARACTERS
    """No fewer than it has in the file. A short row needs no check against the size of an event."""


class Source(NamedTuple):
    path: Path
    name: str
    """Its path below the folder that was named, or else its file name."""
    at: datetime
    options: Options
    left_out: set[str]
    """Readers add each column, field, sheet or line that they do not import."""

    def leave_out(self, what: str) -> None:
        if len(self.left_out) < limits.LISTED:
            self.left_out.add(what[:200])

    def text(self) -> IO[str]:
        """Bytes that are not in the encoding come out as lone surrogates, and so spoil only their own row."""
        raw = gzip.open(self.path) if self.path.suffix.lower() == ".gz" else self.path.open("rb")  # noqa: SIM115
        encoding = self.options.encoding or json.detect_encoding(raw.peek(4))
        return TextIOWrapper(raw, encoding, errors="surrogateescape")

    def lines(self) -> Iterator[str | None]:
        """Each line, or None for one that is over the limit, which is never held whole."""
        with self.text() as text:
            while line := text.readline(limits.ROW_CHARACTERS + 1):
                if len(line) <= limits.ROW_CHARACTERS:
                    # Joined files keep their byte-order marks, DOS adds Ctrl-Z, and old exports pad with NUL.
                    yield line.lstrip("\ufeff\x1a").replace("\x00", "")
                    continue
                while line and not line.endswith("\n"):
                    line = text.readline(limits.ROW_CHARACTERS)
                yield None


def decoded(text: str) -> str:
    """The same text, unless some of its bytes could not be read."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidInput(
            "is not in the expected encoding. Save the file as UTF-8, or name its encoding: Excel writes "
            "--encoding cp1252 in Western Europe and the Americas, and --encoding gb18030 in China"
        ) from None
    return text


def too_long() -> InvalidInput:
    return InvalidInput(f"has over {limits.ROW_CHARACTERS:,} characters, which is the limit for one row")
