"""The file of self-reported demographics. It is read for an audit or for the gate, and never stored."""

import csv
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from talentloop.infra.ats.importers import limits
from talentloop.infra.ats.importers.csv_files import SEPARATORS
from talentloop.retrain.audit.rates import OTHER_SEX, Demographics
from talentloop.schemas.errors import InvalidInput

HISPANIC, SEVERAL = "Hispanic or Latino", "Two or more races"
_COLUMNS = {
    "id": r"(candidate|person|applicant)? ?id",
    "sex": r"sex|gender( identity)?",
    "hispanic": r"(is |are you )?hispanic.*",
    "race": r"race( or| and)?( ethnicity)?|ethnicity race",
    "ethnicity": r"ethnicity|ethnic (group|origin)",
}
_UNSAID = r"|n ?a|none|null|unknown|undisclosed|unspecified|decline.*|prefer not.*|not (spec|disc|prov|stat).*|i do.*"
_SEXES = {
    "Female": r"f|w|female|woman",
    "Male": r"m|male|man",
    OTHER_SEX: r"x|d|non ?binary|other|divers",
}
# The categories of the EEO-1 report, which the law refers to.
_RACES = {
    HISPANIC: r"(hispanic|latin[oaxe])( (or|hispanic|latin[oaxe]|[oa]))*",
    "White": r"white|caucasian|white caucasian",
    "Black or African American": r"black|(black (or )?)?african american",
    "Native Hawaiian or Pacific Islander": r"native hawaiian|(native hawaiian (or )?)?(other )?pacific islander",
    "Asian": r"asian",
    "Native American or Alaska Native": r"(native american|american indian)( (or )?alaskan? native)?|alaskan? native",
    SEVERAL: r"(two|2) or more( races)?|multi ?racial|mixed( race)?",
}
_NOT_HISPANIC = r"\bno[nt] hispanic( or)?( latin[oaxe])?"
_ANSWERS = {HISPANIC: rf"y|yes|true|1|{_RACES[HISPANIC]}", "": r"n|no|false|0"}


def read_demographics(path: Path) -> dict[str, Demographics]:
    """By candidate id. Any row that cannot be read is an error: an audit of part of a file would mislead."""
    people: dict[str, Demographics] = {}
    line = 0
    try:
        for line, row in _rows(path):  # noqa: B007
            person = _person(*(row.get(name, "") for name in ("sex", "hispanic", "race", "ethnicity")))
            if not row.get("id"):
                raise InvalidInput("it has no id")
            if people.setdefault(row["id"], person) != person:
                raise InvalidInput("an earlier line gives this id other answers")
    except UnicodeDecodeError:
        raise InvalidInput(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from None
    except csv.Error as error:  # `line` is still that of the last good row
        raise InvalidInput(f"{path}{f', after line {line}' if line else ''}: {error}.") from None
    except InvalidInput as error:
        raise InvalidInput(f"{path}{f', line {line}' if line else ''}: {error}.") from None
    return people


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        for number, text in enumerate(islice(file, limits.ROWS_ABOVE_HEADER + 1), 1):
            for separator in SEPARATORS:
                header = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
                names = [_named(_folded(cell), _COLUMNS) for cell in header]
                if "id" in names and len(set(names) - {None}) > 1:
                    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
                    for cells in reader:
                        row = {name: cell.strip() for name, cell in zip(names, cells, strict=False) if name}
                        if any(row.values()) and cells != header:
                            yield number + reader.line_num, row
                    return
    raise InvalidInput("expected a header with `candidate_id`, and `sex` or `race_ethnicity`")


@cache
def _person(sex: str, hispanic: str, *origins: str) -> Demographics:
    races = {_category(part, _RACES) for cell in origins for part in _parts(cell)}
    races = (races | {_category(hispanic, _ANSWERS)}) - {None, ""}
    # As in the EEO-1 report, Hispanic or Latino is counted whatever the race.
    race = HISPANIC if HISPANIC in races else SEVERAL if len(races) > 1 else next(iter(races), None)
    return Demographics(_category(sex, _SEXES), race)


def _parts(cell: str) -> list[str]:
    whole = _answer(cell)
    return [cell] if re.fullmatch(_UNSAID, whole) or _named(whole, _RACES) else re.split(r"[,;|/]", cell)


def _category(cell: str, known: dict[str, str]) -> str | None:
    answer = _answer(cell)
    if re.fullmatch(_UNSAID, answer):
        return None
    if (name := _named(answer, known)) is None:
        expected = "yes, no" if known is _ANSWERS else ", ".join(known)
        raise InvalidInput(f'found "{cell[:60]}"; expected one of {expected}, or an empty cell')
    return name


def _answer(cell: str) -> str:
    return re.sub(_NOT_HISPANIC, "", _folded(cell)).strip()


def _named(text: str, patterns: dict[str, str]) -> str | None:
    return next((name for name, pattern in patterns.items() if re.fullmatch(pattern, text)), None)


def _folded(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
