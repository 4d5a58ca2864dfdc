"""Degrees: their levels, and whether they were finished."""

import re
from datetime import date
from functools import cache, lru_cache
from importlib.resources import files
from typing import cast

from talentloop.schemas.candidate import DegreeLevel, Education
from talentloop.schemas.reading import ReadEducation
from talentloop.serving.language.folding import HAN, fold, label
from talentloop.serving.profiles.resume.entries import Entry, as_written, entries_of
from talentloop.serving.profiles.resume.periods import Period
from talentloop.serving.profiles.resume.tagger import Tagged

NOTE_CHARACTERS = 320
"""How far into an entry a word such as "expected" still speaks of its degree."""

_UNFINISHED = re.compile(
    r"expected|anticipated|in progress|ongoing|pursuing|currently (?:enrolled|attending|studying)|candidate\b"
    r"|incomplete|unfinished|not (?:yet )?(?:completed?|finish|graduate"
    r"|obtain|awarded|conferred)|no degree|without (?:a )?degree"
    r"|withdr[ae]w|discontinued|dropped out|\babd\b|all but dissertation"
    r"|(?:coursework|credits|hours) towards?|some college"
    r"|\d+ (?:of \d+ )?(?:credits|semesters)\b|left (?:after|before|to)|(?:^|\n)(?:graduate )?coursework in"
    r"|ohne abschluss|kein abschluss|abgebrochen|abbruch"
    r"|nicht (?:abgeschlossen|beendet)|voraussichtlich|laufend|angestrebt"
    r"|en curso|cursando|sin (?:finalizar|terminar|titul|concluir)|no (?:finaliz|termin|conclu|complet)|inconclus"
    r"|incomplet|trunc[ao]|previst[oa]|肄业|在读|未毕业|未完成|预计|退学"
)
_SCHOOLS = re.compile(
    r"high school|\bhs\b|secondary|sixth form|grammar school|gymnasium|realschule|gesamtschule|hauptschule|中学|高中"
)
_ANY_SCHOOL = re.compile(
    r"univ|col+eg|school|institu|academ|[ck]olleg|schule|akadem|escuela|centro|poly?te[ck]|conservat|\btech\b|[学校院]"
)
_UNIVERSITY = re.compile(r"universi|hochschule|\b(?:tu|fh|th|rwth)\b")


@lru_cache(20_000)
def level_of(degree: str) -> DegreeLevel | None:
    """For words that are known to name a degree, such as "MBA", "Diplom-Kauffrau" or "本科"."""
    words = label(degree.replace("'s", "s").replace("’s", "s").replace(".-", " "))
    level = next((level for level, pattern in _levels() if pattern.search(words)), "none")
    return None if level == "none" else cast(DegreeLevel, level)


def studies_in(tagged: Tagged, today: date) -> list[ReadEducation]:
    found = []
    for entry in entries_of(tagged, "education", ("degree", "school", "field")):
        entry.widen(("school",))
        if any(tag.label == "degree" and level_of(tagged.text[tag.start : tag.end]) for tag in entry.tags):
            # Beside a degree that has a level, one without is rather its subject.
            entry.tags = [
                tag._replace(label="field")
                if tag.label == "degree" and not level_of(tagged.text[tag.start : tag.end])
                else tag
                for tag in entry.tags
            ]
        degree, school, field = _degree(entry), entry.written("school"), entry.written("field")
        start, end = entry.span
        about = fold(tagged.text[start : min(end, start + NOTE_CHARACTERS)])
        level = _level(entry.written("degree") or "", degree or field or "", fold(school or ""))
        if not (level or (degree and school and entry.has("date")) or _ANY_SCHOOL.search(fold(school or ""))):
            continue
        period = next(iter(entry.periods()), Period())
        # A year alone does not say when in that year.
        last_day = period.end and (period.end if period.to_the_month else period.end.replace(month=7))
        running = period.start is not None and (last_day is None or last_day > today)
        found.append(
            ReadEducation(
                school=school,
                degree=degree,
                level=level,
                field=field,
                start=None if period.start == period.end else period.start,
                end=period.end,
                finished=False if running or _UNFINISHED.search(about) else True if level else None,
                span=entry.span,
            )
        )
    return found


def with_level(entry: Education, today: date) -> Education:
    """An entry that was sent, with the level and the outcome that its words and dates imply."""
    if entry.level and entry.finished is not None:
        return entry
    level = entry.level or _level("", entry.degree or "", fold(entry.school or ""))
    open_ended = (entry.end or today) > today or _UNFINISHED.search(fold(entry.degree or ""))
    finished = (
        entry.finished if entry.finished is not None else False if open_ended else True if level else None
    )
    return entry.model_copy(update={"level": level, "finished": finished})


def _level(degree: str, with_field: str, school: str) -> DegreeLevel | None:
    level = level_of(degree) or level_of(with_field)
    # A diploma or a state examination is worth what its school is.
    if level in (None, "vocational") and _SCHOOLS.search(school):
        return "secondary"
    if level == "master" and "examen" in degree.lower():
        return (
            "master" if _UNIVERSITY.search(school) else level_of(with_field) if not school else "vocational"
        )
    if (
        level == "master"
        and degree.lower().startswith("dipl")
        and re.search(r"fachhochschule|\bfh\b", school)
    ):
        return "bachelor"
    return level


def _degree(entry: Entry) -> str | None:
    """With its field, where the two are written as one: "MS Accounting"."""
    degree, field, text = entry.first("degree"), entry.first("field"), entry.tagged.text
    if degree and field and 0 <= field.start - degree.end <= 5 and "\t" not in text[degree.end : field.start]:
        return as_written(text[degree.start : field.end])
    return entry.written("degree")


@cache
def _levels() -> list[tuple[str, re.Pattern[str]]]:
    text = (files("talentloop.serving.profiles.resume") / "data/degrees.txt").read_text(encoding="utf-8")
    rows = [line.split(": ", 1) for line in text.splitlines() if not line.startswith("#")]
    return [
        (
            level,
            re.compile(
                rf"(?:(?<![a-z])|(?=[{HAN}]))(?:{words.replace('; ', '|')})(?:(?![a-z])|(?<=[{HAN}]))"
            ),
        )
        for level, words in rows
    ]
