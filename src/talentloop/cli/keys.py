"""API keys."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from talentloop.cli.common import Json, as_tenant, print_json, print_table, say

if TYPE_CHECKING:
    from talentloop.infra.stores.api_keys import Keys

T = TypeVar("T")
app = typer.Typer()
keys = typer.Typer(no_args_is_help=True, help="Create, list and revoke API keys.")
app.add_typer(keys, name="keys")


@keys.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="Who will use it.")],
    role: Annotated[Literal["ingest", "search", "admin"], typer.Option()],
    tenant: Annotated[str | None, typer.Option(help="The customer whose data it opens.")] = None,
    groups: Annotated[
        list[str] | None,
        typer.Option("--group", help="It also sees the people whose `visible_to` names this group."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Make a key, which is shown only now."""
    if tenant is not None:
        context.obj["tenant"] = tenant
    secret = _with_keys(context, lambda store: store.create(name, role, groups or ()))
    if as_json:
        print_json({"id": secret.split("_")[1], "name": name, "role": role, "key": secret})
    else:
        print(secret)
        say("Keep it safe: only its hash is stored.")


@keys.command("list")
def list_keys(context: typer.Context, as_json: Json = False) -> None:
    """Show the tenant's keys, without their secrets."""
    found = _with_keys(context, lambda store: store.all())
    if as_json:
        print_json(found)
    else:
        rows = (
            [k.id, k.name, k.role, ", ".join(k.groups), k.created.date(), k.revoked and k.revoked.date()]
            for k in found
        )
        print_table(["id", "name", "role", "groups", "created", "revoked"], rows)


@keys.command()
def revoke(
    context: typer.Context, key_id: Annotated[str, typer.Argument(metavar="ID")], as_json: Json = False
) -> None:
    """End a key, within a second."""
    key = _with_keys(context, lambda store: store.revoke(key_id))
    if as_json:
        print_json(key)
    else:
        print(f"Revoked {key.id}.")


def _with_keys(context: typer.Context, work: Callable[["Keys"], Awaitable[T]]) -> T:
    from talentloop.infra.stores.api_keys import Keys

    return as_tenant(context, lambda *services: work(Keys(*services)))
