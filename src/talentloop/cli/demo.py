"""`talentloop demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from talentloop.cli.common import Json, print_json, print_table, say, settings_of

if TYPE_CHECKING:
    from talentloop.infra.ats.importers.reading import Reading
    from talentloop.retrain.simulation.demo import Outcome

app = typer.Typer()
POOL = 2500


@app.command()
def demo(
    context: typer.Context,
    candidates: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Your own pool, in any form that `import` reads. Default: generated."
        ),
    ] = None,
    searches: Annotated[int, typer.Option(min=40, max=100_000, help="How many to simulate.")] = 400,
    json: Json = False,
) -> None:
    """Start a local deployment, play simulated recruiters on it, retrain, and show before and after."""
    import asyncio

    from talentloop.infra import local
    from talentloop.infra.ats.importers.sending import import_candidates, send
    from talentloop.infra.settings import required
    from talentloop.retrain.simulation import demo, pool, resumes
    from talentloop.schemas.errors import InvalidInput

    # A file that cannot be read should fail before the services start.
    if candidates and next(iter(_reading(candidates)), None) is None:
        raise InvalidInput(
            f"Found no candidate in {candidates}. `talentloop import --dry-run` shows how it reads."
        )
    settings = local.up(settings_of(context), say)
    key = required(local.api_key(settings), "api_key")
    asyncio.run(demo.claim(settings, generating=not candidates))
    generated = None
    if candidates:
        say(f"Loading {candidates}")
        send(settings, _reading(candidates))
    else:
        say(f"Loading {POOL:,} generated résumés")
        generated = resumes.people(POOL, pool.breadth(POOL))
        import_candidates(settings, map(resumes.with_resume, generated))
    outcome = asyncio.run(demo.play(settings, key, generated, searches, say))
    console = f"{settings.api.url}/#key={key}"
    if json:
        print_json(outcome.model_dump() | {"console": console, "mlflow": settings.mlflow.url})
    else:
        _show(outcome)
        print(f"\nConsole: {console}\nMLflow:  {settings.mlflow.url}")
    say("It is still running: try `talentloop search TEXT`, and stop it with `talentloop down`.")
    say("Its model has learned made-up tastes. For real work, use another folder as `--home`.")


def _reading(file: Path) -> "Reading":
    from talentloop.infra.ats.importers.reading import Reading
    from talentloop.infra.ats.importers.source import Options

    return Reading([file], Options(), lambda problem: say(str(problem)))


def _show(outcome: "Outcome") -> None:
    before, after = outcome.before, outcome.after
    print(
        f"\nA job that had no feedback: {outcome.example_job}. The grade (0 to 4) is the simulated recruiters'."
    )
    for name, snapshot in (("Before", before), ("After", after)):
        print(f"\n{name}, model {snapshot.model}")
        rows = (
            (one["grade"], one["title"], one["years_experience"], (one["last_active"] or "")[:10])
            for one in snapshot.example
        )
        print_table(("grade", "title", "years", "last active"), rows)
    change = f" ({after.ndcg20 / before.ndcg20 - 1:+.0%})" if before.ndcg20 else ""
    print(
        f"\nSIMULATED: after {outcome.searches:,} searches and {outcome.actions:,} actions, nDCG@20 on new jobs went "
        f"from {before.ndcg20:.2f} to {after.ndcg20:.2f}{change}.\n"
        "The hidden tastes: about seven years of experience, recent activity, the job's skills, long tenures."
    )
