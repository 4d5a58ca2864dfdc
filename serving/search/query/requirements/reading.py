"""All the requirements of a search, from its box, its job and its description."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf
from typing import get_args

from talentloop.schemas.candidate import DegreeLevel
from talentloop.schemas.requirements import ALTERNATIVE_CHARACTERS, MOST_ALTERNATIVES, Need, Requirement
from talentloop.serving.language import certificates
from talentloop.serving.language.lists import lines
from talentloop.serving.language.practices import is_practice
from talentloop.serving.language.roles import GENERAL_HEADS, Role, roles_in
from talentloop.serving.language.skills import Vocabulary
from talentloop.serving.language.titles import SEGMENTS, names_role
from talentloop.serving.language.words import terms
from talentloop.serving.search.query.requirements.postings import statements
from talentloop.serving.search.query.requirements.statements import STATEMENT_CHARACTERS, stated
from talentloop.serving.search.query.requirements.things import things

MOST_READ = 30
MOST_STATEMENTS = 100
MOST_SKILLS, MOST_PRACTICES = 6, 2
"""Of a posting's musts. Nobody names everything on a longer list, so only its first ones stay musts."""
_TURNED_AWAY = ("role", "industry", "employer")
_DANGLING = re.compile(r"(?: +(?:of|in|for|and|de|en|für|und|y))+$")
_SOFT = frozenset("; ".join(lines("soft_skills")).split("; "))


def described(description: str, vocabulary: Vocabulary) -> Iterator[Requirement]:
    """Of several lengths of experience or degrees, the lowest is the must: postings offer them as trades."""
    found = [
        one
        for statement, need in islice(statements(description), MOST_STATEMENTS)
        for one in _of_statement(statement[:STATEMENT_CHARACTERS], need, vocabulary)
    ]
    musts = [one for one in found if one.need == "must"]
    years = min(
        (one for one in musts if one.kind == "years"), key=lambda one: one.min_years or inf, default=None
    )
    degrees = [one for one in musts if one.kind == "degree"]
    degree = min(degrees, key=lambda one: get_args(DegreeLevel).index(one.any_of[0]), default=None)
    kept = _chief([frozenset(one.any_of) for one in musts if one.kind == "skill"])
    for one in found:
        if one.kind != "years" or one is years or years is None:
            minor = (
                frozenset(one.any_of) not in kept
                if one.kind == "skill"
                else one.kind == "degree" and one is not degree
            )
            yield needed(one, "nice") if minor else one


def _chief(skills: list[frozenset[str]]) -> list[frozenset[str]]:
    """Of the skills that a posting requires, each with its alternatives, those that stay musts."""
    hard = [names for names in dict.fromkeys(skills) if not names <= _SOFT]
    if len(hard) <= MOST_SKILLS:
        return hard
    practices = [names for names in hard if all(map(is_practice, names))]
    return [*practices[:MOST_PRACTICES], *(names for names in hard if names not in practices)][:MOST_SKILLS]


def _of_statement(text: str, need: Need, vocabulary: Vocabulary) -> list[Requirement]:
    typed = need == "exclude"
    if typed:  # read as if it stood in the search box
        text, need = f"not {text}", "must"
    found = [
        one.requirement for one in stated(text, things(text, vocabulary, typed=typed), need, typed=typed)
    ]
    # "No Java" in a posting says what the job lacks, and turns nobody away.
    return [one for one in found if not typed or (one.need == "exclude" and one.kind in _TURNED_AWAY)]


def of_title(title: str, vocabulary: Vocabulary, need: Need) -> list[Requirement]:
    """The role, and what its words ask besides: an ICU nurse is a nurse who has intensive care."""
    title = next((part for part in SEGMENTS.split(title) if names_role(terms(part))), title)
    title = title[:ALTERNATIVE_CHARACTERS].strip()
    if not terms(title):
        return []
    parts = re.split(r",? (?:or|oder|o) | ?/ ?|或", title)
    # "IT or network specialist" shares its last word.
    shared = title.split()[-1] if "/" not in title and names_role(terms(title)[-1:]) else ""
    parts = [part if names_role(terms(part)) else f"{part} {shared}" for part in parts]
    if len(parts) > 1 and all(names_role(terms(part)) for part in parts):
        # "HR manager or generalist" shares its first.
        narrowing = parts[0].rpartition(" ")[0] if "/" not in title else ""
        parts[1:] = [
            f"{narrowing} {part}" if GENERAL_HEADS.issuperset(terms(part)) else part for part in parts[1:]
        ]
        return [_role(parts, "nice" if all(map(_is_licensed_role, parts)) else need)]
    named = [one for one in things(title, vocabulary, typed=True) if one.kind in ("skill", "certificate")]
    rest = title
    for one in reversed(named):
        without = _DANGLING.sub("", f"{rest[: one.start]} {rest[one.end :]}".strip(" -,"))
        heads = [role.head for role in roles_in(without)]
        if heads and GENERAL_HEADS.isdisjoint(heads) and all(role.head in heads for role in roles_in(title)):
            rest = without
    besides = [
        Requirement(kind=one.kind, any_of=[one.name], need=need)
        for one in named
        if one.kind == "certificate" or names_role(terms(f"{title[: one.start]} {title[one.end :]}"))
    ]
    # "CPA" names no role: its holders have all kinds of titles.
    is_acronym = title.isupper() and len(title) <= 5 and certificates.known(title) is not None
    if is_acronym or not terms(rest):
        return besides
    # "Registered nurse" is asked once, as the licence: whoever holds it is one, whatever their title.
    licensed = any(
        one.kind == "certificate" and _is_licensed_role(title[one.start : one.end]) for one in named
    )
    return [_role([" ".join(rest.split())], "nice" if licensed else need), *besides]


def merged(requirements: Iterable[Requirement]) -> list[Requirement]:
    """Each thing once, as its first mention has it, unless a later one makes it a must."""
    kept: dict[object, Requirement] = {}
    for one in requirements:
        single = one.kind in ("role", "years") and one.need != "exclude"
        key = one.kind if single else frozenset(name.casefold() for name in one.any_of)
        first = kept.setdefault(key, one)
        if not single and one.need == "must" and first.need != "exclude":
            kept[key] = one.model_copy(update={"min_years": one.min_years or first.min_years})
    found = list(kept.values())
    role = kept.get("role")
    trade = [one for title in (role.any_of if role else []) for one in roles_in(title)]
    among = {name for one in found if len(one.any_of) > 1 for name in one.any_of}
    musts = [_within_trade(one, trade) for one in found if one.need != "nice"]
    nice = [
        one for one in found if one.need == "nice" and not (len(one.any_of) == 1 and one.any_of[0] in among)
    ]
    return sorted(musts + nice, key=lambda one: one is not role)[:MOST_READ]


def needed(requirement: Requirement, need: Need) -> Requirement:
    return requirement.model_copy(update={"need": need})


def _within_trade(one: Requirement, trade: list[Role]) -> Requirement:
    """A teacher has taught, whether or not each job says "teaching"."""
    if one.kind != "skill" or one.need != "must":
        return one
    for role in trade:
        if role.narrows_to(one.any_of[0]):
            return one.model_copy(update={"need": "nice" if len(trade) > 1 else "must", "min_years": None})
        if role.practises(one.any_of[0]):
            return one.model_copy(update={"need": "nice", "min_years": None})
    return one


def _is_licensed_role(name: str) -> bool:
    """Whether a certificate's name is a title too, as with "registered nurse" and "LPN"."""
    words = terms(name)
    return (
        (len(words) > 1 or name.isupper()) and names_role(words[-1:]) and certificates.known(name) is not None
    )


def _role(titles: list[str], need: Need) -> Requirement:
    names = [title.strip()[:ALTERNATIVE_CHARACTERS] for title in titles[:MOST_ALTERNATIVES]]
    return Requirement(kind="role", any_of=names, need=need)
