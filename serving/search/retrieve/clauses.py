"""A query as OpenSearch clauses: what must hold, and what scores."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.filters import Area, Filters
from talentloop.schemas.search import Preferences
from talentloop.serving.language import credentials, places, skills
from talentloop.serving.language.asking import LONG_BOX_WORDS
from talentloop.serving.language.box import Node, Term, parse
from talentloop.serving.language.description import without_years
from talentloop.serving.language.folding import HAN, fold
from talentloop.serving.language.words import STOP_WORDS, TOKEN, split_prefix, stems, terms
from talentloop.serving.language.years import in_years

Clause = dict[str, Any]

HARD_CLAUSES = 850
"""OpenSearch takes 1,024 in all, and the scoring query needs the rest."""
SCORED_TERMS = 60
SCORED_TITLE_TERMS = 12
SCORED_SKILLS = 8
SCORED_PREFIXES = 10
PHRASE_PREFIX_ENDINGS = 200
ROUNDING = 0.001
"""Years are stored to four places; a bound must not turn on the last of them."""

TITLE_WEIGHT = 0.5
TITLE_STEM_WEIGHT = 1.0
EARLIER_TITLE_WEIGHT = 0.4
SKILL_WEIGHT = 0.6
KEYWORD_WEIGHT = 0.6

_NOBODY: Clause = {"match_none": {}}


def hard(text: str | None, filters: Sequence[Filters], today: date) -> list[Clause]:
    """The filters, and what the search box requires or bans. Every retriever applies all of them."""
    clauses = [_condition(node) for node in parse(text).conditions]
    clauses += [clause for one in filters for clause in _filters(one, today)]
    if (count := _size(clauses)) > HARD_CLAUSES:
        raise InvalidInput(
            f"The search text and the filters come to {count:,} conditions, and at most {HARD_CLAUSES} are allowed. "
            "Remove some, or split the search."
        )
    return clauses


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
        should += [{"constant_score": {"filter": _prefix(field, term.text)}} for field in ("title", "text")]
    return _any(should) if should else None


def _telling(text: str) -> list[str]:
    words = terms(text)
    return [word for word in words if word not in STOP_WORDS] or words


def _scored(field: str, value: str, weight: float) -> Clause:
    return {"term": {field: {"value": value, "boost": round(weight, 3)}}}


def _condition(node: Node) -> Clause:
    if isinstance(node, Term):
        return _term(node)
    parts = [_condition(part) for part in node.parts]
    if node.kind == "any":
        return _any(parts)
    return {"bool": {"must_not" if node.kind in ("none", "without") else "filter": parts}}


def _term(term: Term) -> Clause:
    field = term.field if term.field in ("title", "company") else "text"
    if term.prefix:
        return _prefix(field, term.text)
    if term.field == "skill":
        return _skill(term.text)
    skill = skills.known(term.text) if field == "text" else None
    if skill and skills.is_everyday(term.text) and len(term.text) <= 2:
        return _is("skills", skill)
    phrase = _phrase(field, term.text)
    return _any([phrase, _is("skills", skill)]) if skill else phrase


def _phrase(field: str, text: str) -> Clause:
    words = " ".join(terms(text))
    if re.fullmatch(f"[{HAN}]", words):
        # Chinese is indexed in pairs of characters.
        return {"regexp": {field: f".?{words}.?"}}
    return {"match_phrase": {field: words}} if words else _NOBODY


def _prefix(field: str, text: str) -> Clause:
    """The last word as a beginning. It may also be whole, or end inside a German compound."""
    last = TOKEN.findall(fold(text))[-1]
    if re.match(f"[{HAN}]", last):
        return _phrase(field, text)
    before = terms(text)[: -len(terms(last)) or None]
    options = [_phrase(field, text)]
    for ending in filter(None, (last, split_prefix(last))):
        words = " ".join([*before, ending])
        phrase = {field: {"query": words, "max_expansions": PHRASE_PREFIX_ENDINGS}}
        options.append({"match_phrase_prefix": phrase} if " " in words else {"prefix": {field: words}})
    return _any(options)


def _skill(name: str) -> Clause:
    """A built-in skill was found when the profile was read; any other is looked for as a phrase."""
    skill = skills.known(name)
    return _is("skills", skill) if skill else _phrase("text", name)


def _filters(filters: Filters, today: date) -> Iterator[Clause]:
    if filters.title:
        yield _title(filters.title)
    yield from map(_skill, filters.skills)
    if filters.min_years is not None or filters.max_years is not None:
        least = (filters.min_years or 0) - ROUNDING
        most = (1000 if filters.max_years is None else filters.max_years) + ROUNDING
        now = in_years(today)
        yield _any([_between("years", least, most), _between("years_since", now - most, now - least)])
    yield from (
        _is("work_authorization", credentials.authorization(one)) for one in filters.work_authorization
    )
    yield from (_is("clearances", credentials.clearance(one)) for one in filters.clearance)
    yield from (_is("languages", credentials.language(one)) for one in filters.languages)
    if filters.available_by:
        yield {"range": {"available_from": {"lte": filters.available_by.isoformat()}}}
    if filters.location:
        yield from _location(filters.location)
    for name, values in filters.attributes.items():
        listed = values if isinstance(values, list) else [values]
        yield {"terms": {"attributes": [credentials.attribute(name, value) for value in listed]}}
    if filters.candidate_ids is not None:
        yield {"terms": {"id": filters.candidate_ids}}
    if filters.exclude_ids:
        yield {"bool": {"must_not": [{"terms": {"id": filters.exclude_ids}}]}}


def _title(title: str) -> Clause:
    """Each word, in any order: "data engineer" passes "Engineer, Data Platform"."""
    parts = [_phrase("title", word) for word in title.split() if terms(word)]
    return {"bool": {"filter": parts}} if parts else _NOBODY


def _location(area: Area) -> Iterator[Clause]:
    place = places.stated(area.city, area.region, area.country)
    inside: list[Clause] = [_is("country", place.country or "")] if place.country or area.country else []
    if area.radius_km:
        point = place.point if area.lat is None or area.lon is None else (area.lat, area.lon)
        if point is None:
            where = ", ".join(filter(None, (area.city, area.region, area.country)))
            raise InvalidInput(
                f'No town of 5,000 people or more is known as "{where}", and `radius_km` needs a centre. '
                "Check the spelling and the country, name a larger town nearby, or give `lat` and `lon`."
            )
        circle = {
            "geo_distance": {
                "distance": f"{max(area.radius_km, 0.001):f}km",
                "point": {"lat": point[0], "lon": point[1]},
            }
        }
        # Beside a city, the country only says which city is meant, so the circle may cross a border.
        inside = [circle] if area.city else [circle, *inside]
    else:
        if area.city:
            inside.append({"terms": {"city_keys": list(place.cities)}})
        if place.region or area.region:
            region = _is("region", place.region or "")
            # Beside a city, a region that cannot be inferred from it only tells namesakes apart.
            unstated = {"bool": {"must_not": [{"exists": {"field": "region"}}]}}
            lenient = place.point and not places.is_known_region(place.region or "")
            inside.append(_any([region, unstated]) if lenient else region)
    if area.remote and inside:
        yield _any([{"bool": {"filter": inside}}, _is("remote", True)])
    elif area.remote:
        yield _is("remote", True)
    else:
        yield from inside


def _is(field: str, value: str | bool) -> Clause:
    return {"term": {field: value}}


def _between(field: str, least: float, most: float) -> Clause:
    return {"range": {field: {"gte": least, "lte": most}}}


def _any(clauses: list[Clause]) -> Clause:
    return {"bool": {"should": clauses, "minimum_should_match": 1}}


def _size(clauses: list[Clause]) -> int:
    """Clauses as Lucene counts them. A ban adds one, for everybody it is taken from."""
    total = 0
    for clause in clauses:
        group = clause.get("bool", {})
        inner = group.get("filter") or group.get("should") or group.get("must_not")
        total += _size(inner) + ("must_not" in group) if inner else 1
    return total
