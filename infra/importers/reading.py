"""Files, as candidate events. Needs no service."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from pydantic import TypeAdapter, ValidationError

from talentloop.infra.importers import json_files, limits
from talentloop.infra.importers.rows import Options, Record, Source
from talentloop.schemas.errors import InvalidInput, reasons
from talentloop.schemas.events import CandidatePatched, CandidateUpserted

Update = CandidateUpserted | CandidatePatched


class Problem(NamedTuple):
    file: str
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.file}{', ' if self.place else ''}{self.place}: {self.cause}"


@dataclass
class Report:
    imported: int = 0
    bad: int = 0
    problems: list[Problem] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)


def events(paths: Iterable[Path], options: Options, report: Report, tell: Callable[[Problem], object]) -> Iterator[Update]:
    for path in paths:
        stat = path.stat()
        at = options.at or min(datetime.fromtimestamp(stat.st_mtime, UTC), datetime.now(UTC))
        prefix = f"import-{stat.st_mtime_ns:016x}{stat.st_ctime_ns:016x}-{crc32(bytes(path.absolute())):08x}"
        for number, (place, record) in enumerate(json_files.read_lines(Source(path, path.name, options, report.left_out))):
            try:
                if isinstance(record, InvalidInput):
                    raise record
                event = CandidateUpserted.model_validate({"type": "candidate.upserted", "id": f"{prefix}-{number:010d}", "at": record.get("updated_at") or at, "candidate": record})
            except (InvalidInput, ValidationError) as error:
                report.bad += 1
                problem = Problem(str(path), place, reasons(error) if isinstance(error, ValidationError) else str(error))
                report.problems.append(problem)
                tell(problem)
            else:
                report.imported += 1
                yield event
