"""`talentloop import`."""

from pathlib import Path
from typing import Annotated

import typer

from talentloop.cli.common import Json, print_json, say, settings_of

app = typer.Typer()


@app.command("import")
def import_(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    at: Annotated[str | None, typer.Option(help="The time of rows without `updated_at`.")] = None,
    as_json: Json = False,
) -> None:
    """Send candidates through Kafka, and return when they are searchable."""
    from pydantic import TypeAdapter

    from talentloop.infra.importers import reading, sending
    from talentloop.infra.importers.rows import Options
    from talentloop.schemas.dates import Moment

    report = reading.Report()
    options = Options(at=TypeAdapter(Moment).validate_python(at) if at else None)
    sending.send(settings_of(context), reading.events(files, options, report, lambda p: say(str(p))))
    if as_json:
        print_json(report)
    else:
        print(f"Imported {report.imported:,}.")
    raise typer.Exit(1 if report.bad else 0)
