"""Which of the things in one statement are alternatives, and which a posting names only in passing."""

import re
from itertools import pairwise

from talentloop.serving.language.practices import is_practice
from talentloop.serving.search.query.requirements.bounds import Thing

JOIN = r"and/or|and|or|nor|und|oder|y|o|ni"
OR = re.compile(
    r"[\s)-]*(?:(?:certifi\w+|licen[sc]e|degree|experience)\W*)?(?:,? ?(?:\b(?:and/or|or|nor|oder|o|u|ni"
    r"|bzw\.?)\b|或者?)"
    r"(?: (?:an?|in|from|at|with|ex|en|mit))*|/|\|)[\s(-]*"
)
MANY_TOOLS, MANY_PRACTICES = 5, 3
"""A posting's list of this many sketches a field, and nobody is expected to name them all."""
_ASIDE = re.compile(r"(?: [a-z]+){0,2} ?\((?:e\.?g\.?,? |such as )?")
_COMMA = re.compile(r" ?[,、] ?")
_SUCH_AS = r"such as|e\.? ?g\.?|i\.e\.?|like|for example|z\. ?b\.|wie|como|例如|如"
_EXAMPLES = re.compile(
    rf"(?:\b(?:{_SUCH_AS}|(?:one|two|some|any) (?:or more )?of[^:(]{{0,30}})|如)[\s:,(]*"
    r"(?:[^\s,_]+(?: [^\s,_]+)?, ){0,2}$"
)
_ITS_EXAMPLES = re.compile(rf"(?: [a-z]+){{0,3}}[\s,(]*(?:{_SUCH_AS})[\s:,(]*")
_UNKNOWN = r"[^\s,;()_]+(?: [^\s,;()_]+){0,2}"
_NEXT_ITEM = re.compile(
    rf"(?: [a-z]+)?(?:(?:, ?|、| ?/ ?|,? (?:{JOIN}) ){_UNKNOWN})*?(?:, ?|、|,? (?:{JOIN}) | ?/ ?)(?:[a-z]+ )??"
)
_ANY = re.compile(r"\b(?:or|oder|o)\b|或")
_OPEN_END = re.compile(rf"(?:, ?{_UNKNOWN})*?(?:,? (?:etc|usw|or|and/or|oder|o)\b|\.\.\.|…|等)")
_IN_PASSING = re.compile(
    r"\b(?:understanding|awareness|appreciation|exposure|passion|interest|including|focus|emphasis|verstandnis)\b"
    r"(?!.*(?:;|experience))"
)
_AFTER_SUBJECTS = re.compile(
    r";|experience|years|knowledge|skill|\b(?:with|mit|con)\b|erfahrung|experiencia|[，经]"
)
_AS_A_TRAIT = re.compile(
    r" (?:skills|mentality|mindset|attitude|acumen|concepts|principles|foundations|environment)"
)


def alternatives(lower: str, things: list[Thing], *, typed: bool) -> list[list[Thing]]:
    """ "A or B", "A/B", "A, B or C", and a thing with its examples. `lower` has underscores in the things' places."""
    groups: list[list[Thing]] = []
    for listed in _lists(lower, things, typed):
        if groups and _alike(groups[-1][-1], listed[0]):
            gap = lower[groups[-1][-1].end : listed[0].start]
            # What stands in brackets after a thing is its other name, or its kinds.
            if _ASIDE.fullmatch(gap) or _ITS_EXAMPLES.fullmatch(gap):
                groups[-1] += listed
                continue
        groups += [listed] if _is_a_choice(lower, listed, typed) else _joined_by_or(lower, listed)
    return groups


def in_passing(lower: str, things: list[Thing]) -> set[Thing]:
    """The skills that a posting names without making them a condition: a degree's subjects, and minor practices."""
    found: set[Thing] = set()
    for listed in _lists(lower, things, typed=False):
        first, last = listed[0], listed[-1]
        sketch = len(listed) >= MANY_PRACTICES and not _is_a_choice(lower, listed, typed=False)
        if sketch or _IN_PASSING.search(lower, 0, first.start) or _AS_A_TRAIT.match(lower, last.end):
            found.update(one for one in listed if is_practice(one.name))
    for before, one in pairwise(things):
        gap = lower[before.end : one.start]
        # In "Salesforce CRM" the second only says what the first is.
        if gap == " " and before.kind == "skill" and not is_practice(before.name) and is_practice(one.name):
            found.add(one)
    for degree in (one for one in things if one.kind == "degree"):
        ends = _AFTER_SUBJECTS.search(f"{lower};", degree.end)
        found.update(
            one for one in things if ends and degree.end <= one.start < ends.start() and is_practice(one.name)
        )
    return {one for one in found if one.kind == "skill"}


def _lists(lower: str, things: list[Thing], typed: bool) -> list[list[Thing]]:
    """A posting's list goes on past the items that no vocabulary knows."""
    lists: list[list[Thing]] = []
    for thing in things:
        gap = lower[lists[-1][-1].end : thing.start] if lists and _alike(lists[-1][-1], thing) else "\n"
        plain = OR.fullmatch(gap) or re.fullmatch(rf",? ?(?:(?:{JOIN}) )?|、", gap)
        if gap != " " and (plain or (not typed and thing.kind == "skill" and _NEXT_ITEM.fullmatch(gap))):
            lists[-1].append(thing)
        else:
            lists.append([thing])
    return lists


def _is_a_choice(lower: str, listed: list[Thing], typed: bool) -> bool:
    first, last = listed[0], listed[-1]
    if _EXAMPLES.search(lower[max(first.start - 60, 0) : first.start]):
        return True
    if typed or first.kind != "skill":
        return False
    joins = lower[first.end : last.start]
    if sum(not is_practice(one.name) for one in listed) >= MANY_TOOLS:
        return True
    open_ended = _ANY.search(joins) or _OPEN_END.match(lower, last.end) or lower.startswith(")", last.end)
    return bool(open_ended) and not re.search(r"\b(?:and|und|y)\b(?!/)", joins)


def _joined_by_or(lower: str, listed: list[Thing]) -> list[list[Thing]]:
    groups = [[listed[0]]]
    run = 1  # how many of the last groups are joined by commas alone
    for before, thing in pairwise(listed):
        gap = lower[before.end : thing.start]
        if OR.fullmatch(gap):
            joined = 1 if "/" in gap and "or" not in gap else run
            groups[-joined:] = [[one for group in groups[-joined:] for one in group] + [thing]]
            run -= joined - 1
        else:
            groups.append([thing])
            run = run + 1 if _COMMA.fullmatch(gap) else 1
    return groups


def _alike(one: Thing, other: Thing) -> bool:
    return one.kind == other.kind or {one.kind, other.kind} == {"skill", "certificate"}
