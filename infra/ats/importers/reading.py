"""Files, as events. Needs no service."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from multiprocessing import get_context
from pathlib import Path
from typing import get_args
from zlib import crc32

from pydantic import ValidationError

from talentloop.infra.ats.importers import candidates, formats, jobs, limits
from talentloop.infra.ats.importers.applications import Applications, TooOld
from talentloop.infra.ats.importers.columns import Columns
from talentloop.infra.ats.importers.source import Options, Record, Recurring, Row, Source
from talentloop.schemas.errors import InvalidInput, TalentloopError, reasons
from talentloop.schemas.events import Action, Event, encode
from talentloop.schemas.limits import EVENT_BYTES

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
    good: int = 0
    bad: int = 0
    problems: list[Problem] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)
    oldest_refused: datetime | None = None
    """Of the applications that are past retention."""
    _told: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        """Refuse a mistyped command before anything is sent."""
        Columns(self.options)
        if odd := set(self.options.stages.values()) - {"none", *get_args(Action)}:
            raise InvalidInput(f"A stage cannot be `{min(odd)}`. Choose from: {', '.join(get_args(Action))}.")
        if self.options.patch and self.options.kind in ("jobs", "applications"):
            raise InvalidInput("--patch is for candidates. A job is replaced whole, and applications add up.")
        try:
            "a".encode(self.options.encoding or "utf-8")
        except LookupError:
            raise InvalidInput(
                f"`{self.options.encoding}` is no encoding. Try utf-8, cp1252 or gb18030."
            ) from None
        if missing := [path for path in self.paths if not path.exists()]:
            raise InvalidInput(f"There is no file or folder {missing[0]}. Nothing was imported.")

    def __iter__(self) -> Iterator[Event]:
        owners: dict[str, Path] = {}
        for source, rows in _with_rows(self._sources()):
            events_of, number = self._maker(source), -1
            for number, (place, record, characters) in enumerate(rows):
                try:
                    if isinstance(record, InvalidInput):
                        raise record
                    if not place and (owner := owners.setdefault(record["id"], source.path)) != source.path:
                        raise InvalidInput(f"would get the same id as {owner}. Rename or remove one")
                    events = events_of(number, record)
                    if characters > EVENT_BYTES // 20:
                        limits.check(len(encode(events[0])), EVENT_BYTES, "bytes", "Shorten its texts")
                except Recurring as error:
                    self._refuse_again(source.path, place, error)
                except InvalidInput as error:
                    self._refuse(source.path, place, str(error))
                except ValidationError as error:
                    self._refuse(source.path, place, self._causes(error))
                else:
                    self.good += 1
                    yield from events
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
                if formats.may_hold_records(file):
                    found = True
                    yield source
                else:
                    source.leave_out(f'file "{source.name}"{formats.why_not(file)}')
            if not found:
                self._refuse(path, "", "holds no file in a format that can be imported")

    def _source(self, path: Path, name: str) -> Source:
        now = datetime.now(UTC)
        written = datetime.fromtimestamp(min(_stat(path).st_mtime, now.timestamp()), UTC)
        return Source(path, name, self.options.at or written, self.options, self.left_out)

    def _maker(self, source: Source) -> Callable[[int, Record], Sequence[Event]]:
        """Makes the events of a file's row, from its number and its record."""
        options, prefix = self.options, _event_prefix(source.path)
        if options.kind == "applications":
            applications = Applications(source)
            return lambda _, record: applications.events(record)

        def events(number: int, record: Record) -> Sequence[Event]:
            if not record.get("id"):
                raise InvalidInput('has no id. Give it one, or name the column with --map "COLUMN=id"')
            record["id"] = options.id_prefix + record["id"]
            event_id, at = f"{prefix}-{number:010d}", record.get("updated_at") or source.at
            if options.kind == "jobs":
                return jobs.events(event_id, at, record)
            return [candidates.event(event_id, at, record, options)]

        return events

    def _causes(self, error: ValidationError) -> str:
        time = "applied_" if self.options.kind == "applications" else "updated_"
        causes = (re.sub(r"^(?:candidate|job)(?:\.|: )", "", cause) for cause in reasons(error).split("; "))
        return "; ".join(time + cause if cause.startswith("at:") else cause for cause in causes)

    def _refuse_again(self, path: Path, place: str, error: Recurring) -> None:
        if isinstance(error, TooOld):
            self.oldest_refused = min(error.at, self.oldest_refused or error.at)
        if str(error) in self._told:
            self.bad += 1
            return
        self._refuse(path, place, f"{error}. Later rows with this fault are counted, not listed")
        if len(self._told) < limits.LISTED:
            self._told.add(str(error))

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
            documents += formats.is_slow(source.path)
            elsewhere = cores > 1 and documents > _READ_IN_TURN and formats.is_slow(source.path)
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
