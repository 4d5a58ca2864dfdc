"""What every command shares: its settings, and its two kinds of output."""

import sys
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from opensearchpy import AsyncOpenSearch

    from talentloop.infra.settings import Settings
    from talentloop.infra.stores import Stores

T = TypeVar("T")
Work = Callable[["AsyncOpenSearch", "Settings"], Awaitable[T]]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def settings_of(context: typer.Context) -> "Settings":
    """Refuses a tenant that does not exist, before a command sends it anything."""
    from importlib.util import find_spec

    from talentloop.infra.settings import load_settings
    from talentloop.schemas.scope import DEFAULT_TENANT

    settings = load_settings(context.obj)
    # A producer has the base install, or knows only Kafka. There, the agents refuse an unknown tenant.
    if settings.tenant != DEFAULT_TENANT and settings.opensearch.url and find_spec("opensearchpy"):
        _connected(settings, _require_tenant)
    return settings


def with_opensearch(context: typer.Context, work: Work[T]) -> T:
    from talentloop.infra.settings import load_settings

    return _connected(load_settings(context.obj), work)


def as_tenant(context: typer.Context, work: Work[T]) -> T:
    """`with_opensearch`, for a tenant that must exist."""

    async def checked(client: "AsyncOpenSearch", settings: "Settings") -> T:
        await _require_tenant(client, settings)
        return await work(client, settings)

    return with_opensearch(context, checked)


def with_stores(context: typer.Context, work: Callable[["Stores", "Settings"], Awaitable[T]]) -> T:
    """`as_tenant`, with the tenant's stores. Refuses a namespace in which the agents never ran."""
    import logging

    from talentloop.infra.stores import Stores

    async def checked(client: "AsyncOpenSearch", settings: "Settings") -> T:
        stores = Stores(client, settings)
        await stores.check()
        return await work(stores, settings)

    logging.disable()  # the clients log what the error says better
    return as_tenant(context, checked)


async def _require_tenant(client: "AsyncOpenSearch", settings: "Settings") -> None:
    from talentloop.infra.stores.tenants import Tenants

    await Tenants(client, settings).require(settings.tenant)


def _connected(settings: "Settings", work: Work[T]) -> T:
    import asyncio

    from talentloop.infra.opensearch import client as opensearch

    async def run() -> T:
        async with opensearch.connect(settings) as client:
            return await work(client, settings)

    return asyncio.run(run())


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
