"""Audits of past searches."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from talentloop.cli.common import Json, print_json, print_table, say, with_stores

if TYPE_CHECKING:
    from talentloop.retrain.audit.bias import BiasReport, Category
    from talentloop.retrain.audit.records import Record

app = typer.Typer()
_HEADINGS = {"sex": "Sex", "race_ethnicity": "Race or ethnicity", "intersection": "Both"}


@app.command()
def audit(
    context: typer.Context,
    demographics: Annotated[
        Path | None, typer.Argument(help="A CSV file of candidate ids with sex and race or ethnicity.")
    ] = None,
    search: Annotated[
        str | None, typer.Option(help="Show what this search served, and what came of it.")
    ] = None,
    candidate: Annotated[str | None, typer.Option(help="Show the searches that this person was in.")] = None,
    job: Annotated[str | None, typer.Option(help="Report on this job alone.")] = None,
    since: Annotated[datetime | None, typer.Option(help="Report from this time, in UTC.")] = None,
    until: Annotated[datetime | None, typer.Option(help="Report up to this time, in UTC.")] = None,
    exclude_small: Annotated[
        bool, typer.Option("--exclude-small", help="Leave categories under 2% out of the impact ratios.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Report selection rates and impact ratios by group, or show the record of a search or a person."""
    from talentloop.retrain.audit.bias import bias_report
    from talentloop.retrain.audit.demographics import read_demographics
    from talentloop.retrain.audit.records import records
    from talentloop.schemas.errors import InvalidInput

    if demographics and not (search or candidate):
        people = read_demographics(demographics)
        start, end = (time and time.replace(tzinfo=UTC) for time in (since, until))
        report = with_stores(
            context,
            lambda stores, _: bias_report(
                stores, people, since=start, until=end, job_id=job, exclude_small=exclude_small
            ),
        )
        return print_json(report) if as_json else _print_report(report)
    if (search or candidate) and not (demographics or job or since or until):
        found = with_stores(
            context, lambda stores, _: records(stores, search_id=search, candidate_id=candidate)
        )
        return print_json(found) if as_json else _print_records(found)
    raise InvalidInput("Give a demographics file for a report, or only --search or --candidate for a record.")


def _print_report(report: "BiasReport") -> None:
    print(
        f"{report.searches:,} searches from {report.first_search:%Y-%m-%d} to {report.last_search:%Y-%m-%d}, "
        f"by model {', '.join(report.models)}. Each rate is followed by its impact ratio."
    )
    for dimension, heading in _HEADINGS.items():
        print()
        columns = ["considered", "selection", "scoring", "advancement", "eligible", "top 10", "top 25"]
        print_table([heading, *columns], map(_cells, getattr(report, dimension)))
    print("\n* Under 2% of those whose category is known.")
    if report.estimated:
        print("Below the top 40 of a whole-pool search, the counts are estimated from a random sample.")


def _cells(row: "Category") -> list[str]:
    def percent(share: float | None) -> str:
        return "" if share is None else f"{share:.1%}"

    return [
        row.category + "*" * row.small,
        f"{row.considered:,.0f}",
        *(
            percent(each.rate) + ("" if each.impact_ratio is None else f"  {each.impact_ratio:.2f}")
            for each in (row.selection, row.scoring, row.advancement)
        ),
        *map(percent, (row.eligible_share, row.top_10_share, row.top_25_share)),
    ]


def _print_records(found: list["Record"]) -> None:
    print_table(
        ["at", "search", "actor", "key", "asked", "model", "rank", "candidate", "shown", "outcome"],
        (
            [
                *(
                    f"{page.at:%Y-%m-%d %H:%M}",
                    page.search_id,
                    page.actor,
                    page.key,
                    page.query.job_id or page.query.text,
                ),
                *(page.model, row.rank, row.candidate_id, "yes" if row.shown else "no", row.outcome),
            ]
            for page in found
            for row in page.rows
        ),
    )
    say("--json adds the whole query, the filters, the features and who acted.")
