"""Training, and an ML engineer's bench."""

from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from talentloop.cli.common import Json, print_json, print_table, say, settings_of
from talentloop.cli.models import models

if TYPE_CHECKING:
    from talentloop.retrain.data.selection import Selection
    from talentloop.retrain.publishing import Trained

app = typer.Typer()


class Part(StrEnum):
    FUSION = "fusion"
    L1 = "l1"
    L2 = "l2"
    ENCODER = "encoder"


def _moment(text: str) -> datetime:
    try:
        at = datetime.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(
            f"found {text!r}; give a day, as 2025-01-31, or a time in ISO 8601."
        ) from None
    return at if at.tzinfo else at.replace(tzinfo=UTC)


Since = Annotated[
    datetime | None,
    typer.Option(parser=_moment, metavar="TIME", help="Only searches and jobs from this day or time on."),
]
Until = Annotated[
    datetime | None, typer.Option(parser=_moment, metavar="TIME", help="Nothing from this day or time on.")
]
WithoutSearch = Annotated[
    list[str] | None,
    typer.Option(metavar="ID", help="Leave out this search and its feedback; repeat it for more."),
]
WithoutJob = Annotated[list[str] | None, typer.Option(metavar="ID", help="The same for a job.")]
Demographics = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The audit's file, for the gate's check of fairness.")
]
JudgedFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Judged queries. The gate refuses a version that loses on them."),
]


@app.command()
def train(
    context: typer.Context,
    learners: Annotated[
        list[Part] | None,
        typer.Option(
            "--learner",
            case_sensitive=False,
            help="What to train; repeat it for more. Default: fusion and l1.",
        ),
    ] = None,
    since: Since = None,
    until: Until = None,
    without_search: WithoutSearch = None,
    without_job: WithoutJob = None,
    repeat: Annotated[
        str | None, typer.Option(metavar="VERSION", help="Make this version again, as its run recorded it.")
    ] = None,
    demographics: Demographics = None,
    judged: JudgedFile = None,
    json: Json = False,
) -> None:
    """Train on the feedback and past applications so far, and register the result. Failing the gate is no error."""
    import asyncio

    from talentloop.retrain import bench, trainer
    from talentloop.schemas.errors import InvalidInput

    _set_gate_files(context, demographics, judged)
    if repeat and (learners or since or until or without_search or without_job):
        raise InvalidInput(
            "--repeat takes the learners and the data from that version's run. Leave the others out."
        )
    wanted: Any = [part.value for part in learners or (Part.FUSION, Part.L1)]
    settings, selection = settings_of(context), _selection(since, until, without_search, without_job)
    work = bench.repeat(settings, repeat, say) if repeat else trainer.train(settings, wanted, say, selection)
    _show(asyncio.run(work), json)


@models.command()
def export(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The Parquet file to write.")],
    since: Since = None,
    until: Until = None,
    without_search: WithoutSearch = None,
    without_job: WithoutJob = None,
    json: Json = False,
) -> None:
    """Write the training set as Parquet: a row for each person in each search or past job."""
    import asyncio

    from talentloop.retrain import bench

    selection = _selection(since, until, without_search, without_job)
    found = asyncio.run(bench.export(settings_of(context), file, selection, say))
    if json:
        return print_json(found)
    return print(
        f"Wrote {found.rows:,} rows of {len(found.features)} features, in {found.searches:,} groups, to {file}."
    )


@models.command()
def register(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A LightGBM model from `save_model`, or an ONNX graph.")],
    features: Annotated[
        str,
        typer.Option(metavar="A,B,C", help="Its input's columns in order, if the file does not name them."),
    ] = "",
    since: Since = None,
    until: Until = None,
    without_search: WithoutSearch = None,
    without_job: WithoutJob = None,
    demographics: Demographics = None,
    judged: JudgedFile = None,
    json: Json = False,
) -> None:
    """Put a ranker that was trained elsewhere through the gate, and register it as L1."""
    import asyncio

    from talentloop.retrain import bench

    _set_gate_files(context, demographics, judged)
    names = [name.strip() for name in features.split(",") if name.strip()]
    selection = _selection(since, until, without_search, without_job)
    _show(asyncio.run(bench.register(settings_of(context), file, names, selection, say)), json)


@models.command()
def evaluate(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="Judged queries, as JSON lines or CSV.")],
    versions: Annotated[list[str] | None, typer.Argument(help="Default: the version that serves.")] = None,
    json: Json = False,
) -> None:
    """Run versions over judged queries, through the whole funnel. Nothing is logged."""
    import asyncio

    from talentloop.retrain import bench

    found = asyncio.run(bench.evaluate(settings_of(context), file, versions or ()))
    if json:
        return print_json(found)
    rows = ((e.version, len(e.ndcg10_by_query), f"{e.ndcg10:.3f}", f"{e.recall100:.3f}") for e in found)
    return print_table(("version", "queries", "nDCG@10", "recall@100"), rows)


def _set_gate_files(context: typer.Context, demographics: Path | None, judged: Path | None) -> None:
    given = {"learning.demographics": demographics, "learning.judged": judged}
    context.obj.update({key: path for key, path in given.items() if path})


def _selection(
    since: datetime | None, until: datetime | None, searches: list[str] | None, jobs: list[str] | None
) -> "Selection":
    from talentloop.retrain.data.selection import Selection

    return Selection(
        since=since,
        until=until,
        without_searches=frozenset(searches or ()),
        without_jobs=frozenset(jobs or ()),
    )


def _show(trained: "Trained", json: bool) -> None:
    if json:
        return print_json(trained)
    print(f"Registered model {trained.version}. {trained.verdict}")
    results = {
        "passed": "passed",
        "failed": "FAILED",
        "not_shown": "NOT SHOWN",
        "not_measured": "not measured",
    }
    print_table(("check", "result", "found"), ((c.name, results[c.result], c.detail) for c in trained.checks))
    if trained.promoted:
        say("It was promoted automatically.")
    elif trained.passed:
        say(f"It is now the challenger. To serve it: talentloop models promote {trained.version}")
    return None
