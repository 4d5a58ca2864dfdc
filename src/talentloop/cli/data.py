"""Commands for a person's data and for dead letters."""

from typing import TYPE_CHECKING, Annotated

import typer

from talentloop.cli.common import Json, print_json, print_table, say, with_opensearch, with_stores

if TYPE_CHECKING:
    from talentloop.infra.settings import Settings
    from talentloop.infra.stores import Stores
    from talentloop.schemas.dead_letter import DeadLetter

CandidateId = Annotated[str, typer.Argument(help="The candidate's id.")]

app = typer.Typer()
dead_letters = typer.Typer(no_args_is_help=True, help="Records that the agents could not process.")
app.add_typer(dead_letters, name="dead-letters")


@app.command()
def erase(context: typer.Context, candidate_id: CandidateId, json: Json = False) -> None:
    """Erase a person for good, and print a receipt."""
    from talentloop.infra.privacy import rights

    receipt = with_stores(context, lambda stores, settings: rights.erase(stores, settings, candidate_id))
    if json:
        print_json(receipt)
    else:
        print_table(["Receipt", ""], receipt.model_dump(mode="json").items())
    if not receipt.had_profile:
        say("No profile was held under that id. It stays erased all the same.")
    if not receipt.done:
        say("Kafka has the erasure, but the agents have not finished it: see `talentloop status`.")


@app.command()
def export(context: typer.Context, candidate_id: CandidateId, json: Json = True) -> None:
    """Print everything that is held on a person, as JSON."""
    from talentloop.infra.privacy import rights

    print_json(with_stores(context, lambda stores, settings: rights.export(stores, settings, candidate_id)))


@dead_letters.command("list")
def list_letters(
    context: typer.Context,
    limit: Annotated[int, typer.Option(min=1, help="Show the newest this many.")] = 1000,
    json: Json = False,
) -> None:
    """Show the dead letters that were neither replayed nor dismissed, with their reasons."""
    from talentloop.infra.kafka.dead_letters import DeadLetters

    async def newest(stores: "Stores", settings: "Settings") -> tuple[list["DeadLetter"], int]:
        return await DeadLetters(stores, settings).newest(limit)

    letters, total = with_stores(context, newest)
    if json:
        print_json(letters)
    elif letters:
        rows = ((d.id, d.key, d.at.isoformat(timespec="seconds"), d.reason) for d in letters)
        print_table(["id", "key", "at", "reason"], rows)
    else:
        say("There are no dead letters.")
    if total > len(letters):
        say(f"These are the newest {len(letters):,} of {total:,}. Raise --limit to see more.")


@dead_letters.command()
def replay(
    context: typer.Context,
    ids: Annotated[list[str] | None, typer.Argument(help="Ids from the list; all if none is given.")] = None,
    json: Json = False,
) -> None:
    """Send dead letters through again. One that is still invalid stays, with its reason."""
    from talentloop.infra.kafka.dead_letters import DeadLetters

    result = with_stores(context, lambda stores, settings: DeadLetters(stores, settings).replay(ids or None))
    if json:
        print_json(result._asdict())
    else:
        print(f"Sent {len(result.sent):,} again; {len(result.left):,} stay.")
        if result.left:
            print_table(["id", "reason"], result.left.items())


@dead_letters.command()
def dismiss(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(help="Ids from the list.")],
    json: Json = False,
) -> None:
    """Take dead letters off the list. They are never replayed."""
    from talentloop.infra.kafka.dead_letters import DeadLetters

    dismissed = with_stores(context, lambda stores, settings: DeadLetters(stores, settings).dismiss(ids))
    if json:
        print_json({"dismissed": dismissed})
    else:
        print(f"Dismissed {len(dismissed):,}.")


@app.command()
def recreate_stores(context: typer.Context) -> None:
    """Start a deleted store again, empty. Prefer a backup: this forgets what it held, erasures too."""
    from talentloop.infra.stores import Stores

    with_opensearch(context, lambda client, settings: Stores(client, settings).ensure(anew=True))
    say("Every store has an index.")
