"""What the search box requires or bans, as OpenSearch clauses."""

import re
from collections.abc import Iterator
from typing import get_args

from talentloop.schemas.candidate import DegreeLevel
from talentloop.schemas.filters import Area
from talentloop.schemas.limits import NAME_CHARACTERS
from talentloop.schemas.scope import Scope
from talentloop.serving.language import certificates, roles, skills
from talentloop.serving.language.box import Box, Group, Node, Term, is_positional, parse
from talentloop.serving.language.words import terms
from talentloop.serving.profiles import attributes, identity
from talentloop.serving.search.query import closed
from talentloop.serving.search.retrieve import dsl, musts
from talentloop.serving.search.retrieve.dsl import Clause
from talentloop.serving.search.retrieve.filters import Condition

TAGS = ("tags", "greenhouse_tags")
"""The attributes that `tag:` searches."""
NAME_WORDS = range(2, 6)
_TEXT_FIELDS = {
    "title": "title",
    "past_title": "past_titles",
    "company": "company",
    "school": "school",
    "degree": "degree",
}
_LEVELS: dict[str, DegreeLevel] = {level: level for level in get_args(DegreeLevel)}
_LEVELS |= {"phd": "doctorate", "doctor": "doctorate", "doctoral": "doctorate", "high school": "secondary"}


def conditions(text: str | None, scope: Scope) -> Iterator[Condition]:
    box = parse(text)
    for node in box.conditions:
        clause = _clause(node, scope)
        if box.conditions == box.wanted == (node,):
            clause = dsl.any_of([clause, *_named(box.wanted[0])])
        yield Condition(Box((node,)).required[:200], clause)


def _named(term: Term) -> Iterator[Clause]:
    """A box that holds one phrase and nothing else also finds the people of that name. It adds to no score."""
    words = identity.name_words(term.text)
    if len(words) in NAME_WORDS and not (term.field or term.prefix or term.slop):
        keys = [identity.whole_name_key(words), *map(identity.word_key, words)]
        yield dsl.all_of(dsl.is_(identity.LOOKUP, key) for key in keys)


def _clause(node: Node, scope: Scope) -> Clause:
    if isinstance(node, Term):
        return _term(node, scope)
    if node.kind == "near" and is_positional(node):
        return _span(node, _field_of(node))
    parts = [_clause(part, scope) for part in node.parts]
    if node.kind == "any":
        return dsl.any_of(parts)
    return dsl.none_of(parts) if node.kind in ("none", "without") else dsl.all_of(parts)


def _term(term: Term, scope: Scope) -> Clause:
    text = term.text.rstrip(",;")[:NAME_CHARACTERS] if term.field else term.text
    match term.field:
        case "tag":
            return _tag(text, scope, prefix=term.prefix)
        case "place":
            parts = ("city",) if "," in text else ("city", "region", "country")
            return dsl.any_of(dsl.area(Area.model_validate({part: text})) for part in parts)
        case "skill" | "certificate" if not term.prefix:
            return musts.skill(text) if term.field == "skill" else musts.certificate(text)
        case "degree" if level := _LEVELS.get(" ".join(terms(text)).removesuffix(" degree")):
            return musts.min_degree(level)
    field = _field_of(term)
    if term.prefix:
        return dsl.prefix(field, text)
    skill = skills.known(text) if field == "text" else None
    if skill and skills.is_everyday(text) and len(text) <= 2:
        return dsl.is_("skills", skill)
    ways = [dsl.phrase(field, one, term.slop) for one in _spellings(text)]
    if skill:
        ways.append(dsl.is_("skills", skill))
    if field == "text" and _names_certificate(text):
        ways.append(musts.certificate(text))
    return dsl.any_of(ways)


def _spellings(text: str) -> list[str]:
    """With "and" for "&" and the reverse, and in a phrase, a title's short forms: "HR manager"."""
    found = [text, re.sub(" and ", " & ", text, flags=re.IGNORECASE), text.replace(" & ", " and ")]
    return list(dict.fromkeys([*found, *(roles.other_spellings(text) if " " in text else ())]))


def _names_certificate(text: str) -> bool:
    """Whether the whole text is one of a certificate's names. A lone word must have no other meaning."""
    whole = (
        ambiguous for start, end, _, ambiguous in certificates.named(text) if (start, end) == (0, len(text))
    )
    return any(" " in text or not ambiguous for ambiguous in whole)


def _tag(text: str, scope: Scope, *, prefix: bool) -> Clause:
    opened = [name for name in TAGS if scope.opens(name)]
    closed.check(opened or TAGS, scope)
    keywords = [attributes.keyword(name, text) for name in opened]
    return dsl.any_of({"prefix" if prefix else "term": {"attributes": one}} for one in keywords)


def _field_of(node: Node) -> str:
    return _field_of(node.parts[0]) if isinstance(node, Group) else _TEXT_FIELDS.get(node.field or "", "text")


def _span(node: Node, field: str) -> Clause:
    if isinstance(node, Group):
        parts = [_span(part, field) for part in node.parts]
        if node.kind == "any":
            return {"span_or": {"clauses": parts}}
        return {"span_near": {"clauses": parts, "slop": node.gap, "in_order": node.kind == "run"}}
    *words, last = terms(node.text)
    parts = [{"span_term": {field: word}} for word in (*words, last)]
    if node.prefix:
        endings = {"value": last, "rewrite": f"top_terms_{dsl.SPAN_PREFIX_ENDINGS}"}
        parts[-1] = {"span_multi": {"match": {"prefix": {field: endings}}}}
    return {"span_near": {"clauses": parts, "slop": node.slop, "in_order": True}} if words else parts[0]
