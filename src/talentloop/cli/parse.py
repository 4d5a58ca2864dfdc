"""Reading résumé files into fields. It needs no service."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from talentloop.cli.common import Json, print_table, say

if TYPE_CHECKING:
    from talentloop.serving.language.profile import ParsedProfile

app = typer.Typer()


@app.command()
def parse(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Résumés, or folders of them.")],
    encoding: Annotated[str | None, typer.Option(help="Of text files, if it is not UTF-8.")] = None,
    as_json: Json = False,
) -> None:
    """Show what is read from résumés in PDF, Word or text, and from scans with the `ocr` extra."""
    from pydantic_core import to_json

    from talentloop.infra.ats.importers.reading import printable
    from talentloop.schemas.errors import InvalidInput

    failed = False
    for path, name in _files(paths):
        try:
            parsed = _parsed(path, name, encoding)
        except (InvalidInput, OSError) as error:
            failed = True
            cause = f"cannot be read: {error.strerror or error}" if isinstance(error, OSError) else str(error)
            say(printable(f"{path}: {cause.rstrip('.')}."))
            continue
        if as_json:
            shown = str(path).encode(errors="replace").decode()
            sys.stdout.buffer.write(to_json({"file": shown, **_fields(parsed)}) + b"\n")
            sys.stdout.buffer.flush()
        else:
            print(printable(str(path)))
            print_table(["Field", "Read"], _rows(parsed))
            print()
    if failed:
        raise typer.Exit(1)


def _files(paths: list[Path]) -> Iterator[tuple[Path, str]]:
    """Each with the name that `import` makes its id from."""
    from talentloop.infra.ats.importers.formats import files_in, may_hold_records
    from talentloop.infra.ats.resume_files import SUFFIXES

    for path in paths:
        if not path.is_dir():
            yield path, path.name
            continue
        found = (one for one in files_in(path) if one.suffix.lower() in SUFFIXES and may_hold_records(one))
        yield from ((one, one.relative_to(path).as_posix()) for one in found)


def _parsed(path: Path, name: str, encoding: str | None) -> "ParsedProfile":
    from dataclasses import replace
    from datetime import UTC, datetime

    from talentloop.infra.ats.importers.naming import file_id
    from talentloop.infra.ats.importers.source import Options, Source
    from talentloop.infra.ats.resume_files import limits, text_of
    from talentloop.schemas.candidate import Candidate
    from talentloop.serving.language.profile import read
    from talentloop.serving.profiles.resume.completion import completed, reading_of

    with path.open("rb") as file:
        text = text_of(file.read(limits.BYTES + 1), name, encoding)
    now = datetime.now(UTC)
    sent = Candidate(id=file_id(Source(path, name, now, Options(), set()), text), resume=text)
    reading = reading_of(sent, now.date())
    # Coordinates are not shown, and finding them would load the list of towns, which takes seconds.
    parsed = read(sent, now.date(), reading.model_copy(update={"location": None}))
    return replace(parsed, candidate=completed(sent, reading))


def _fields(parsed: "ParsedProfile") -> dict[str, Any]:
    years = None if parsed.years is None else round(parsed.years, 1)
    person = parsed.candidate.model_copy(update={"years_experience": years, "skills": parsed.skills})
    never_read = {
        "summary",
        "available_from",
        "last_active",
        "attributes",
        "do_not_contact",
        "consent_until",
        "visible_to",
    }
    return {"candidate": person.model_dump(exclude=never_read), "skill_years": parsed.reading.skills}


def _rows(parsed: "ParsedProfile") -> Iterator[tuple[str, str]]:
    person, place = parsed.candidate, parsed.candidate.location

    def joined(*parts: object) -> str:
        return ", ".join(str(part) for part in parts if part)

    dated = {
        use.name: f"{use.name} ({use.years:.1f} y, to {use.last_used.year if use.last_used else 'now'})"
        for use in parsed.reading.skills
    }
    rows = [
        ("Name", joined(person.name)),
        ("Title", joined(person.title)),
        ("Contact", joined(*person.emails, *person.phones)),
        ("Lives in", joined(place.city, place.region, place.country) if place else ""),
        ("Years", "" if parsed.years is None else f"{parsed.years:.1f}"),
    ]
    for job in person.experience:
        period = job.start and f"{job.start:%Y-%m} to {f'{job.end:%Y-%m}' if job.end else 'now'}"
        rows.append(("Job", joined(job.title, job.company, period)))
    for entry in person.education:
        outcome = joined(entry.level, entry.finished is False and "not finished")
        rows.append(
            ("Education", joined(entry.degree or entry.field, entry.school) + f" ({outcome})" * bool(outcome))
        )
    rows += [("Certificate", f"{one.name} ({one.status})") for one in person.certificates]
    rows += [("Languages", joined(*person.languages)), ("Clearances", joined(*person.clearances))]
    rows += [("May work in", joined(*person.work_authorization))]
    rows += [("Skills", joined(*(dated.get(skill, skill) for skill in parsed.skills)))]
    return (row for row in rows if row[1])
