"""Small builders of OpenSearch clauses, over text that is analysed as profiles are."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Any

from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.filters import Area
from talentloop.serving.language import places
from talentloop.serving.language.folding import HAN, fold
from talentloop.serving.language.words import TOKEN, split_prefix, terms
from talentloop.serving.language.years import in_years

Clause = dict[str, Any]

PHRASE_PREFIX_ENDINGS = 200
SPAN_PREFIX_ENDINGS = 100
ROUNDING = 0.001
"""Years are stored to four places; a bound must not turn on the last of them."""
NOBODY: Clause = {"match_none": {}}
EVERYBODY: Clause = {"match_all": {}}


def is_(field: str, value: str | bool) -> Clause:
    return {"term": {field: value}}


def has(*fields: str) -> Clause:
    """People for whom any of these fields is known."""
    return any_of({"exists": {"field": field}} for field in fields)


def between(field: str, least: float | str, most: float | str) -> Clause:
    return {"range": {field: {"gte": least, "lte": most}}}


def any_of(clauses: Iterable[Clause]) -> Clause:
    listed = list(clauses)
    if len(listed) < 2:
        return listed[0] if listed else NOBODY
    return {"bool": {"should": listed, "minimum_should_match": 1}}


def all_of(clauses: Iterable[Clause]) -> Clause:
    listed = list(clauses)
    if len(listed) < 2:
        return listed[0] if listed else EVERYBODY
    return {"bool": {"filter": listed}}


def none_of(clauses: Iterable[Clause]) -> Clause:
    return {"bool": {"must_not": list(clauses)}}


def phrase(field: str, text: str, slop: int = 0) -> Clause:
    words = " ".join(terms(text))
    if re.fullmatch(f"[{HAN}]", words):
        # Chinese is indexed in pairs of characters.
        return {"regexp": {field: f".?{words}.?"}}
    return {"match_phrase": {field: {"query": words, "slop": slop}}} if words else NOBODY


def prefix(field: str, text: str) -> Clause:
    """The last word as a beginning. It may also be whole, or end inside a German compound."""
    last = TOKEN.findall(fold(text))[-1]
    if re.match(f"[{HAN}]", last):
        return phrase(field, text)
    before = terms(text)[: -len(terms(last)) or None]
    options = [phrase(field, text)]
    for ending in filter(None, (last, split_prefix(last))):
        words = " ".join([*before, ending])
        open_ended = {field: {"query": words, "max_expansions": PHRASE_PREFIX_ENDINGS}}
        options.append({"match_phrase_prefix": open_ended} if " " in words else {"prefix": {field: words}})
    return any_of(options)


def title(text: str) -> Clause:
    """Each word, in any order: "data engineer" passes "Engineer, Data Platform"."""
    parts = [phrase("title", word) for word in text.split() if terms(word)]
    return all_of(parts) if parts else NOBODY


def years(least: float | None, most: float | None, today: date) -> Clause:
    low, high = (least or 0) - ROUNDING, (1000 if most is None else most) + ROUNDING
    now = in_years(today)
    return any_of([between("years", low, high), between("years_since", now - high, now - low)])


def within(point: tuple[float, float], km: float) -> Clause:
    return {
        "geo_distance": {"distance": f"{max(km, 0.001):f}km", "point": {"lat": point[0], "lon": point[1]}}
    }


def area(wanted: Area) -> Clause:
    place = places.stated(wanted.city, wanted.region, wanted.country)
    inside = [is_("country", place.country or "")] if place.country or wanted.country else []
    if wanted.radius_km:
        point = place.point if wanted.lat is None or wanted.lon is None else (wanted.lat, wanted.lon)
        if point is None:
            where = ", ".join(filter(None, (wanted.city, wanted.region, wanted.country)))
            raise InvalidInput(
                f'No place is known as "{where}", and a radius needs a centre. '
                "Check the spelling, add the region or country, name a larger town nearby, or give `lat` and `lon`."
            )
        # Beside a city, the country only says which city is meant, so the circle may cross a border.
        inside = [within(point, wanted.radius_km), *([] if wanted.city else inside)]
    else:
        if wanted.city:
            inside.append({"terms": {"city_keys": list(place.cities)}})
        if place.region or wanted.region:
            region = is_("region", place.region or "")
            # Beside a city, a region that cannot be inferred from it only tells namesakes apart.
            lenient = place.point and not places.is_known_region(place.region or "")
            inside.append(any_of([region, none_of([has("region")])]) if lenient else region)
    if wanted.remote:
        return any_of([all_of(inside), is_("remote", True)]) if inside else is_("remote", True)
    return all_of(inside)


def size(clauses: list[Clause]) -> int:
    """Clauses as Lucene counts them. A ban adds one, for everybody it is taken from."""
    total = 0
    for clause in clauses:
        group = clause.get("bool") or clause.get("span_near") or clause.get("span_or") or {}
        inner = [one for kind in ("filter", "should", "must_not", "clauses") for one in group.get(kind, ())]
        total += (
            size(inner) + ("must_not" in group)
            if inner
            else SPAN_PREFIX_ENDINGS
            if "span_multi" in clause
            else 1
        )
    return total
