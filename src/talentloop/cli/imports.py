"""`talentloop import`."""

import gc
import re
import sys
import time
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from talentloop.cli.common import Json, print_json, say, settings_of

if TYPE_CHECKING:
    from talentloop.infra.ats.importers.reading import Reading, Update

app = typer.Typer()
LEFT_OUT_SHOWN = 30
HEADING_CHARACTERS = 300


class DateOrder(StrEnum):
    dmy = "dmy"
    mdy = "mdy"


@app.command("import")
def import_(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    at: Annotated[
        str | None, typer.Option(help="The time of rows without `updated_at`, or `now`. Default: the file's.")
    ] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="COLUMN=FIELD", help="What a column fills. *=attributes keeps the rest."
        ),
    ] = None,
    patch: Annotated[bool, typer.Option("--patch", help="Change only the fields that a row gives.")] = False,
    id_prefix: Annotated[str, typer.Option(help="Goes before every id, to keep two sources apart.")] = "",
    dates: Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2024.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of text that is not Unicode, such as cp1252.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the candidates and send nothing.")
    ] = False,
    wait: Annotated[bool, typer.Option(help="Wait until they are searchable, not just in Kafka.")] = True,
    as_json: Json = False,
) -> None:
    """Send candidates through Kafka, and return when they are searchable.

    Reads JSON Lines, JSON, JSON Resume, CSV, Excel, and PDF, Word and text résumés. A bad row is reported
    and makes the exit status 1, while the good rows go in. It is safe to run twice.
    """
    from talentloop.infra.ats.importers.reading import Reading
    from talentloop.infra.ats.importers.source import Options

    order: Any = dates and dates.value
    options = Options(_time(at, order), patch, id_prefix, _mapping(mapping or []), encoding, sheet, order)
    status = _Status()
    reading = Reading(files, options, lambda problem: status.say(str(problem)), heading_fields)
    if dry_run:
        _print_candidates(reading, as_json)
    else:
        from talentloop.infra.ats.importers.sending import send

        # Rows in flight set off collections that find nothing, and that cost a fifth of the time.
        gc.freeze()
        gc.set_threshold(50_000)
        try:
            send(settings_of(context), status.counting(reading), status.searchable, wait)
        finally:
            status.clear()
        if as_json:
            print_json(_report(reading))
        else:
            print(f"{'Imported' if wait else 'Sent'} {reading.good:,} candidate{'s' * (reading.good != 1)}.")
    _advise(reading)
    raise typer.Exit(1 if reading.bad else 0)


def _time(text: str | None, order: Any) -> Any:
    from datetime import UTC, datetime, timedelta

    from talentloop.infra.ats.importers.values import moment
    from talentloop.schemas.errors import InvalidInput

    now = datetime.now(UTC)
    try:
        at = None if text is None else now if text == "now" else moment(text, order)
    except ValueError as error:
        raise InvalidInput(f"--at: {error}.") from None
    if at and at > now + timedelta(days=1):
        raise InvalidInput("--at is more than a day ahead. Give the time at which the export was made.")
    return at


def _mapping(pairs: list[str]) -> dict[str, str]:
    from talentloop.schemas.errors import InvalidInput

    if bad := [pair for pair in pairs if "=" not in pair]:
        raise InvalidInput(f'Found --map "{bad[0]}"; expected COLUMN=FIELD, such as --map "Ref=id".')
    return {column.strip(): field.strip().lower() for column, _, field in (p.rpartition("=") for p in pairs)}


def heading_fields(text: str) -> dict[str, str]:
    """Only the top is read: a name further down may be a referee's."""
    from talentloop.serving.language.naming import stated_names
    from talentloop.serving.language.titles import heading_title

    # An address, a phone number or a label may stand before the title.
    lines = text.split("\n", 6)
    title = heading_title(text) or heading_title(
        "\n".join(s for s in lines[:6] if not re.search(r"@|\d\d", s))
    )
    title = title and (heading_title(re.split("[:：]", title)[-1]) or title)
    name = next(filter(None, stated_names(text[:HEADING_CHARACTERS], title)), None)
    return {field: value for field, value in (("name", name), ("title", title)) if value}


def _report(reading: "Reading") -> dict[str, Any]:
    from talentloop.infra.ats.importers.reading import printable

    left_out = sorted(map(printable, reading.left_out))
    return {"imported": reading.good, "bad": reading.bad, "problems": reading.problems, "left_out": left_out}


def _print_candidates(reading: "Reading", as_json: bool) -> None:
    """JSON Lines that can be imported, or one object. Neither is held in memory."""
    from pydantic_core import to_json

    write = sys.stdout.buffer.write
    write(b'{"candidates": [\n' if as_json else b"")
    for number, event in enumerate(reading):
        write(b"," if as_json and number else b"")
        shown = event.candidate.model_dump_json(
            exclude_unset=True, exclude_defaults=not reading.options.patch
        )
        write(f"{shown}\n".encode())
    write(b"], " + to_json(_report(reading) | {"imported": 0})[1:] + b"\n" if as_json else b"")
    sys.stdout.buffer.flush()


def _advise(reading: "Reading") -> None:
    if left_out := _report(reading)["left_out"]:
        more = f"; and {len(left_out) - LEFT_OUT_SHOWN:,} more" if len(left_out) > LEFT_OUT_SHOWN else ""
        say(f"Left out: {'; '.join(left_out[:LEFT_OUT_SHOWN])}{more}.")
        if any(what.startswith(("column", "field")) for what in left_out):
            say('To use a column, pass --map "COLUMN=FIELD". To keep all for filters, --map "*=attributes".')
    if reading.bad:
        say(f"talentloop: {reading.bad:,} bad, {reading.good:,} good. Fix the bad ones, and run this again.")


class _Status:
    """One line that rewrites itself on a terminal; elsewhere, a line every ten seconds."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._pause = 0.2 if self._terminal else 10
        self._next = time.monotonic() + self._pause

    def counting(self, events: Iterable["Update"]) -> Iterator["Update"]:
        for count, event in enumerate(events, 1):
            if time.monotonic() > self._next:
                self._show(f"{count:,} read")
            yield event

    def searchable(self, done: int, sent: int) -> None:
        if time.monotonic() > self._next:
            self._show(f"{done:,} of {sent:,} searchable ({done / sent:.0%})")

    def say(self, message: str) -> None:
        self.clear()
        say(message)

    def clear(self) -> None:
        if self._terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def _show(self, text: str) -> None:
        self._next = time.monotonic() + self._pause
        self.clear()
        print(text, end="" if self._terminal else "\n", file=sys.stderr, flush=True)
