"""The requirements in a search box: in its sentence, and in the conditions of a boolean string."""

import re
from typing import NamedTuple

from talentloop.schemas.requirements import ALTERNATIVE_CHARACTERS, MOST_ALTERNATIVES, Kind, Requirement
from talentloop.serving.language.asking import LONG_BOX_WORDS
from talentloop.serving.language.box import Node, Term, parse
from talentloop.serving.language.skills import Vocabulary
from talentloop.serving.language.titles import names_role
from talentloop.serving.language.words import terms
from talentloop.serving.search.query.requirements.statements import STATEMENT_CHARACTERS, stated
from talentloop.serving.search.query.requirements.things import things

_NOT_IN_TITLES = ("place", "employer", "degree", "clearance", "years", "language", "industry")
_LEADS_IN = (
    r"(?i)(?:\b(?:with|mit|con|who|speaks?|an?|active|from|at|in|ex|aus|bei|en|de|fluent|native|bilingual"
    r"|fließend\w*)[ -]+)*"
)
_LEADS_OUT = r"(?:[ -]speak(?:ing|er)| industry| sector| background)?"


class Typed(NamedTuple):
    requirements: list[Requirement]
    text: str
    """The box without what it excludes, so that "not from banking" retrieves no bankers."""
    about_work: str
    """`text`, also without places, degrees and the like: what a title is read from."""
    pasted: str = ""
    """The box's words, where they are a whole description."""


def typed(text: str, vocabulary: Vocabulary) -> Typed:
    box = parse(text)
    plain = box.preferred
    sentence = " ".join(plain) if box.conditions else text
    found = [one for condition in box.conditions for one in _required(condition, vocabulary)]
    if len(plain) > LONG_BOX_WORDS or len(sentence) > STATEMENT_CHARACTERS:
        return Typed(found, text, text, text)
    about_work = text
    for one in stated(sentence, things(sentence, vocabulary, typed=True), "must", typed=True):
        found.append(one.requirement)
        words = sentence[one.start : one.end]
        if one.requirement.need == "exclude":
            text, about_work = text.replace(words, ",", 1), about_work.replace(words, ",", 1)
        elif one.requirement.kind in _NOT_IN_TITLES:
            about_work = re.sub(_LEADS_IN + re.escape(words) + _LEADS_OUT, ",", about_work, count=1)
    return Typed(found, text.strip(" ,"), about_work.strip(" ,"))


def _required(condition: Node, vocabulary: Vocabulary) -> list[Requirement]:
    """A condition passes whoever has the words. Its requirement puts first whoever has the thing."""
    if not isinstance(condition, Term) and condition.kind in ("all", "run"):
        return [one for part in condition.parts for one in _required(part, vocabulary)]
    options = (
        [condition] if isinstance(condition, Term) else condition.parts if condition.kind == "any" else ()
    )
    read = [_one(option, vocabulary) if isinstance(option, Term) else None for option in options]
    kinds = {one[0] for one in read if one}
    if not all(read) or not (len(kinds) == 1 or kinds == {"skill", "certificate"}):
        return []
    names = list(dict.fromkeys(one[1][:ALTERNATIVE_CHARACTERS] for one in read if one))
    return [Requirement(kind=max(kinds), any_of=names)] if len(names) <= MOST_ALTERNATIVES else []


def _one(term: Term, vocabulary: Vocabulary) -> tuple[Kind, str] | None:
    if term.prefix or term.field not in (None, "title", "skill", "certificate"):
        return None
    named = (
        [] if term.field == "title" else things(term.text[:ALTERNATIVE_CHARACTERS], vocabulary, typed=True)
    )
    if len(named) == 1 and named[0].kind in ("skill", "certificate", "language"):
        whole = len(terms(term.text[named[0].start : named[0].end])) == len(terms(term.text))
        if whole:
            return named[0].kind, named[0].name
    return ("role", term.text) if term.field == "title" or names_role(terms(term.text)) else None
