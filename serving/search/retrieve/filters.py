"""A search's filters as OpenSearch clauses."""

from collections.abc import Iterator
from datetime import date
from math import inf
from typing import NamedTuple, get_args

from talentloop.schemas.filters import Comparison, Filters, OneOf, Seniority
from talentloop.serving.language import credentials
from talentloop.serving.profiles import attributes
from talentloop.serving.search.retrieve import dsl, musts
from talentloop.serving.search.retrieve.dsl import Clause


class Condition(NamedTuple):
    label: str
    """As a recruiter would name it."""
    clause: Clause
    needs: tuple[str, Clause] | None = None
    """What a profile must state to pass at all, and the people who state it."""
    attribute: str | None = None


def conditions(filters: Filters, today: date) -> Iterator[Condition]:
    """All but `applied` and `finalists`, which understanding turns into lists of ids."""
    if filters.title:
        yield Condition(f"the title {filters.title}", dsl.title(filters.title), ("title", dsl.has("title")))
    for skill in filters.skills:
        yield Condition(f"the skill {skill}", musts.skill(skill))
    for name in filters.certificates:
        yield Condition(f"the certificate {name}", musts.certificate(name))
    if filters.min_degree:
        stated = "finished degree", musts.min_degree("secondary")
        yield Condition("the degree", musts.min_degree(filters.min_degree), stated)
    if filters.seniority:
        levels = {"terms": {"seniority": [get_args(Seniority).index(one) for one in filters.seniority]}}
        yield Condition("the seniority", levels, ("title that shows a level", dsl.has("seniority")))
    if filters.min_years is not None or filters.max_years is not None:
        stated = "years of experience", dsl.has("years", "years_since")
        yield Condition("the years", dsl.years(filters.min_years, filters.max_years, today), stated)
    for noun, field, wanted, key in (
        ("work authorization", "work_authorization", filters.work_authorization, credentials.authorization),
        ("clearance", "clearances", filters.clearance, credentials.clearance),
        ("language", "languages", filters.languages, credentials.language),
    ):
        for one in wanted:
            yield Condition(f"the {noun} {one}", dsl.is_(field, key(one)), (noun, dsl.has(field)))
    if filters.available_by:
        by = {"range": {"available_from": {"lte": filters.available_by.isoformat()}}}
        yield Condition("the start date", by, ("start date", dsl.has("available_from")))
    if filters.active_since:
        since = {"range": {"active": {"gte": filters.active_since.isoformat()}}}
        yield Condition("the last activity", since, ("date of last activity", dsl.has("active")))
    for areas in filter(None, ([filters.location] if filters.location else [], filters.locations)):
        stated = "location", dsl.has("city_keys", "region", "country", "point", "remote")
        yield Condition("the location", dsl.any_of(map(dsl.area, areas)), stated)
    for name, value in filters.attributes.items():
        excludes_only = isinstance(value, Comparison) and value.gte is None and value.lte is None
        needs = None if excludes_only else (name, {"prefix": {"attributes": attributes.prefix(name)}})
        yield Condition(f"the attribute {name}", attribute(name, value), needs, name)
    if filters.candidate_ids is not None:
        yield Condition("the list of people", {"terms": {"id": filters.candidate_ids}})
    if filters.exclude_ids:
        yield Condition("the people left out", dsl.none_of([{"terms": {"id": filters.exclude_ids}}]))


def attribute(name: str, wanted: OneOf | Comparison) -> Clause:
    if not isinstance(wanted, Comparison):
        listed = wanted if isinstance(wanted, list) else [wanted]
        return {"terms": {"attributes": [attributes.keyword(name, value) for value in listed]}}
    parts = [] if wanted.other_than is None else [dsl.none_of([attribute(name, wanted.other_than)])]
    least, most = wanted.gte, wanted.lte
    if isinstance(least, date) or isinstance(most, date):
        # ISO dates sort as text. The last day's times all sort before "~".
        days = f"{least or '1900-01-01'}", f"{most or '2199-12-31'}~"
        parts.append(dsl.between("attributes", *(attributes.prefix(name) + day for day in days)))
        parts.append(
            dsl.none_of([dsl.between("attributes", *(attributes.ordered(name, n) for n in (-inf, inf)))])
        )
    elif least is not None or most is not None:
        numbers = -inf if least is None else least, inf if most is None else most
        parts.append(dsl.between("attributes", *(attributes.ordered(name, n) for n in numbers)))
    return dsl.all_of(parts)
