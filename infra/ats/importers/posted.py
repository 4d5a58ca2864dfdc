"""A file that came over HTTP, read in another process, where it neither slows nor crashes the API."""

import asyncio
from collections import Counter
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from talentloop.infra.ats.importers import formats
from talentloop.infra.ats.importers.reading import Problem, Reading, printable
from talentloop.infra.ats.importers.source import Options, Source
from talentloop.infra.process.helpers import Helpers
from talentloop.schemas.errors import Forbidden, InvalidInput, Overloaded
from talentloop.schemas.events import Event
from talentloop.schemas.limits import BATCH_EVENTS

PROCESSES = 2
WAITING = 32
WAITING_OF_A_TENANT = 8


class Contents(NamedTuple):
    events: list[Event]
    is_document: bool
    """One résumé or job description, and no table."""
    bad: int
    problems: list[Problem]
    left_out: list[str]


class FileReader:
    """Starts no process until a file comes."""

    def __init__(self) -> None:
        self._helpers = Helpers(PROCESSES)
        self._waiting: Counter[str] = Counter()

    async def read(self, data: bytes, name: str, options: Options, tenant: str, tables: bool) -> Contents:
        if self._waiting.total() >= WAITING or self._waiting[tenant] >= WAITING_OF_A_TENANT:
            raise Overloaded("Too many files are being read. Send this one again in a moment.")
        self._waiting[tenant] += 1
        try:
            with self._helpers.pool() as pool:
                return await asyncio.wrap_future(pool.submit(_read, data, name, options, tables))
        except BrokenExecutor:
            raise Overloaded(
                "Reading stopped halfway. Send the file again, or print it to a new PDF."
            ) from None
        finally:
            self._waiting -= Counter([tenant])

    def close(self) -> None:
        self._helpers.close()


def _read(data: bytes, name: str, options: Options, tables: bool) -> Contents:
    """Only the suffix of `name` reaches the disk."""
    shown, suffix = printable(name), PurePath(name).suffix.lower()
    with TemporaryDirectory() as folder:
        path = Path(folder, "file" + (suffix if suffix[1:].isalnum() and len(suffix) < 10 else ""))
        path.write_bytes(data)
        source = Source(path, shown, datetime.now(UTC), options, set())
        is_document = not formats.holds_rows(source)
        if not (tables or is_document):
            raise Forbidden(
                f"{shown} is a table or an export, which needs an `ingest` key. Send résumés here."
            )

        def count(_: object = None) -> None:
            if reading.good + reading.bad > BATCH_EVENTS:
                raise InvalidInput(f"{shown} has over {BATCH_EVENTS:,} rows. Use `talentloop import` for it.")

        reading = Reading([path], options, count)
        events = []
        for event in reading:
            count()
            events.append(event)
    problems = [replace(problem, file=shown) for problem in reading.problems]
    if problems and not events:
        first = problems[0]
        raise InvalidInput(f"{first}." if first.place else f"{shown} {first.cause}.")
    return Contents(events, is_document, reading.bad, problems, sorted(map(printable, reading.left_out)))
