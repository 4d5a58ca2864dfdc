"""Matching job titles and scoring runs. No command here needs a running service."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from talentloop.cli.common import Json, print_json, print_table, say, settings_of

if TYPE_CHECKING:
    from talentloop.infra.settings import Settings
    from talentloop.serving.titles.match import Helper

app = typer.Typer()
titles = typer.Typer(no_args_is_help=True, help="Match job titles, without any service.")
app.add_typer(titles, name="titles")


@titles.command()
def match(
    context: typer.Context,
    queries: Annotated[Path, typer.Argument(help="Rows of id and title, under a header.")],
    corpus: Annotated[Path, typer.Argument(help="The titles to rank, in the same form.")],
    out: Annotated[Path, typer.Option(help="The TREC run to write.")],
    top: Annotated[int | None, typer.Option(min=1, help="Titles for each query; all if absent.")] = None,
    corpus_step: Annotated[bool, typer.Option(help="Let similar titles support each other's scores.")] = True,
    as_json: Json = False,
) -> None:
    """Rank the corpus for each query. With `llm.url` set, an LLM describes and reranks the titles."""
    from talentloop.schemas.errors import InvalidInput
    from talentloop.serving.text.load import load_encoder
    from talentloop.serving.titles.files import read_titles, write_run
    from talentloop.serving.titles.match import Matcher, Method

    settings = settings_of(context)
    asked, offered = read_titles(queries), read_titles(corpus)
    if out.is_dir() or (out.exists() and (out.samefile(queries) or out.samefile(corpus))):
        raise InvalidInput(f"{out} is a folder or one of the inputs. Give --out a file of its own.")
    for path, found in ((queries, asked), (corpus, offered)):
        if blank := [id_ for id_, text in zip(*found, strict=True) if not text]:
            say(
                f"{path}: {len(blank):,} of the ids have no title and match nothing; the first is {blank[0]}."
            )
    encoder = load_encoder(settings)
    with _helper(settings) as helper:
        method = Method(corpus_step, settings.llm.alpha if helper else None, settings.llm.rerank)
        lines = write_run(out, Matcher(asked, offered, encoder, helper).rank(method, top))
    if as_json:
        counts = {"queries": len(asked.ids), "titles": len(offered.ids), "lines": lines}
        print_json({"run": out, "encoder": encoder.id, **counts, "llm": _gaps(helper)})
    else:
        say(f"Ranked {len(offered.ids):,} titles for each of {len(asked.ids):,} queries into {out}.")


@titles.command()
def compare(
    context: typer.Context,
    folders: Annotated[
        list[Path], typer.Argument(help="Labelled sets in TalentCLEF's layout, or their parent.")
    ],
    baseline: Annotated[
        list[str] | None, typer.Option(help="A hub model to measure in the same run.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score titles alone and, with `llm.url` set, descriptions at each alpha and reranking."""
    from talentloop.infra.settings.text import TextSettings
    from talentloop.serving.text.load import load_encoder
    from talentloop.serving.titles import comparison
    from talentloop.serving.titles.match import Method

    settings = settings_of(context)
    sets = comparison.labelled_sets(folders)
    rows = []
    for name in baseline or []:
        say(f"Measuring {name}")
        text = TextSettings(encoder=name, int8=False, threads=settings.text.threads)
        encoder = load_encoder(settings.model_copy(update={"text": text}))
        rows += comparison.compare(sets, encoder, {name: Method(corpus_step=False)})
    with _helper(settings) as helper:
        systems = comparison.methods(settings.llm if helper else None)
        rows += comparison.compare(sets, load_encoder(settings), systems, helper)
    if not helper:
        say("Set `llm.url` and `llm.model` to compare descriptions, alpha and reranking too.")
    if as_json:
        systems_json = [row._asdict() | {"map": row.map._asdict()} for row in rows]
        print_json({"systems": systems_json, "llm": _gaps(helper)})
    else:
        print_table(
            ["System", *(one.name for one in sets), "Mean MAP [95% interval]", "MAP@100"],
            (
                [r.system, *(f"{v:.4f}" for v in r.by_set.values()), r.map, f"{r.map_at_100:.4f}"]
                for r in rows
            ),
        )


@app.command("eval")
def evaluate(
    qrels: Annotated[Path, typer.Argument(help="Judgements: query, 0, id, relevance.")],
    runs: Annotated[list[Path], typer.Argument(help="TREC runs. Later ones are compared with the first.")],
    measures: Annotated[
        list[str] | None, typer.Option("--measure", "-m", help="Such as MAP, MRR, nDCG@10, P@5 or R@100.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score runs against judgements, with 95% confidence intervals."""
    from talentloop.serving.titles.evaluation import MEASURES, Values, estimate, per_query
    from talentloop.serving.titles.files import read_qrels, read_run

    judged = read_qrels(qrels)
    reports, rows = [], []
    first: dict[str, Values] = {}
    for path in runs:
        run = read_run(path)
        values = per_query(judged, run, measures or MEASURES)
        if missing := len(judged.keys() - run.keys()):
            say(f"{path} lacks {missing:,} of the {len(judged):,} judged queries; they score 0.")
        if not any(listed.keys() & run.get(query, {}).keys() for query, listed in judged.items()):
            say(f"{path} has none of the ids judged for its queries. Check that both files use the same ids.")
        scores = {name: estimate(column) for name, column in values.items()}
        gains = {name: estimate(values[name] - column) for name, column in first.items()}
        first = first or values
        rows += [[path, name, score, gains.get(name)] for name, score in scores.items()]
        report = {"run": path, "missing_queries": missing}
        parts = {"measures": scores, "gain_over_first": gains}
        reports.append(report | {k: {name: e._asdict() for name, e in v.items()} for k, v in parts.items()})
    if as_json:
        print_json({"queries": len(judged), "runs": reports})
    else:
        columns = ["Run", "Measure", "Mean [95% interval]", "Gain over the first"][: 3 + (len(runs) > 1)]
        print_table(columns, (row[: len(columns)] for row in rows))


@contextmanager
def _helper(settings: "Settings") -> Iterator["Helper | None"]:
    if not settings.llm.url:
        yield None
        return
    from talentloop.serving.titles.match import Helper

    with Helper(settings, say) as helper:
        yield helper
    if helper.undescribed or helper.ungraded:
        say(
            f"The LLM left {helper.undescribed:,} titles undescribed and {helper.ungraded:,} pairs ungraded; "
            f"they were ranked without it. {helper.llm.problem} Run again to fill the gaps."
        )


def _gaps(helper: "Helper | None") -> dict[str, int] | None:
    return {"undescribed": helper.undescribed, "ungraded": helper.ungraded} if helper else None
