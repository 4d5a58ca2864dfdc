"""From one statement to its requirements: how much each thing is wanted, and which are alternatives."""

import re
from collections.abc import Iterator
from typing import NamedTuple, get_args

from talentloop.schemas.candidate import DegreeLevel
from talentloop.schemas.requirements import ALTERNATIVE_CHARACTERS, MOST_ALTERNATIVES, Need, Requirement
from talentloop.serving.language.cues import lowered
from talentloop.serving.search.query.requirements.bounds import Thing

STATEMENT_CHARACTERS = 600
_MARKS = re.compile(
    r"""(?P<waived>\bnot\ (?:required|necessary|needed|essential|mandatory|a\ must)|kein\ muss|nicht\ erforderlich
           |no\ (?:es\ )?(?:necesari[oa]|imprescindible)|不限|不要求)
       |(?P<nice_after>\b(?:preferred|desired|desirable|optional|helpful|beneficial|advantageous|welcome
           |an?\ (?:\w+\ )?(?:plus|bonus|asset|advantage)|would\ be\ (?:nice|great|ideal)|von\ vorteil|wunschenswert
           |ein\ plus|valorable|deseable|un\ plus)\b|优先|加分|更佳)
       |(?P<nice>\b(?:ideally|preferably|(?:nice|good).to.haves?|bonus(?:\ points)?|prefer|preference
           |idealerweise|vorzugsweise|gerne?|bevorzugt|idealmente|preferiblemente|preferentemente|se\ valorara?n?
           |(?:ability|able|eligible|willing\w*)\ to\ (?:obtain|learn|get))\b|最好)
       |(?P<must>\b(?:must|required?|requires|mandatory|essential|needed|necessary|zwingend|erforderlich|voraussetzung
           |imprescindible|indispensable|obligatorio|requerid[oa])\b|必须)
       |(?P<exclude>\b(?:not|no|without|excluding|exclude|except|never|outside\ of|other\ than|non(?=-(?!profit))
           |nicht|kein\w*|ohne|au(?:ss|ß)er|sin|excepto)\b(?!\ (?:only|just|limited|nur|solo))
           |不要|排除|不是|不在|不含|不考虑|没有|非(?!常))""",
    re.VERBOSE,
)
_JOIN = r"and/or|and|or|nor|und|oder|y|o|ni"
_BREAK = re.compile(r"[;；。()（）\n]|\.(?= |$)|\b(?:but|aber|pero|while)\b|但|[,，]")
_LIST_GOES_ON = re.compile(rf"(?:[,，] ?[^\s,]+(?: [^\s,]+){{0,2}})*?,? (?:{_JOIN}) ")
_NEW_PHRASE = re.compile(r"\b(?:with|who|mit|con|que|and (?:an?|has|have))\b")
_OR = re.compile(
    r"[\s)-]*(?:(?:certifi\w+|licen[sc]e|degree|experience)\W*)?(?:,? ?(?:\b(?:and/or|or|nor|oder|o|u|ni"
    r"|bzw\.?)\b|或者?)"
    r"(?: (?:an?|in|from|at|with|ex|en|mit))*|/|\|)[\s(-]*"
)
_ASIDE = re.compile(r"(?: [a-z]+){0,2} ?\((?:e\.?g\.?,? |such as )?")
_COMMA = re.compile(r" ?[,、] ?")
_EXAMPLES = re.compile(
    r"(?:such as|e\.? ?g\.?|like|for example|one (?:or more )?of[^:(]{0,30}|z\. ?b\.|wie|como|例如|如)[\s:,(]*$"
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
    groups = _alternatives(lower, things, typed)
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
            _OR.fullmatch(lower, one[-1].end, other[0].start)
            for one, other in zip(
                groups[max(at - 1, 0) : at + 1], groups[max(at - 1, 0) + 1 : at + 2], strict=False
            )
        )
        if need == "must" and (mixed or by_other_means):
            need = "nice"
        yield Stated(_requirement(group, need, least), start, last.end)


def _requirement(group: list[Thing], need: Need, skill_years: float | None) -> Requirement:
    first = group[0]
    if first.kind == "years":
        least = min(one.least or 0 for one in group) or None
        if need == "exclude":
            return Requirement(kind="years", min_years=first.most, max_years=least)
        return Requirement(kind="years", need=need, min_years=least, max_years=first.most)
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


def _alternatives(lower: str, things: list[Thing], typed: bool) -> list[list[Thing]]:
    """ "A or B", "A/B", "A, B or C", whatever follows "such as", and a posting's list that no "and" closes."""

    def alike(one: Thing, other: Thing) -> bool:
        return one.kind == other.kind or {one.kind, other.kind} == {"skill", "certificate"}

    groups: list[list[Thing]] = []
    run = 0
    """How many of the last groups are joined by commas alone."""
    for at, thing in enumerate(things):
        before = things[at - 1]
        gap = lower[before.end : thing.start] if at and alike(before, thing) else "\n"
        examples = bool(groups) and _EXAMPLES.search(
            lower[max(groups[-1][0].start - 50, 0) : groups[-1][0].start]
        )
        unclosed = (
            not typed
            and _COMMA.fullmatch(gap)
            and re.match(r"(?:, ?[^,()]{1,25})*?(?:,? etc|\)|\.\.\.)", lower[thing.end :])
        )
        if unclosed and not re.match(r"[^)]*\band\b", lower[thing.end :]):
            groups[-1].append(thing)
        elif _OR.fullmatch(gap) or (examples and re.fullmatch(rf",? ?(?:(?:{_JOIN}) )?|、", gap)):
            joined = 1 if "/" in gap and "or" not in gap else run
            groups[-joined:] = [[one for group in groups[-joined:] for one in group] + [thing]]
            run -= joined - 1
        elif _ASIDE.fullmatch(gap) or (
            _COMMA.fullmatch(gap) and "(" in lower[groups[-1][0].start : before.end]
        ):
            # What stands in brackets after a thing is its other name, or its kinds.
            groups[-1].append(thing)
        else:
            groups.append([thing])
            run = run + 1 if _COMMA.fullmatch(gap) else 1
    return groups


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
    if (
        after
        and not _NEW_PHRASE.search(lower, last.end, after.start())
        and not lower[after.end() :].startswith(":")
    ):
        if after.lastgroup in ("nice_after", "waived") or after[0].endswith(("have", "bevorzugt")):
            return "nice", first.start
        if after.lastgroup == "must" and not lower[after.end() : end].strip(" .)"):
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
