"""The requirements that have a level: years, degrees and clearances."""

import re
from collections.abc import Iterator
from typing import NamedTuple, cast

from talentloop.schemas.requirements import Kind
from talentloop.serving.language import credentials
from talentloop.serving.language.cues import lowered
from talentloop.serving.language.description import MOST_YEARS, YEARS, number

ANY_CLEARANCE = "security clearance"


class Thing(NamedTuple):
    """Something that a statement names, before it is known how much it is wanted."""

    start: int
    end: int
    kind: Kind
    name: str = ""
    least: float | None = None
    most: float | None = None
    fields: tuple[str, ...] = ()
    radius_km: float | None = None


_AT_MOST = re.compile(
    r"(?:\b(?:at most|up to|no more than|not more than|less than|fewer than|under|max(?:imum)?\.?(?: of)?|hochstens"
    r"|maximal|bis zu|weniger als|como maximo|maximo(?: de)?|hasta|menos de|no mas de)|<=?|≤|不超过|最多|少于) ?$"
)
_OR_LESS = re.compile(
    r"(?:'? of experience)? ?(?:or (?:less|fewer|under)(?! than| \d)|max(?:imum)?\b"
    r"|at most|o menos|como maximo|以[下内])"
)
_AT_LEAST = re.compile(
    r"\b(?:no less than|not less than|no fewer than|no menos de|nicht weniger als) $|不少于$"
)
_LEVELS = {
    "doctorate": r"ph\.? ?d\.?s?|doctorate|doctoral|promotion(?= in| oder)|promovierter?|doctorado|博士",
    "master": r"master['’]?s|master(?= (?:degree|of|in|en|or|oder|o)\b|abschluss\b|studium\b)(?:abschluss|studium)?"
    r"|m\.?sc\.?|m\.s\.?|m\.a\.|(?<!-)(?-i:MS|MA)(?= ?(?:in\b|with\b|degree|/ ?(?:ph|m)|or (?:a )?(?:ph|m[abs])|,? ?ph"
    r"|preferred|required))"
    r"|mba|msn|msw|(?:graduate|advanced?|postgraduate) degree|maestria|硕士|研究生",
    "bachelor": r"bachelor(?:['’]?s|abschluss|studium)?|b\.?sc\.?|b\.s\.?|b\.a\.|(?-i:BS|BA)(?= ?(?:in\b"
    r"|degree|/|or\b|,|required))"
    r"|(?<=b[as]/)b[as]|bsn|bfa|bba|(?:college|university|undergraduate|four.year|4.year) degree"
    r"|degree(?:d\b|s(?= in))?"
    r"|(?:hochschul|studien|universitats)(?:abschluss|studium)|studium|licenciatura|licenciad[oa]|grado(?= en)"
    r"|titulo universitario|titulacion universitaria|本科|学士",
    "associate": r"associate['’]?s? degree|associate['’]s|(?:two|2).year degree|grado superior|大专|专科",
    "vocational": r"abgeschlossener? (?:\w+ )?(?:berufs)?ausbildung|formacion profesional|grado medio|中专",
    "secondary": r"high school (?:diploma|degree|graduate)|(?-i:GED)|abitur|bachillerato|高中(?=学历|以上|及)",
}
_DEGREE = re.compile(
    "|".join(rf"(?<![a-z])(?P<{level}>{words})(?![a-z])" for level, words in _LEVELS.items()), re.IGNORECASE
)
_FIELDS = re.compile(
    r"(?: of (?:science|arts))?(?: degree)?(?: or (?:higher|above))?(?: (?:is )?(?:required|preferred))?"
    r" (?:in|en|der|des|im bereich) (?P<fields>[^.;:\n]{2,160}?)"
    r"(?=$|[.;:\n]| (?:with|and (?:an?|at least|\d)|plus|from|is|required|preferred|who|mit|con|und \d"
    r"|y \d)\b|, (?:\d|(?:and(?!/)|with|ideally|not?)\b))",
    re.IGNORECASE,
)
_OPEN_ENDED = re.compile(
    r"related|relevant|similar|equivalent|other|and/or|field|discipline|such as|e\.g|etc"
    r"|vergleichbar|verwandt|afin|相关"
)
_CLEARANCE = re.compile(
    r"\b(?:(?:ts|top.secret) ?/? ?sci(?: (?:clearance )?(?:with|w/) (?:an? )?(?:ci |full.scope )?poly(?:graph)?)?"
    r"|top.secret|public trust|(?:secret|confidential|ts|q|l|sc|dv|nato secret)(?=(?:[ -](?:level|security"
    r"|dod|government))*"
    r"(?: or \w+(?: \w+)?)? clear(?:ance|ed))|(?P<any>(?:security|active|dod|government) clearance"
    r"|sicherheitsuberprufung))\b"
)


def years(text: str, *, typed: bool) -> Iterator[Thing]:
    """A posting's "3-5 years" turns away nobody with six, though its "0-2 years" does."""
    lower = lowered(text)
    for found in YEARS.finditer(text.replace("İ", "I").lower()):  # İ is two characters in lower case
        least, upper = number(found["least"]), found["most"] and number(found["most"])
        before = lower[max(found.start() - 24, 0) : found.start()]
        if least > MOST_YEARS or before.endswith(("last ", "past ", "letzten ", "ultimos ", "近")):
            continue
        floor, ceiling = _AT_LEAST.search(before), _AT_MOST.search(before)
        start = found.start() - len(mark[0]) if (mark := floor or ceiling) else found.start()
        if not floor and ((after := _OR_LESS.match(lower, found.end())) or ceiling):
            if (most := upper or least) <= MOST_YEARS:
                yield Thing(start, after.end() if after else found.end(), "years", most=most)
        elif upper and least <= upper <= MOST_YEARS and (typed or not least):
            yield Thing(start, found.end(), "years", least=least or None, most=upper)
        elif least:
            yield Thing(start, found.end(), "years", least=least)


def degrees(text: str) -> Iterator[Thing]:
    # Case tells MS from Ms, and accents must not matter.
    plain = (
        "".join(a if a.isascii() else b for a, b in zip(text, lowered(text), strict=True))
        if not text.isascii()
        else text
    )
    reached = 0
    for found in _DEGREE.finditer(plain):
        bare = found[0].lower() == "degree"
        vague = re.match(r" of|s\b", plain[found.end() :]) or re.search(
            r"(?:\d|high|some)[ -]$", plain[: found.start()]
        )
        if found.start() < reached or (bare and vague):
            continue
        subjects = _FIELDS.match(text, found.end())
        reached = subjects.end() if subjects else found.end() + 7 * plain.startswith(" degree", found.end())
        fields = re.split(r", ?(?:or |and )?| or | oder | o |/", subjects["fields"]) if subjects else []
        if subjects and _OPEN_ENDED.search(lowered(subjects["fields"])):
            fields = []
        elif subjects and len(fields) > 1 and not re.search(r" or | oder | o |/", subjects["fields"]):
            fields, reached = fields[:1], subjects.start("fields") + len(fields[0])
        implied = credentials.implied_subject(found[0])
        named = (implied,) if implied else tuple(field.strip(" ()") for field in fields if field.strip(" ()"))
        yield Thing(found.start(), reached, "degree", cast(str, found.lastgroup), fields=named)


def clearances(text: str) -> Iterator[Thing]:
    found = list(_CLEARANCE.finditer(lowered(text)))
    for one in [one for one in found if not one["any"]] or found[:1]:
        end = one.end() + len(
            re.findall(r"^(?:[ -](?:level|security|clearance))*", lowered(text)[one.end() :])[0]
        )
        yield Thing(
            one.start(), end, "clearance", ANY_CLEARANCE if one["any"] else credentials.clearance(one[0])
        )
