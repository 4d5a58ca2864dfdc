"""Facets: the commonest values among the best people, each with the filter that a click sets and its count."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from talentloop.schemas.filters import Filters, Seniority
from talentloop.schemas.response import FacetValue
from talentloop.schemas.search import Facet
from talentloop.serving.profiles import attributes
from talentloop.serving.search.funnel import Funnel, Ranked
from talentloop.serving.search.retrieve import dsl
from talentloop.serving.search.retrieve.filters import conditions

VALUES = 15
BEST_PEOPLE = 200
"""Those whose values are offered. Further down, a small pool holds every other trade."""
ATTRIBUTE = "attributes."
_PLACES = ("city", "country")
_YEARS = {"0-2": (0, 1.99), "2-5": (2, 4.99), "5-10": (5, 9.99), "10-20": (10, 19.99), "20+": (20, None)}


async def facets(names: Sequence[Facet], funnel: Funnel, ranked: Ranked) -> dict[str, list[FacetValue]]:
    if not names:
        return {}
    values = await _values(names, funnel, ranked)
    # A click narrows the search, except on a place or an attribute, where it replaces the one that was set.
    groups: dict[str, list[str]] = {}
    for name in values:
        groups.setdefault(_replaced(name, ranked.intent.query.filters or Filters()), []).append(name)
    counted = await asyncio.gather(
        *(
            _counted({name: values[name] for name in some}, field, funnel, ranked)
            for field, some in groups.items()
        )
    )
    found = {name: each for some in counted for name, each in some.items()}
    return {name: found[name] for name in names}


async def _values(names: Sequence[Facet], funnel: Funnel, ranked: Ranked) -> dict[str, list[str]]:
    best = ranked.cards.take(np.arange(len(ranked.cards))[: BEST_PEOPLE if ranked.intent.wanted else None])
    terms: dict[str, dict[str, Any]] = {}
    for name in names:
        if name in ("skills", "languages", *_PLACES):
            terms[name] = {"field": name, "size": VALUES}
        elif name.startswith(ATTRIBUTE):
            start = attributes.prefix(name.removeprefix(ATTRIBUTE))
            escaped = "".join(one if one.isalnum() else f"\\{one}" for one in start)
            terms[name] = {"field": "attributes", "size": VALUES, "include": f"{escaped}.*"}
    numbered = {str(n): how for n, how in enumerate(terms.values())}
    found = await funnel.index.commonest(numbered, [{"terms": {"ref": best.refs.tolist()}}])
    values = {name: [key.rpartition("\x1f")[2] for key in found[str(n)]] for n, name in enumerate(terms)}
    if "title" in names:
        titles = Counter(best.words(row).title.casefold() for row in range(len(best)))
        del titles[""]
        values["title"] = [title for title, _ in titles.most_common(VALUES)]
    fixed = {"seniority": list(get_args(Seniority)), "years": list(_YEARS)}
    return values | {name: fixed[name] for name in names if name in fixed}


def _replaced(facet: str, filters: Filters) -> str:
    """The field that a click replaces, where it is set. Empty where the click only narrows."""
    if facet in _PLACES:
        return "location" if filters.location else ""
    return "attributes" if facet.startswith(ATTRIBUTE) and filters.attributes else ""


async def _counted(
    values: dict[str, list[str]], replaced: str, funnel: Funnel, ranked: Ranked
) -> dict[str, list[FacetValue]]:
    own, today = ranked.intent.query.filters or Filters(), funnel.index.today
    hard = funnel.hard.copy()
    for one in conditions(Filters.model_construct(**_only(own, replaced)), today):
        hard.remove(one.clause)
    clicks = [(name, value, _click(name, value, own)) for name, some in values.items() for value in some]
    each = [dsl.all_of(one.clause for one in conditions(Filters(**click), today)) for _, _, click in clicks]
    counts = await funnel.index.counts(hard, each, float("inf") if replaced else ranked.total)
    found: dict[str, list[FacetValue]] = {name: [] for name in values}
    for (name, value, click), count in zip(clicks, counts, strict=True):
        if count:
            found[name].append(FacetValue(value=value, count=count, filters=click))
    for name in found.keys() - {"seniority", "years"}:
        found[name].sort(key=lambda one: -one.count)
    return found


def _only(filters: Filters, field: str) -> dict[str, Any]:
    return {field: getattr(filters, field)} if field else {}


def _click(facet: str, value: str, filters: Filters) -> dict[str, Any]:
    if facet in ("skills", "languages"):
        return {facet: list(dict.fromkeys([*getattr(filters, facet), value]))[-100:]}
    if facet == "title":
        return {
            "title": " ".join(dict.fromkeys([*(filters.title or "").casefold().split(), *value.split()]))[
                :1000
            ]
        }
    if facet == "seniority":
        return {"seniority": [value]}
    if facet == "years":
        least, most = _YEARS[value]
        bounds = [bound for bound in (most, filters.max_years) if bound is not None]
        return {"min_years": max(least, filters.min_years or 0), "max_years": min(bounds, default=None)}
    if facet in _PLACES:
        country = filters.location.country if filters.location and not filters.location.radius_km else None
        return {"location": ({"country": country} if country else {}) | {facet: value}}
    held = filters.model_dump(mode="json", exclude_defaults=True).get("attributes", {})
    return {"attributes": held | {facet.removeprefix(ATTRIBUTE): value}}
