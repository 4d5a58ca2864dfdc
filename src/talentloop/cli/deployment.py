"""Running talentloop: a local deployment, or one role against the user's own services."""

import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from talentloop.cli.common import Json, print_json, say, settings_of

if TYPE_CHECKING:
    from talentloop.infra.settings import Settings

app = typer.Typer()
_ROLES = {
    "api": "serving.api",
    "streams": "streams.app",
    "search": "serving.worker",
    "retrain": "retrain.schedule",
}


@app.command()
def up(
    context: typer.Context,
    detach: Annotated[
        bool, typer.Option("--detach", "-d", help="Return once searches are answered.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Start a local deployment: Kafka, OpenSearch, Redis, MLflow and our four roles."""
    from talentloop.infra import local

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as `nohup` leaves it
            signal.signal(number, signal.default_int_handler)
    settings = settings_of(context)
    already = local.supervisor(settings)
    settings = local.up(settings, say)
    supervisor = local.supervisor(settings)
    if as_json:
        _print_status(settings, as_json)
    if supervisor == already:
        say("It was already up. Changed settings apply after `talentloop down`.")
    # The link signs its reader in, so only a terminal gets the key, and never a log.
    key = local.api_key(settings) if sys.stderr.isatty() else "API_KEY"
    say(f"Console: {settings.api.url}/#key={key}\nAPI: {settings.api.url}\nMLflow: {settings.mlflow.url}")
    say("`talentloop status --json` gives the API key, and every address with its password.")
    if detach or supervisor == already:
        return
    try:
        say("Ctrl-C stops it.")
        local.attend(settings)
    except KeyboardInterrupt:
        local.down(settings)


@app.command()
def down(context: typer.Context) -> None:
    """Stop a local deployment. Its data stays."""
    from talentloop.infra import local

    settings = settings_of(context)
    say("Stopped." if local.down(settings, say) else f"Nothing was running in {settings.home}.")


@app.command()
def status(context: typer.Context, as_json: Json = False) -> None:
    """Show addresses, processes, the pool's size, lag and the serving model. Exits with 1 on any problem."""
    if _print_status(settings_of(context), as_json):
        raise typer.Exit(1)


@app.command()
def run(context: typer.Context, role: Literal["api", "streams", "search", "retrain"]) -> None:
    """Run one role against the services that the settings name: the production form."""
    import asyncio

    from talentloop.infra.kafka.admin import agent_topics
    from talentloop.infra.process import logs, metrics
    from talentloop.infra.process.preflight import check_versions
    from talentloop.infra.settings import required
    from talentloop.schemas.scope import DEFAULT_TENANT

    settings = settings_of(context).for_tenant(DEFAULT_TENANT)
    required(settings.kafka.servers, "kafka.servers")
    required(settings.opensearch.url, "opensearch.url")
    logs.configure()
    metrics.count_from_zero([*agent_topics(settings), settings.topics.queries])
    asyncio.run(check_versions(settings))
    import_module(f"talentloop.{_ROLES[role]}").run(settings)


@app.command()
def backup(context: typer.Context, file: Path, as_json: Json = False) -> None:
    """Copy a local deployment into one new zip file. A running one is stopped for the copy."""
    from talentloop.infra.local import archive

    archive.backup(settings_of(context), file, say)
    if as_json:
        print_json({"file": file.absolute(), "bytes": file.stat().st_size})
    say(f"Wrote {file}. It holds personal data, unencrypted, and no key or password.")


@app.command()
def restore(
    context: typer.Context,
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Discard the data that the home has.")] = False,
) -> None:
    """Put a backup into the home. Whoever was erased in this home stays erased."""
    from talentloop.infra import local
    from talentloop.infra.local import archive

    settings = settings_of(context)
    made = archive.restore(settings, file, replace=replace, progress=say)
    say(f"Restored the backup of {made:%Y-%m-%d %H:%M} UTC into {settings.home}.")
    if not local.supervisor(settings):
        say("`talentloop up` starts it.")


def _print_status(settings: "Settings", as_json: bool) -> list[str]:
    """Returns the problems. Only JSON shows a secret."""
    import asyncio

    from talentloop.infra.status import read_status

    found = asyncio.run(read_status(settings))
    if as_json:
        print_json(found)
        return found.problems
    rows = {
        "api": found.api,
        "kafka": found.kafka,
        "opensearch": settings.opensearch.url,
        "mlflow": settings.mlflow.url,
        "model name": found.model_name,
        "pids": ", ".join(f"{name} {pid}" for name, pid in found.pids.items()),
        "at work": ", ".join(role for role, pulse in (found.roles or {}).items() if not pulse.problem),
        "building": found.building
        and f"a search index: {found.building.done:,} of {found.building.total:,} profiles",
        **found.model_dump(include={"candidates", "lag", "model", "champion", "challenger", "refused"}),
    }
    lines = [(name, value) for name, value in rows.items() if value not in (None, "")]
    lines += [("notice", notice) for notice in found.notices]
    for name, value in (*lines, *(("problem", problem) for problem in found.problems)):
        print(f"{name:<12}{value}")
    return found.problems
