"""A query as OpenSearch clauses: what must hold, and what scores."""

from collections.abc import Sequence
from datetime import date

from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.filters import Filters
from talentloop.schemas.scope import Scope
from talentloop.schemas.search import Preferences
from talentloop.serving.language import skills
from talentloop.serving.language.asking import LONG_BOX_WORDS
from talentloop.serving.language.box import parse
from talentloop.serving.language.description import without_years
from talentloop.serving.language.words import STOP_WORDS, stems, terms
from talentloop.serving.search.retrieve import boolean, dsl
from talentloop.serving.search.retrieve.dsl import Clause as Clause
from talentloop.serving.search.retrieve.filters import Condition, conditions

HARD_CLAUSES = 850
"""OpenSearch takes 1,024 in all, and the scoring query needs the rest."""
SCORED_TERMS = 60
SCORED_TITLE_TERMS = 12
SCORED_SKILLS = 8
SCORED_PREFIXES = 10

TITLE_WEIGHT = 0.5
TITLE_STEM_WEIGHT = 1.0
EARLIER_TITLE_WEIGHT = 0.4
SKILL_WEIGHT = 0.6
KEYWORD_WEIGHT = 0.6


def hard(
    text: str | None, filters: Sequence[Filters], today: date, scope: Scope | None = None
) -> list[Clause]:
    """The filters, and what the search box requires or bans. Every retriever applies all of them."""
    return [one.clause for one in labelled([text], filters, today, scope or Scope())]


def labelled(
    texts: Sequence[str | None], filters: Sequence[Filters], today: date, scope: Scope
) -> list[Condition]:
    """`hard`, with a name for each clause."""
    found = [one for text in texts for one in boolean.conditions(text, scope)]
    found += [one for each in filters for one in conditions(each, today)]
    if (count := dsl.size([one.clause for one in found])) > HARD_CLAUSES:
        raise InvalidInput(
            f"The search text and the filters come to {count:,} conditions, and at most {HARD_CLAUSES} are allowed. "
            "Remove some, or split the search."
        )
    return found


def lexical(text: str | None, preferences: Preferences) -> Clause | None:
    """The BM25 query: a flat sum of terms, which OpenSearch can skip through. None if there are no words."""
    wanted = parse(text).wanted
    if sum(term.plain for term in wanted) > LONG_BOX_WORDS:
        wanted = tuple(term for term in wanted if not term.plain)
    typed = _telling(without_years(" ".join(term.text for term in wanted if not term.prefix)))
    title = _telling(preferences.title or "")
    words = dict.fromkeys(typed + title, 1.0)
    for rank, keyword in enumerate(preferences.keywords):
        for word in _telling(keyword):
            words[word] = words.get(word, 0) + KEYWORD_WEIGHT * 10 / (10 + rank)

    heading = list(dict.fromkeys(title or typed))[:SCORED_TITLE_TERMS]
    roots = list(dict.fromkeys(stems(heading)))
    named = list(dict.fromkeys(map(skills.canonical, preferences.skills)))[:SCORED_SKILLS]
    should = [_scored("text", word, weight) for word, weight in list(words.items())[:SCORED_TERMS]]
    should += [_scored("title", word, TITLE_WEIGHT) for word in heading]
    should += [_scored("title_stems", root, TITLE_STEM_WEIGHT) for root in roots]
    should += [_scored("earlier_stems", root, EARLIER_TITLE_WEIGHT) for root in roots]
    should += [_scored("skills", skill, SKILL_WEIGHT * 3 / (3 + rank)) for rank, skill in enumerate(named)]
    for term in [term for term in wanted if term.prefix][:SCORED_PREFIXES]:
        should += [
            {"constant_score": {"filter": dsl.prefix(field, term.text)}} for field in ("title", "text")
        ]
    return dsl.any_of(should) if should else None


def _telling(text: str) -> list[str]:
    words = terms(text)
    return [word for word in words if word not in STOP_WORDS] or words


def _scored(field: str, value: str, weight: float) -> Clause:
    return {"term": {field: {"value": value, "boost": round(weight, 3)}}}
