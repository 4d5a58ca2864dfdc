"""What the search box requires or bans, as OpenSearch clauses."""

from collections.abc import Iterator

from talentloop.schemas.scope import Scope
from talentloop.serving.language import skills
from talentloop.serving.language.box import Node, Term, parse
from talentloop.serving.search.retrieve import dsl, musts
from talentloop.serving.search.retrieve.dsl import Clause
from talentloop.serving.search.retrieve.filters import Condition


def conditions(text: str | None, scope: Scope) -> Iterator[Condition]:
    for node in parse(text).conditions:
        yield Condition("the search text", _clause(node, scope))


def _clause(node: Node, scope: Scope) -> Clause:
    if isinstance(node, Term):
        return _term(node)
    parts = [_clause(part, scope) for part in node.parts]
    if node.kind == "any":
        return dsl.any_of(parts)
    return dsl.none_of(parts) if node.kind in ("none", "without") else dsl.all_of(parts)


def _term(term: Term) -> Clause:
    field = term.field if term.field in ("title", "company") else "text"
    if term.prefix:
        return dsl.prefix(field, term.text)
    if term.field == "skill":
        return musts.skill(term.text)
    skill = skills.known(term.text) if field == "text" else None
    if skill and skills.is_everyday(term.text) and len(term.text) <= 2:
        return dsl.is_("skills", skill)
    phrase = dsl.phrase(field, term.text)
    return dsl.any_of([phrase, dsl.is_("skills", skill)]) if skill else phrase
