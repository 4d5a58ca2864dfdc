"""Who a résumé is about: their name, where they live and how to reach them."""

import re

from talentloop.schemas.reading import ReadLocation, Span
from talentloop.serving.language import personal, places
from talentloop.serving.language.folding import HAN, fold
from talentloop.serving.language.naming import CAPITAL, stated_names
from talentloop.serving.language.skills import known
from talentloop.serving.language.titles import heading_title, title_like
from talentloop.serving.profiles.resume.decoding import Tag
from talentloop.serving.profiles.resume.entries import as_written
from talentloop.serving.profiles.resume.tagger import Tagged

MOST_CONTACTS = 5
TOP_LINES = 8
OPENING = 300

_EMAIL = re.compile(
    r"(?<![\w.+'-])[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[a-z-]{2,30}){1,4}", re.IGNORECASE | re.ASCII
)
_NAME = re.compile(rf"{CAPITAL}[\w'’.-]*(?: {CAPITAL}[\w'’.-]*){{1,3}}")
_SURNAME_BELOW = re.compile(rf"(?<=[a-zA-Z])\n{CAPITAL}[^\W\d]+(?=\n)")
_IN_LINK = re.compile(r"[\w.+-]*@|(?<=[@/.])[a-z]|[a-z][\w-]*\.[a-z]", re.ASCII)
_CHINESE_PLACE = re.compile(
    rf"(?:中国[·\s]?)?([{HAN}]{{2,7}}?(?:省|自治区))?([{HAN}]{{2,}}?市|[{HAN}]{{2,}})"
)
_PARTS = re.compile(r"\s*[,，()|·\n]\s*|\s+(?=[A-Z]{2,3}$)|(?<=[a-z]) (?=[A-Z]{2,3} [A-Z]{2,3}$)|\s[-–]\s")
_NOWHERE = re.compile(
    r"(?i)city|state|remote|remoto|stadt|ciudad|location|.+ (?:university|college|inc|llc|gmbh)\.?"
)


def name_in(tagged: Tagged) -> Span | None:
    """The surest. It goes on to a second line only from a given name alone."""
    tags = _outside_links(tagged, "name")
    if not tags:
        return _above_headline(tagged)
    best = max(tags, key=lambda tag: min(tag.score, 4) - 0.01 * tag.line)
    start, end = best.start, best.end
    for tag in tags:
        if tag.start >= end and len(tagged.text[end : tag.start].strip()) < 2 and tag.line - best.line < 2:
            end = tag.end
        elif 0 <= start - tag.end < 3:
            start = tag.start
    rest = _SURNAME_BELOW.match(tagged.text, end)
    if rest and tagged.text[start:end].isalpha() and _is_free(tagged, best.line + 1):
        end = rest.end()
    first = tagged.text[start:end].partition("\n")[0]
    return start, start + len(first) if len(first.split()) > 1 else end


def stated_name(text: str) -> Span | None:
    """For a text with no layout. Only its start is read: a name further on may be someone else's."""
    name = next(filter(None, stated_names(text[:OPENING], heading_title(text))), "")
    return (text.find(name), text.find(name) + len(name)) if name and name in text else None


def _above_headline(tagged: Tagged) -> Span | None:
    number = next((tag.line - 1 for tag in tagged.tags if tag.label == "headline"), -1)
    line = tagged.lines[number] if number >= 0 and _is_free(tagged, number) else None
    return (line.start, line.end) if line and _NAME.fullmatch(tagged.text, line.start, line.end) else None


def _is_free(tagged: Tagged, number: int) -> bool:
    """Whether the line is nothing else that is known."""
    if number >= len(tagged.lines) or any(tag.line == number for tag in tagged.tags):
        return False
    line = tagged.lines[number]
    text = tagged.text[line.start : line.end]
    return not (line.look.heading or title_like(text) or known(text) or "curriculum" in fold(text))


def home_in(tagged: Tagged) -> ReadLocation | None:
    tags = _outside_links(tagged, "home")
    if not tags:
        return None
    best = max(tags, key=lambda tag: min(tag.score, 4) - 0.001 * tag.line)
    # A postcode may part the town from its country.
    beside = [tag for tag in tags if tag.line == best.line and abs(tag.start - best.start) < 50]
    parts = [part for tag in beside for part in _parts(tagged.text, tag)]
    if not parts or _NOWHERE.fullmatch(parts[0]):
        return None
    # Chinese names the country first.
    city, *rest = [*parts[1:], parts[0]] if parts[0] == "中国" else parts
    country = rest.pop() if rest and places.is_country(rest[-1]) else None
    # "CA" is California after San Jose, and Canada after Toronto.
    if (
        country
        and not rest
        and places.is_region(country)
        and not places.stated(f"{city}, {country}", None, None).country
    ):
        rest, country = [country], None
    span = beside[0].start, beside[-1].end
    if (
        not rest
        and not country
        and len(city) > 3
        and places.is_country(city)
        and not places.locate(city, None, city)
    ):
        return ReadLocation(country=city, span=span)
    return ReadLocation(city=city, region=rest[-1] if rest else None, country=country, span=span)


def contacts_in(tagged: Tagged) -> tuple[list[Span], list[Span]]:
    """E-mail addresses and phone numbers, less those of referees and former employers."""
    emails, phones = [], []
    for number, (line, section) in enumerate(zip(tagged.lines, tagged.sections, strict=True)):
        if section == "contact" or (
            section != "references" and not TOP_LINES <= number < len(tagged.lines) - 1
        ):
            text = tagged.text[line.start : line.end]
            mails = [found.span() for found in _EMAIL.finditer(text)] if "@" in text else []
            emails += [(line.start + start, line.start + end) for start, end in mails]
            numbers = personal.phones(personal.blanked(text, mails))
            phones += [(line.start + start, line.start + end) for start, end in numbers]
    return emails[:MOST_CONTACTS], phones[:MOST_CONTACTS]


def _outside_links(tagged: Tagged, label: str) -> list[Tag]:
    """E-mail addresses and links are often made of a name or a town."""
    return [tag for tag in tagged.tags if tag.label == label and not _IN_LINK.match(tagged.text, tag.start)]


def _parts(text: str, tag: Tag) -> list[str]:
    written = text[tag.start : tag.end].strip()
    if chinese := _CHINESE_PLACE.match(written):
        first, *rest = [chinese[2], chinese[1], *_PARTS.split(written[chinese.end() :])[1:]]
        return [first, *filter(None, rest)]
    return [part for part in map(as_written, _PARTS.split(written)) if part and not part.isdigit()]
