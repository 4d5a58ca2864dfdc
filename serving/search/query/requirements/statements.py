"""From one statement to its requirements: how much each thing is wanted, and which are alternatives."""

import re
from collections.abc import Iterator
from typing import NamedTuple, get_args

from talentloop.schemas.candidate import DegreeLevel
from talentloop.schemas.requirements import ALTERNATIVE_CHARACTERS, MOST_ALTERNATIVES, Need, Requirement
from talentloop.serving.language.cues import lowered
from talentloop.serving.language.practices import is_practice
from talentloop.serving.search.query.requirements.bounds import Thing
from talentloop.serving.search.query.requirements.lists import JOIN, OR, alternatives, in_passing

STATEMENT_CHARACTERS = 600
_MARKS = re.compile(
    r"""(?P<waived>\bnot\ (?:required|necessary|needed|essential|mandatory|a\ must)|kein\ muss|nicht\ erforderlich
           |no\ (?:es\ )?(?:necesari[oa]|imprescindible)|不限|不要求)
       |(?P<nice_after>\b(?:preferred|desired|desirable|optional|helpful|useful|beneficial|advantageous|welcome
           |encouraged|acceptable|priority\ consideration|within\ \w+\ (?:days|months)
           |an?\ (?:\w+\ )?(?:plus|bonus|asset|advantage)|would\ be\ (?:nice|great|ideal)|von\ vorteil|wunschenswert
           |ein\ plus|valorable|deseable|un\ plus)\b|优先|加分|更佳)
       |(?P<nice>\b(?:ideally|preferably|(?:nice|good).to.haves?|bonus(?:\ points)?|prefer|preference
           |idealerweise|vorzugsweise|gerne?|bevorzugt|idealmente|preferiblemente|preferentemente|se\ valorara?n?
           |eligib\w+\ for|(?:ability|able|eligible|willing\w*|desire)\ to\ (?:obtain|learn|get))\b|最好)
       |(?P<must>\b(?:must|required?|requires|mandatory|essential|needed|necessary|zwingend|erforderlich|voraussetzung
           |imprescindible|indispensable|obligatorio|requerid[oa])\b|必须)
       |(?P<exclude>\b(?:not|no|without|excluding|exclude|except|never|outside\ of|other\ than|non(?=-(?!profit))
           |nicht|kein\w*|ohne|au(?:ss|ß)er|sin|excepto)\b(?!\ (?:only|just|limited|nur|solo))
           |不要|排除|不是|不在|不含|不考虑|没有|非(?!常))""",
    re.VERBOSE,
)
_BREAK = re.compile(r"[;；。()（）\n]|\.(?= |$)|\b(?:but|aber|pero|while)\b|但|[,，]")
_LIST_GOES_ON = re.compile(rf"(?:[,，] ?[^\s,]+(?: [^\s,]+){{0,2}})*?,? (?:{JOIN}) ")
_NEW_PHRASE = re.compile(r"\b(?:with|who|mit|con|que|and (?:an?|has|have))\b")
_OPENS_NICE = re.compile(r"\W*(?:preferred|desired|bonus)\b")
_CLOSES_NICE = re.compile(
    r"(?:(?!;|\b(?:must|required|but|while)\b).)*? (?:is|are|would be) (?:\w+ ){0,2}"
    r"(?:plus|pluses|bonus|asset|advantage|preferred|desirable|desired|helpful|useful|beneficial)\b"
)
_YEARS_OF = re.compile(
    r"['’]?(?: ?(?:of|de|in|with|en|con|mit|using|experience|experiencia|(?:berufs)?erfahrung|hands.on"
    r"|professional|以上|的))* ?"
)
_OR_EXPERIENCE = re.compile(
    r"\bor (?:an? )?(?:equivalent|comparable|relevant)|in lieu of|vergleichbare|o equivalente"
)


class Stated(NamedTuple):
    requirement: Requirement
    start: int
    end: int
    """With the word that excludes it, for an exclusion."""


def stated(text: str, things: list[Thing], usual: Need, *, typed: bool) -> Iterator[Stated]:
    """`usual` is the need of what the statement does not mark."""
    lower = lowered(text)
    for thing in things:
        lower = lower[: thing.start] + "_" * (thing.end - thing.start) + lower[thing.end :]
    groups = alternatives(lower, things, typed=typed)
    minor = set() if typed else in_passing(lower, things)
    years: Thing | None = None
    for at, group in enumerate(groups):
        first, last = group[0], group[-1]
        following = groups[at + 1][0] if at + 1 < len(groups) else None
        need, start = _need(lower, first, last, usual, typed)
        if need is None:
            continue
        # "Five years of Java" asks for years in that skill.
        of_skill = (
            following and following.kind == "skill" and _YEARS_OF.fullmatch(lower, last.end, following.start)
        )
        years, least = (
            (first, None)
            if first.kind == "years" and first.least and of_skill
            else (None, years and years.least)
        )
        by_other_means = first.kind == "degree" and _OR_EXPERIENCE.search(lowered(text), first.start)
        # One requirement cannot hold "a CPA or an MBA", and neither is a must alone.
        mixed = any(
            OR.fullmatch(lower, one[-1].end, other[0].start)
            for one, other in zip(
                groups[max(at - 1, 0) : at + 1], groups[max(at - 1, 0) + 1 : at + 2], strict=False
            )
        )
        if need == "must" and (mixed or by_other_means or minor.issuperset(group)):
            need = "nice"
        if not typed and is_practice(first.name):
            least = None  # few résumés name a practice in every job that had it
        if requirement := _years(group, need) if first.kind == "years" else _requirement(group, need, least):
            yield Stated(requirement, start, last.end)


def _years(group: list[Thing], need: Need) -> Requirement | None:
    """The one range that holds all the alternatives, or its opposite. None where that is no range with a bound."""
    least = min(one.least or 0 for one in group) or None
    ceilings = [one.most for one in group if one.most is not None]
    most = max(ceilings) if len(ceilings) == len(group) else None
    if least is None and most is None:
        return None
    if need != "exclude":
        return Requirement(kind="years", need=need, min_years=least, max_years=most)
    return None if least and most else Requirement(kind="years", min_years=most, max_years=least)


def _requirement(group: list[Thing], need: Need, skill_years: float | None) -> Requirement:
    first = group[0]
    names = list(dict.fromkeys(one.name[:ALTERNATIVE_CHARACTERS] for one in group))[:MOST_ALTERNATIVES]
    fields = list(dict.fromkeys(field for one in group for field in one.fields))[:MOST_ALTERNATIVES]
    if first.kind == "degree":
        names = [min(names, key=get_args(DegreeLevel).index)]
        # In "BS or MS in physics" the subject is both degrees'; in "MBA or MS" only the first's.
        fields = fields if group[-1].fields else []
    kind = "skill" if any(one.kind == "skill" for one in group) else first.kind
    least = skill_years if kind == "skill" and need != "exclude" else None
    return Requirement(
        kind=kind, any_of=names, need=need, fields=fields, min_years=least, radius_km=first.radius_km
    )


def _need(lower: str, first: Thing, last: Thing, usual: Need, typed: bool) -> tuple[Need | None, int]:
    """The need, or None for what is expressly not asked; and where the words that ask for it start."""
    breaks = [
        found
        for found in _BREAK.finditer(lower)
        if not (found[0] in ",，" and _in_list(lower, found.start()))
        and not first.start <= found.start() < last.end
    ]
    start = max((found.end() for found in breaks if found.end() <= first.start), default=0)
    end = min((found.start() for found in breaks if found.start() >= last.end), default=len(lower))
    # "SAP (preferred)" and "SAP is not required, but a plus" reach past their clause.
    aside = re.compile(r" ?\([a-z ]{5,25}\)").match(lower, end)
    before = list(_MARKS.finditer(lower, start, first.start))
    after = _MARKS.search(lower, last.end, aside.end() if aside else end)
    # A posting's "Experience with A, B and C is a plus" covers its whole list.
    whole = not typed and (_OPENS_NICE.match(lower) or _CLOSES_NICE.match(lower, last.end))
    if whole and not any(mark and mark.lastgroup == "must" for mark in (after, *before)):
        return "nice", first.start
    if (
        after
        and not _NEW_PHRASE.search(lower, last.end, after.start())
        and not lower[after.end() :].startswith(":")
    ):
        if after.lastgroup in ("nice_after", "waived") or after[0].endswith(("have", "bevorzugt")):
            return "nice", first.start
        if after.lastgroup == "must" and not lower[after.end() : end].strip(" .)"):
            if before and re.search(" to |eligib", before[-1][0]):  # "ability to obtain a clearance required"
                return "nice", first.start
            return (None if before and before[-1].lastgroup == "exclude" else "must"), first.start
    for mark in reversed(before):
        between = lower[mark.end() : first.start]
        if re.search(rf"_.*(?:{_NEW_PHRASE.pattern})", between):
            break
        if mark.lastgroup == "exclude":
            # A posting says "no" of many things, and hardly ever of a person.
            near = len(between.partition("_")[0].split()) <= 4
            return ("exclude" if typed else None, mark.start()) if near else (usual, first.start)
        if mark.lastgroup == "must":
            return "must", first.start
        if mark.lastgroup == "nice" or "_" not in lower[start : mark.start()]:
            return "nice", first.start
    heading = re.match(r"[^:_]{0,40}:", lower)
    headed = heading and _MARKS.search(heading[0])
    return ("nice" if headed and headed.lastgroup in ("nice", "nice_after") else usual), first.start


def _in_list(lower: str, comma: int) -> bool:
    """Whether the comma stands between the items of "A, B and C", with no mark of need among them."""
    rest = _LIST_GOES_ON.match(lower, comma)
    return rest is not None and not _MARKS.search(rest[0]) and lower[comma - 1 : comma] == "_"
