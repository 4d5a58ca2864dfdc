"""Finds what ranking may not read. It is blanked, not cut out, so that spans hold in both texts."""

import re
from collections.abc import Iterable

from talentloop.schemas.reading import Span
from talentloop.serving.language.names import mentions, names_in
from talentloop.serving.language.personal import blanked, details, phones
from talentloop.serving.profiles.resume.periods import MONTH
from talentloop.serving.profiles.resume.tagger import Tagged

_YEAR = re.compile(
    r"(?:19[4-9]\d|20[0-4]\d)(?<![\d$€#].{4})(?<!\d[:.,]\d{4}(?!\W))(?![\d+%]|,\d{3})(?:[./年]\d\d?月?(?!\d)|年)?"
)
_MONTH_BEFORE = re.compile(rf"(?i)(?:\b(?:{MONTH})\.?,? (?:de )?|(?:\d\d?[./]){{1,2}})\Z")
_VERSION_OF = re.compile(
    r"(?i)(?:server|windows|office|excel|word|access|outlook"
    r"|exchange|sharepoint|studio|autocad|solidworks|revit|project"
    r"|visio|sql|quickbooks|dynamics|nav|iso|\d{3}:)(?: r\d)? ?(?:\d{2,4}\s?(?:[/,&-]|and)\s?)*\Z"
)
_COUNTED = re.compile(r" (?:[a-z]{3,}s|people|staff|personnel|square|sq)\b")
_PERSONAL = ("name", "headline", "home", "private")
_STREET = re.compile(r"(?: [^\W\d]+){0,4} \d{1,3}[a-z]?(?: *[,\n]|$)|[^\n|\t·•]{0,40}, \d{5} [^\W\d]")
"""What follows a town's name where it is part of a street's: a house number, or the real town."""
_SENTENCE = re.compile(r"(?:(?: [a-zà-ÿ]+,?){3}|\w{3}\. \w+ \w)[^\n]*[^\W\d]\.$|。$")
_CONTACT = re.compile(
    r"(?!.*(?:(?: [a-z]+){4}|(?i:years?|jahre|años)\b|年经验|。))(?=.*(?:\d{3}|@|\d \w+ \w)).{0,160}"
)
_KEPT = (("headline", "home", "degree", "certificate"), ("headline", "degree", "certificate"))
"""Of a line of contact details, without and with a label such as "Address:"."""


def private_spans(
    text: str, name: str | None, title: str | None = None, read: str | None = None
) -> list[Span]:
    """Names, contact details, protected attributes and dates, which give away an age, found by their words.

    `read` is the name that the tagger found. A first line that looks like a name is taken for one as well, unless
    it stands in `title`: a name that stays is worse than two words that go.
    """
    spans = details(text)
    plain = blanked(text, spans)
    names = names_in(name, plain, title) | names_in(read, "")
    return merged([*spans, *mentions(plain, names), *_dates(plain)])


def trusted(tagged: Tagged) -> Tagged:
    """Less the tagger's guesses at personal details where there is no layout to go by. There, words decide."""
    text, lines = tagged.text, tagged.lines
    laid_out = (
        any(line.look.section for line in lines)
        or any(tag.label == "date" for tag in tagged.tags)
        or (len(lines) > 1 and ("@" in text or phones(text)))
    )

    def stands(label: str, number: int) -> bool:
        placed = laid_out or (label == "home" and number > 0 and lines[number].look.after != ",")
        return bool(placed) and not _SENTENCE.search(text, lines[number].start, lines[number].end)

    tags = [tag for tag in tagged.tags if tag.label not in _PERSONAL or stands(tag.label, tag.line)]
    tags = [
        tag._replace(label="private") if tag.label == "home" and _STREET.match(text, tag.end) else tag
        for tag in tags
    ]
    sections = [
        name if laid_out or name not in ("contact", "references") else "summary" for name in tagged.sections
    ]
    return tagged._replace(tags=tags, sections=sections)


def tagged_private(tagged: Tagged) -> list[Span]:
    """What the tagger labelled so, the referees, who are other people, and whole lines of contact details."""
    spans = [(tag.start, tag.end) for tag in tagged.tags if tag.label in ("name", "private", "date")]
    for number, (line, section) in enumerate(zip(tagged.lines, tagged.sections, strict=True)):
        if section == "references":
            spans.append((line.start, line.end))
        elif section == "contact" and _CONTACT.fullmatch(tagged.text, line.start, line.end):
            labelled = ":" in tagged.text[line.start : line.end] or "\t" in tagged.text[line.start : line.end]
            kept = [tag for tag in tagged.tags if tag.line == number and tag.label in _KEPT[labelled]]
            edges = [line.start, *(edge for tag in kept for edge in (tag.start, tag.end)), line.end]
            spans += [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
    return spans


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, and without overlaps."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _dates(text: str) -> Iterable[Span]:
    """Every year with its month, except in a product's name or a count."""
    for year in _YEAR.finditer(text):
        start, end = year.span()
        before = text[max(start - 30, 0) : start]
        if month := _MONTH_BEFORE.search(before, len(before) - 16):
            yield start - len(month[0]), end
        elif not _VERSION_OF.search(before) and not (year[0].endswith("00") and _COUNTED.match(text, end)):
            yield start, end
