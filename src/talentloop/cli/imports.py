"""`talentloop import`."""

import gc
import sys
import time
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from talentloop.cli.common import Json, print_json, say, settings_of

if TYPE_CHECKING:
    from talentloop.infra.ats.importers.reading import Reading
    from talentloop.infra.ats.importers.source import Kind
    from talentloop.schemas.events import Event

app = typer.Typer()
LEFT_OUT_SHOWN = 30


class DateOrder(StrEnum):
    dmy = "dmy"
    mdy = "mdy"


@app.command("import")
def import_(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    jobs: Annotated[bool, typer.Option("--jobs", help="The files hold jobs.")] = False,
    applications: Annotated[
        bool, typer.Option("--applications", help="The files hold past applications, to learn from.")
    ] = False,
    candidates: Annotated[
        bool, typer.Option("--candidates", help="The files hold people, whatever their columns suggest.")
    ] = False,
    at: Annotated[
        str | None, typer.Option(help="The time of rows without `updated_at`, or `now`. Default: the file's.")
    ] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="COLUMN=FIELD", help="What a column fills. *=attributes keeps the rest."
        ),
    ] = None,
    stages: Annotated[
        list[str] | None,
        typer.Option("--stage", metavar="NAME=ACTION", help="What reaching one of your own stages means."),
    ] = None,
    patch: Annotated[bool, typer.Option("--patch", help="Change only the fields that a row gives.")] = False,
    id_prefix: Annotated[str, typer.Option(help="Goes before every id, to keep two sources apart.")] = "",
    dates: Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2024.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of text that is not Unicode, such as cp1252.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print what was read and send nothing.")] = False,
    wait: Annotated[bool, typer.Option(help="Wait until they can be used, not just in Kafka.")] = True,
    as_json: Json = False,
) -> None:
    """Send candidates, jobs or applications through Kafka, and return when they can be used.

    Reads JSON Lines, JSON, JSON Resume, CSV, Excel, and PDF, Word and text résumés. A bad row is reported
    and makes the exit status 1, while the good rows go in. It is safe to run twice.
    """
    from talentloop.infra.ats.importers.reading import Reading
    from talentloop.infra.ats.importers.source import Options
    from talentloop.infra.settings import load_settings

    order: Any = dates and dates.value
    kind = _kind(candidates=candidates, jobs=jobs, applications=applications)
    options = Options(
        at=_time(at, order),
        patch=patch,
        id_prefix=id_prefix,
        mapping=_pairs("--map", mapping, 'COLUMN=FIELD, such as --map "Ref=id"'),
        encoding=encoding,
        sheet=sheet,
        dates=order,
        kind=kind,
        stages=_pairs("--stage", stages, 'NAME=ACTION, such as --stage "Coffee Chat=contact"'),
        retention_days=load_settings(context.obj).retention.decisions_days if applications else None,
    )
    status = _Status()
    reading = Reading(files, options, lambda problem: status.say(str(problem)))
    if dry_run:
        _print_rows(reading, as_json)
    else:
        from talentloop.infra.ats.importers.sending import send

        # Rows in flight set off collections that find nothing, and that cost a fifth of the time.
        gc.freeze()
        gc.set_threshold(50_000)
        try:
            send(settings_of(context), status.counting(reading), status.stored, wait)
        finally:
            status.clear()
        if as_json:
            print_json(_report(reading))
        else:
            noun = (kind or "candidates").removesuffix("s" * (reading.good == 1))
            print(f"{'Imported' if wait else 'Sent'} {reading.good:,} {noun}.")
    _advise(reading)
    raise typer.Exit(1 if reading.bad else 0)


def _kind(**flags: bool) -> "Kind | None":
    from talentloop.schemas.errors import InvalidInput

    given: list[Any] = [kind for kind, chosen in flags.items() if chosen]
    if len(given) > 1:
        raise InvalidInput(f"Found --{given[0]} and --{given[1]}. Import one kind of file at a time.")
    return given[0] if given else None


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


def _pairs(option: str, pairs: list[str] | None, expected: str) -> dict[str, Any]:
    from talentloop.schemas.errors import InvalidInput

    if bad := [pair for pair in pairs or [] if "=" not in pair]:
        raise InvalidInput(f'Found {option} "{bad[0]}"; expected {expected}.')
    return {
        name.strip(): value.strip().lower() for name, _, value in (p.rpartition("=") for p in pairs or [])
    }


def _report(reading: "Reading") -> dict[str, Any]:
    from talentloop.infra.ats.importers.reading import printable

    left_out = sorted(map(printable, reading.left_out))
    return {"imported": reading.good, "bad": reading.bad, "problems": reading.problems, "left_out": left_out}


def _print_rows(reading: "Reading", as_json: bool) -> None:
    """JSON Lines, or one object. Neither is held in memory."""
    from pydantic_core import to_json

    from talentloop.cli.imports_preview import shown

    write = sys.stdout.buffer.write
    write(f'{{"{reading.options.kind or "candidates"}": [\n'.encode() if as_json else b"")
    for number, event in enumerate(reading):
        write((b"," if as_json and number else b"") + to_json(shown(event)) + b"\n")
    write(b"], " + to_json(_report(reading) | {"imported": 0})[1:] + b"\n" if as_json else b"")
    sys.stdout.buffer.flush()


def _advise(reading: "Reading") -> None:
    if left_out := _report(reading)["left_out"]:
        more = f"; and {len(left_out) - LEFT_OUT_SHOWN:,} more" if len(left_out) > LEFT_OUT_SHOWN else ""
        say(f"Left out: {'; '.join(left_out[:LEFT_OUT_SHOWN])}{more}.")
        if any(what.startswith(("column", "field")) for what in left_out):
            keep = ' To keep all for filters, --map "*=attributes".' * (
                reading.options.kind != "applications"
            )
            say(f'To use a column, pass --map "COLUMN=FIELD".{keep}')
    if oldest := reading.oldest_refused:
        days = int((time.time() - oldest.timestamp()) // 86_400)
        say(
            f"The oldest application is from {oldest:%Y-%m-%d}: `retention.decisions_days` must be over {days + 1}."
        )
    if reading.bad:
        say(f"talentloop: {reading.bad:,} bad, {reading.good:,} good. Fix the bad ones, and run this again.")


class _Status:
    """One line that rewrites itself on a terminal; elsewhere, a line every ten seconds."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._pause = 0.2 if self._terminal else 10
        self._next = time.monotonic() + self._pause

    def counting(self, events: Iterable["Event"]) -> Iterator["Event"]:
        for count, event in enumerate(events, 1):
            if time.monotonic() > self._next:
                self._show(f"{count:,} read")
            yield event

    def stored(self, done: int, sent: int) -> None:
        if time.monotonic() > self._next:
            self._show(f"{done:,} of {sent:,} stored ({done / sent:.0%})")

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
