"""Model versions: listing and comparing them, and moving the champion."""

import getpass
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from talentloop.cli.common import Json, as_tenant, print_json, print_table, say, settings_of

if TYPE_CHECKING:
    from talentloop.infra.mlflow.registry import Move, Registry

app = typer.Typer()
models = typer.Typer(no_args_is_help=True, help="List, compare, promote and roll back model versions.")
app.add_typer(models, name="models")
T = TypeVar("T")


@models.command("list")
def list_versions(context: typer.Context, json: Json = False) -> None:
    """Show the versions, and which one is the champion."""

    async def read(registry: "Registry") -> tuple[Any, ...]:
        return await registry.status(), await registry.versions()

    status, versions = _with_registry(context, read)
    if json:
        return print_json(status | {"versions": versions})
    rows = [
        (
            v.version,
            ", ".join(v.aliases),
            f"{v.created:%Y-%m-%d %H:%M}",
            "passed" if v.passed else "failed",
            v.verdict,
        )
        for v in versions
    ]
    cold_start = ("0", "champion" if status["champion"] == "0" else "", "", "", "The cold start.")
    print_table(("version", "alias", "trained (UTC)", "gate", "verdict"), [*rows, cold_start])
    if status["refused"]:
        say(f"Workers refuse the champion. {status['refused']}")
    return None


@models.command()
def promote(
    context: typer.Context,
    version: Annotated[str, typer.Argument(help="A version's number; 0 is the cold start.")],
    reason: Annotated[str | None, typer.Option(help="Needed for a version that failed the gate.")] = None,
    json: Json = False,
) -> None:
    """Make a version the champion. Workers swap to it within seconds."""
    from talentloop.serving.models.cache import ModelCache

    async def move(registry: "Registry") -> "Move":
        # Refused here, with the reason, and not a moment later by every worker.
        await ModelCache(registry.settings).get(registry, version)
        return await registry.promote(version, by=_user(), reason=reason)

    _show(_with_registry(context, move), json)


@models.command()
def rollback(
    context: typer.Context,
    champion: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="VERSION", help="Roll back only if this version is still the champion."
        ),
    ] = None,
    reason: Annotated[str | None, typer.Option(help="For the record.")] = None,
    json: Json = False,
) -> None:
    """Return to the champion before this one."""
    _show(
        _with_registry(
            context, lambda registry: registry.rollback(by=_user(), reason=reason, champion=champion)
        ),
        json,
    )


@models.command()
def history(context: typer.Context, json: Json = False) -> None:
    """Show every promotion and rollback."""
    moves = _with_registry(context, lambda registry: registry.state()).moves
    if json:
        return print_json(moves)
    rows = ((f"{m.at:%Y-%m-%d %H:%M:%S}", m.action, m.previous, m.version, m.by, m.reason) for m in moves)
    return print_table(("at (UTC)", "action", "from", "to", "by", "reason"), rows)


@models.command()
def compare(
    context: typer.Context,
    version: Annotated[
        str | None, typer.Argument(help="Default: the challenger, or else the champion in its holdout.")
    ] = None,
    json: Json = False,
) -> None:
    """Give the verdict from live searches on the challenger, or on a new champion against the one before."""
    import asyncio

    from talentloop.retrain.evaluation.trials import verdict

    found = asyncio.run(verdict(settings_of(context), version))
    if json:
        return print_json(found)
    print(f"Model {found.challenger} against model {found.champion}: {found.verdict}")
    rows = [(each.mode, each.searches, f"{each.measure}: {each.comparison}") for each in found.findings]
    print_table(("trial", "searches", "found"), [*rows, ("gate", "", found.gate)])
    if not found.findings:
        say("No search that tried it has feedback yet. See `learning.trial` and `learning.trial_share`.")
    return None


@models.command()
def outcomes(
    context: typer.Context,
    weeks: Annotated[int, typer.Option(min=1, max=104, help="This week and the ones before it.")] = 12,
    json: Json = False,
) -> None:
    """Show the shortlist rate, the time to a first shortlist and the hires, by version and by week."""
    from talentloop.infra.stores import Stores
    from talentloop.serving.models.outcomes import read_outcomes

    found = as_tenant(context, lambda client, settings: read_outcomes(Stores(client, settings), weeks))
    if json:
        return print_json(found)
    rows = (
        (
            *(row.week or "all", row.version, row.searches, row.shown, row.shortlisted),
            None if row.shortlist_rate is None else f"{row.shortlist_rate:.1%}",
            None if row.hours_to_first_shortlist is None else f"{row.hours_to_first_shortlist:.1f}",
            row.hires,
        )
        for row in (*found.by_week, *found.by_version)
    )
    columns = (
        "week",
        "version",
        "searches",
        "shown",
        "shortlisted",
        "rate",
        "hours to first shortlist",
        "hires",
    )
    return print_table(columns, rows)


def _with_registry(context: typer.Context, work: Callable[["Registry"], Awaitable[T]]) -> T:
    import asyncio

    from talentloop.infra.mlflow.registry import Registry

    settings = settings_of(context)

    async def run() -> T:
        async with Registry(settings) as registry:
            return await work(registry)

    return asyncio.run(run())


def _show(move: "Move", json: bool) -> None:
    if json:
        print_json(move)
    elif move.version == move.previous:
        print(f"Model {move.version} is the champion already.")
    else:
        print(f"Model {move.version} is the champion, in place of model {move.previous}.")


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "command line"
