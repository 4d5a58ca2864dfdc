"""Searching from the command line."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from talentloop.cli.common import Json, print_json, print_table, say, settings_of

if TYPE_CHECKING:
    from talentloop.schemas.response import SearchResponse
    from talentloop.schemas.result import Result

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
    sort: Annotated[str, typer.Option(help="best, or recent for the last active first.")] = "best",
    facet: Annotated[
        list[str] | None, typer.Option(help="Count by this, such as skills; repeat it for more.")
    ] = None,
    group: Annotated[
        list[str] | None,
        typer.Option(help="Also find people who are visible only to this group; repeat it for more."),
    ] = None,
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
    chosen = {"sort": sort, "facets": facet, "groups": group}
    with Client(settings_of(context)) as client:
        response = client.search(
            text, job_id=job, like=like, size=size, cursor=cursor, explain=explain, **asked, **chosen
        )
    if as_json:
        return print_json(response)
    _show(response)
    return None


def _show(response: "SearchResponse") -> None:
    requirements = response.query.requirements or [] if response.query else []
    for need, heading in (("must", "Must have"), ("nice", "Nice to have"), ("exclude", "Not")):
        if labels := [one.label for one in requirements if one.need == need]:
            say(f"{heading}: {'; '.join(labels)}")
    if response.box:
        if response.box.required:
            say(f"Required: {response.box.required}")
        for note in response.box.unused:
            say(f"Not used as typed: {note}")
    if response.results:
        judged = response.qualified is not None
        print_table(
            ["score", "id", "name", "title", "years", "place", *["musts"] * judged],
            ([*_cells(one), *[_musts(one)] * judged] for one in response.results),
        )
    for name, values in response.facets.items():
        say(f"{name}: {', '.join(f'{one.value} {one.count:,}' for one in values)}")
    without = f", without {', '.join(response.degraded)}" if response.degraded else ""
    qualified = (
        ""
        if response.qualified is None or not response.total
        else f" Meeting every must: {response.qualified:,}."
    )
    say(
        f"{len(response.results)} of {response.total:,} people, ranked by model {response.model}{without}.{qualified}"
    )
    for note in response.notes:
        say(note)


def _cells(result: "Result") -> list[object]:
    profile = result.profile
    years, place = profile.years_experience, profile.location
    where = place and (place.city or place.country)
    return [
        f"{result.score:.3f}",
        result.candidate_id,
        profile.name,
        profile.title,
        years and f"{years:g}",
        where,
    ]


def _musts(result: "Result") -> str:
    """Names what is missed, and with a question mark what the profile does not say."""
    short = [one for one in result.criteria if one.need != "nice" and one.verdict != "met"]
    if result.qualified or not short:
        return "all met" if result.qualified else ""
    return ", ".join(
        f"{one.label}?"
        if one.verdict == "unknown"
        else f"{'has' if one.need == 'exclude' else 'lacks'} {one.label}"
        for one in short
    )
