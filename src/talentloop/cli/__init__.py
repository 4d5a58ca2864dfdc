"""The command line. Each module imports its heavy dependencies inside its commands, so that help is quick."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from talentloop.cli import (
    audit,
    bench,
    data,
    demo,
    deployment,
    imports,
    keys,
    models,
    parse,
    schemas,
    search,
    settings,
    tenants,
    titles,
)
from talentloop.cli.common import say

_EXTRAS = {"botocore": "aws"} | dict.fromkeys(("torch", "transformers", "sentence_transformers"), "finetune")
app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for commands in (
    demo,
    deployment,
    parse,
    imports,
    search,
    bench,
    models,
    titles,
    tenants,
    keys,
    data,
    audit,
    schemas,
    settings,
):
    app.add_typer(commands.app)


@app.callback()
def options(
    context: typer.Context,
    home: Annotated[Path | None, typer.Option(help="The folder of a local deployment.")] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML file of settings.")] = None,
    tenant: Annotated[str | None, typer.Option(help="The customer to act for.")] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Any setting, such as funnel.l2=100."),
    ] = None,
) -> None:
    """Candidate search that learns from what recruiters do. Start with `talentloop demo`."""
    flags = {key: str(path.absolute()) for key, path in (("home", home), ("config", config)) if path}
    flags |= {"tenant": tenant} if tenant is not None else {}
    context.obj = dict(assignment.partition("=")[::2] for assignment in assignments or []) | flags


def main() -> None:
    try:
        app()
    except Exception as error:
        say(f"talentloop: {_message(error)}")
        sys.exit(1)


def _message(error: Exception) -> str:
    """One line for a failure that the user can act on. Anything else is a bug, and keeps its traceback."""
    from talentloop.schemas.errors import TalentloopError

    if isinstance(error, ModuleNotFoundError):
        extra = _EXTRAS.get(error.name or "", "platform")
        return f"This needs `{error.name}`, which is missing. Install talentloop with its `{extra}` extra."
    if isinstance(error, TalentloopError | OSError):
        return str(error)
    raise error
