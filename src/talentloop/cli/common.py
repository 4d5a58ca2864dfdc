"""What every command shares: its settings, and its two kinds of output."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from talentloop.infra.settings import Settings

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def settings_of(context: typer.Context) -> "Settings":
    from talentloop.infra.settings import load_settings

    return load_settings(context.obj)


def say(message: str) -> None:
    """Progress and advice go to standard error, which leaves standard output to results."""
    print(message, file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    from pydantic_core import to_json

    print(to_json(value, indent=2, inf_nan_mode="null").decode())


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are shown as text: neither markup nor terminal codes in them take effect."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        cells = ("" if cell is None else str(cell) for cell in row)
        table.add_row(*(Text("".join(c if c.isprintable() else " " for c in cell)) for cell in cells))
    Console(width=None if sys.stdout.isatty() else 200).print(table)
