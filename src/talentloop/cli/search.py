"""Searching from the command line."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from talentloop.cli.common import Json, print_json, print_table, say, settings_of

if TYPE_CHECKING:
    from talentloop.schemas.result import Headline

app = typer.Typer()


@app.command()
def search(
    context: typer.Context,
    text: Annotated[str | None, typer.Argument(help="What you would type into the search box.")] = None,
    job: Annotated[str | None, typer.Option(help="A stored job's id.")] = None,
    description: Annotated[
        typer.FileText | None, typer.Option(encoding="utf-8-sig", help="A file with a job description, or -.")
    ] = None,
    like: Annotated[
        list[str] | None, typer.Option(help="An example person's id; repeat it for more.")
    ] = None,
    filters: Annotated[str | None, typer.Option(help='JSON, such as {"min_years": 3}.')] = None,
    size: int = 20,
    cursor: Annotated[str | None, typer.Option(help="From an earlier answer, for its next page.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add each stage's rank to the JSON.")] = False,
    as_json: Json = False,
) -> None:
    """Search for people."""
    from talentloop.infra.client import Client
    from talentloop.schemas.errors import InvalidInput

    try:
        asked = {
            "filters": filters and json.loads(filters),
            "job_description": description and description.read(),
        }
    except json.JSONDecodeError as error:
        raise InvalidInput(f"--filters is not JSON: {error}.") from None
    except UnicodeDecodeError:
        raise InvalidInput("--description is not UTF-8 text. Save it as that.") from None
    with Client(settings_of(context)) as client:
        response = client.search(
            text, job_id=job, like=like, size=size, cursor=cursor, explain=explain, **asked
        )
    if as_json:
        return print_json(response)
    print_table(
        ["score", "id", "name", "title", "years", "place"],
        ([f"{one.score:.3f}", one.candidate_id, *_cells(one.profile)] for one in response.results),
    )
    without = f", without {', '.join(response.degraded)}" if response.degraded else ""
    say(f"{len(response.results)} of {response.total:,} people, ranked by model {response.model}{without}.")
    return None


def _cells(profile: "Headline") -> list[object]:
    years, place = profile.years_experience, profile.location
    return [profile.name, profile.title, years and f"{years:g}", place and (place.city or place.country)]
