"""Tenants."""

from typing import TYPE_CHECKING, Annotated

import typer

from talentloop.cli.common import Json, print_json, print_table, with_opensearch

if TYPE_CHECKING:
    from opensearchpy import AsyncOpenSearch

    from talentloop.infra.settings import Settings
    from talentloop.infra.stores.tenants import Tenant

app = typer.Typer()
tenants = typer.Typer(no_args_is_help=True, help="Create, list and delete the customers of this deployment.")
app.add_typer(tenants, name="tenants")

Name = Annotated[str, typer.Argument(help="Small letters, digits, `-` and `_`.")]
Secret = Annotated[str | None, typer.Option(help="Signs this tenant's Greenhouse webhooks.")]


@tenants.command()
def create(
    context: typer.Context, name: Name, greenhouse_secret: Secret = None, as_json: Json = False
) -> None:
    """Add a tenant. Act for it with `talentloop --tenant NAME ...`."""
    from talentloop.infra.stores.tenants import Tenants

    tenant = with_opensearch(context, lambda *services: Tenants(*services).create(name, greenhouse_secret))
    _report(tenant, f"Created {name}.", as_json)


@tenants.command()
def update(
    context: typer.Context,
    name: Name,
    greenhouse_secret: Annotated[
        str, typer.Option(help="The new secret. An empty one turns the webhook off.")
    ],
    as_json: Json = False,
) -> None:
    """Change a tenant's webhook secret."""
    from talentloop.infra.stores.tenants import DEFAULT, Tenants
    from talentloop.schemas.errors import InvalidInput

    async def change(client: "AsyncOpenSearch", settings: "Settings") -> "Tenant":
        store = Tenants(client, settings)
        if (tenant := await store.require(name)) is DEFAULT:
            raise InvalidInput("The tenant `default` takes its secret from the setting `greenhouse.secret`.")
        return await store.put(tenant.model_copy(update={"greenhouse_secret": greenhouse_secret or None}))

    _report(with_opensearch(context, change), f"Updated {name}.", as_json)


@tenants.command("list")
def list_tenants(context: typer.Context, as_json: Json = False) -> None:
    """Show every tenant."""
    from talentloop.infra.stores.tenants import DEFAULT, Tenants

    found = with_opensearch(context, lambda *services: Tenants(*services).all())
    if as_json:
        print_json([_public(tenant) for tenant in found])
    else:
        print_table(
            ["name", "created"], ([one.name, None if one is DEFAULT else one.created.date()] for one in found)
        )


@tenants.command()
def delete(context: typer.Context, name: Name, as_json: Json = False) -> None:
    """Erase a tenant for good: its people, jobs, logs, keys and models."""
    from talentloop.infra.privacy.tenants import delete_tenant

    tenant = with_opensearch(
        context, lambda client, settings: delete_tenant(client, settings.for_tenant(name))
    )
    _report(tenant, f"Deleted {name}.", as_json)


def _public(tenant: "Tenant") -> dict[str, object]:
    return tenant.model_dump(include={"name", "created", "deleted"})


def _report(tenant: "Tenant", sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(_public(tenant))
    else:
        print(sentence)
