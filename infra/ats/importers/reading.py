"""Files, as candidate events. Needs no service."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from multiprocessing import get_context
from pathlib import Path
from zlib import crc32

from pydantic import ValidationError

from talentloop.infra.ats.importers import formats, limits
from talentloop.infra.ats.importers.columns import Columns
from talentloop.infra.ats.importers.source import Options, Record, Row, Source
from talentloop.schemas.errors import InvalidInput, TalentloopError, reasons
from talentloop.schemas.events import CandidatePatched, CandidateUpserted, encode
from talentloop.schemas.limits import EVENT_BYTES

Update = CandidateUpserted | CandidatePatched
Heading = Callable[[str], Record]
"""The fields that a résumé's text states, such as its name and title."""
_READ_IN_TURN = 8
"""Documents that are read here before it pays to start other processes."""


@dataclass(frozen=True)
class Problem:
    file: str
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.file}{', ' if self.place else ''}{self.place}: {self.cause}"


@dataclass
class Reading:
    """Iterate over it once for the events. It counts them, and tells each bad row, as it goes."""

    paths: Sequence[Path]
    options: Options = field(default_factory=Options)
    tell: Callable[[Problem], object] = lambda _: None
    heading: Heading = lambda _: {}
    good: int = 0
    bad: int = 0
    problems: list[Problem] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        """Refuse a mistyped command before anything is sent."""
        Columns(self.options.mapping)
        try:
            "a".encode(self.options.encoding or "utf-8")
        except LookupError:
            raise InvalidInput(
                f"`{self.options.encoding}` is no encoding. Try utf-8, cp1252 or gb18030."
            ) from None
        if missing := [path for path in self.paths if not path.exists()]:
            raise InvalidInput(f"There is no file or folder {missing[0]}. Nothing was imported.")

    def __iter__(self) -> Iterator[Update]:
        owners: dict[str, Path] = {}
        for source, rows in _with_rows(self._sources()):
            prefix, number = _event_prefix(source.path), -1
            for number, (place, record, characters) in enumerate(rows):
                try:
                    if isinstance(record, InvalidInput):
                        raise record
                    if not place:
                        if (owner := owners.setdefault(record["id"], source.path)) != source.path:
                            raise InvalidInput(f"would get the same id as {owner}. Rename or remove one")
                        record |= self.heading(record["summary"])
                    event = self._event(f"{prefix}-{number:010d}", record, source)
                    if characters > EVENT_BYTES // 20:
                        limits.check(len(encode(event)), EVENT_BYTES, "bytes", "Shorten its texts")
                except InvalidInput as error:
                    self._refuse(source.path, place, str(error))
                else:
                    self.good += 1
                    yield event
            if number < 0:
                source.leave_out(f"{source.name}, which has no rows")

    def _sources(self) -> Iterator[Source]:
        for path in self.paths:
            if not path.is_dir():
                yield self._source(path, path.name)
                continue
            found = False
            for file in formats.files_in(path):
                source = self._source(file, file.relative_to(path).as_posix())
                if formats.may_hold_people(file):
                    found = True
                    yield source
                else:
                    source.leave_out(f'file "{source.name}"')
            if not found:
                self._refuse(path, "", "holds no file in a format that can be imported")

    def _source(self, path: Path, name: str) -> Source:
        now = datetime.now(UTC)
        written = datetime.fromtimestamp(min(_stat(path).st_mtime, now.timestamp()), UTC)
        return Source(path, name, self.options.at or written, self.options, self.left_out)

    def _event(self, event_id: str, record: Record, source: Source) -> Update:
        identity = record.get("id")
        if identity is None or identity == "":
            raise InvalidInput('has no id. Give it one, or name the column with --map "COLUMN=id"')
        if self.options.id_prefix and isinstance(identity, str | int):
            record["id"] = self.options.id_prefix + str(identity).strip()
        at = record.get("updated_at") or source.at
        kind, name = (CandidatePatched, "patched") if self.options.patch else (CandidateUpserted, "upserted")
        try:
            event = kind.model_validate(
                {"type": f"candidate.{name}", "id": event_id, "at": at, "candidate": record}
            )
        except ValidationError as error:
            causes = (cause.removeprefix("candidate.") for cause in reasons(error).split("; "))
            raise InvalidInput(
                "; ".join(f"updated_{c}" if c.startswith("at:") else c for c in causes)
            ) from None
        return event

    def _refuse(self, path: Path, place: str, cause: str) -> None:
        self.bad += 1
        problem = Problem(printable(str(path)), printable(place), printable(cause))
        if len(self.problems) < limits.LISTED:
            self.problems.append(problem)
        self.tell(problem)


def printable(text: str) -> str:
    """A file's words reach the terminal as text, never as its control codes."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _stat(path: Path) -> os.stat_result:
    return path.stat() if path.exists() else path.lstat()


def _event_prefix(path: Path) -> str:
    """Of two events with one time the greater id wins: here the newer file's, and then the later row's."""
    stat = _stat(path)
    return (
        f"import-{max(0, stat.st_mtime_ns):016x}{stat.st_ctime_ns:016x}-{crc32(bytes(path.absolute())):08x}"
    )


def _all_rows(source: Source) -> list[Row]:
    return list(formats.rows(source))


def _with_rows(sources: Iterable[Source]) -> Iterator[tuple[Source, Iterable[Row]]]:
    """In order. Documents are read a little ahead on every core."""
    cores = min(os.cpu_count() or 1, 16)
    ahead: deque[tuple[Source, Future[list[Row]] | None]] = deque()
    documents = 0

    def first() -> tuple[Source, Iterable[Row]]:
        source, future = ahead.popleft()
        return source, future.result() if future else formats.rows(source)

    # The pool starts no process until it is given work.
    pool = ProcessPoolExecutor(cores, get_context("spawn"))
    try:
        for source in sources:
            documents += formats.is_document(source.path)
            elsewhere = cores > 1 and documents > _READ_IN_TURN and formats.is_document(source.path)
            ahead.append(
                (source, pool.submit(_all_rows, source._replace(left_out=set())) if elsewhere else None)
            )
            if len(ahead) > 4 * cores:
                yield first()
        while ahead:
            yield first()
    except BrokenExecutor:
        raise TalentloopError(
            "A process that read résumés was killed. Check free memory, and run this again."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)
