"""Every setting, with its value here."""

import typer

from talentloop.cli.common import Json, print_json, print_table, settings_of

app = typer.Typer()


@app.command("settings")
def show_settings(context: typer.Context, as_json: Json = False) -> None:
    """List every setting, its value and its meaning. Secrets are hidden."""
    from talentloop.infra.settings import described, variable

    rows = described(settings_of(context))
    if as_json:
        print_json(
            {key: {"value": value, "variable": variable(key), "meaning": why} for key, value, why in rows}
        )
    else:
        print_table(["setting", "value", "meaning"], rows)
