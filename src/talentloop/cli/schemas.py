"""The generated documents. They need no running service."""

from enum import StrEnum
from typing import Annotated

import typer

from talentloop.cli.common import Json, print_json

app = typer.Typer()


class Kind(StrEnum):
    OPENAPI = "openapi"
    ASYNCAPI = "asyncapi"
    EVENTS = "events"
    SEARCH = "search"
    AVRO = "avro"
    AVRO_SEARCH = "avro-search"


@app.command()
def schemas(
    document: Annotated[
        Kind, typer.Argument(case_sensitive=False, help="`events` and `search` are JSON Schema.")
    ],
    json: Json = True,
) -> None:
    """Print the OpenAPI or AsyncAPI document, or the JSON Schema or Avro schema of events or searches."""
    if document is Kind.OPENAPI:
        from talentloop.infra.settings import Settings
        from talentloop.serving.api.app import create_app

        print_json(create_app(Settings()).openapi())
    elif document in (Kind.AVRO, Kind.AVRO_SEARCH):
        from talentloop.schemas import avro

        print_json(avro.events() if document is Kind.AVRO else avro.search())
    else:
        from talentloop.schemas import specifications

        print_json(getattr(specifications, document)())
