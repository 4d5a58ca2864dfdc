"""What a requirement asks of a person's holdings. Cards and the index are both tested against this."""

from functools import lru_cache
from math import ceil
from typing import NamedTuple, cast

from talentloop.schemas.candidate import DegreeLevel
from talentloop.schemas.requirements import Kind, Requirement
from talentloop.serving.language import certificates, credentials, industries, roles, skills
from talentloop.serving.language.words import terms
from talentloop.serving.profiles.holdings import MOST, Sort, Wanted, key
from talentloop.serving.profiles.qualifications import degree_level, subjects, telling_words
from talentloop.serving.search.query.requirements.bounds import ANY_CLEARANCE
from talentloop.serving.search.query.requirements.things import whereabouts

RADIUS_KM = 50
MOST_PHRASES = 20
"""Each is a query of its own, which OpenSearch tries on every hit."""


class Way(NamedTuple):
    """One way to meet a requirement: by all of these holdings, by a phrase in the text, or by living near a point."""

    holdings: tuple[Wanted, ...] = ()
    phrase: str = ""
    point: tuple[float, float] | None = None


def ways(requirement: Requirement) -> list[Way]:
    """Any one is enough. Years have none, being a number."""
    if requirement.kind == "degree":
        level = min(degree_level(cast(DegreeLevel, name)) for name in requirement.any_of)
        fields = [words for field in requirement.fields if (words := subjects(field))] or [[""]]
        return [Way(tuple(Wanted(key("degree", word), level) for word in words)) for words in fields]
    least = min(ceil(requirement.min_years or 0), MOST)
    return [way for name in requirement.any_of for way in ways_of(requirement.kind, name, least)]


def phrases(requirements: list[Requirement]) -> list[str]:
    """Those that only the index can judge."""
    found = dict.fromkeys(way.phrase for one in requirements for way in ways(one) if way.phrase)
    return list(found)[:MOST_PHRASES]


@lru_cache(10_000)
def ways_of(kind: Kind, name: str, least: int = 0) -> tuple[Way, ...]:
    if kind == "role":
        return tuple(
            _all("role", [f"{role.head} {word}" for word in role.narrowed_by] or [role.head])
            for role in roles.roles_in(name)
        )
    if kind == "certificate":
        usual = certificates.known(name)
        words = [usual] if usual else [f"~{word}" for word in telling_words(name)]
        return (_all("certificate", words),) if words else ()
    if kind == "language":
        return (_all("language", [credentials.language(name)]),)
    if kind == "clearance":
        return (_all("clearance", ["" if name.lower() == ANY_CLEARANCE else credentials.clearance(name)]),)
    if kind == "employer":
        return (_all("employer", words),) if (words := telling_words(name)) else ()
    if kind == "place":
        place = whereabouts(name)
        if place and place.point:
            return (Way(point=place.point),)
        return (_all("place", [place.region or place.country or name]),) if place else ()
    if kind == "industry" and (industry := industries.known(name)):
        return (_all("industry", [industry]),)
    return _skill(name, least)


def _skill(name: str, least: int) -> tuple[Way, ...]:
    if certificates.is_only_paper(name):
        return ways_of("certificate", name)
    listed = Way((Wanted(key("skill", skills.canonical(name)), least),))
    phrase = " ".join(terms(name))
    return (listed,) if skills.known(name) or not phrase else (listed, Way(phrase=phrase))


def _all(sort: Sort, names: list[str]) -> Way:
    return Way(tuple(Wanted(key(sort, name)) for name in names))
