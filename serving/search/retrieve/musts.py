"""Clauses for what a person has: the index's side of `rank.judge`, from the same conditions."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from talentloop.schemas.candidate import DegreeLevel
from talentloop.schemas.requirements import Requirement
from talentloop.serving.profiles.cards import Column
from talentloop.serving.profiles.holdings import EARLIER, NOW, Wanted, term
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.rank.judge import phrase_name
from talentloop.serving.search.rank.requirements import RADIUS_KM, Way, phrases, ways, ways_of
from talentloop.serving.search.retrieve import dsl
from talentloop.serving.search.retrieve.dsl import Clause

TENTH = 0.1
"""Years are judged as they are shown, to a tenth."""


def clauses(intent: Intent, today: date) -> list[Clause]:
    """Everyone who meets the musts passes them all. The role is left out: its meaning is judged on cards."""
    musts = [one for one in intent.requirements if one.need != "nice"]
    return [met(one, today) for one in musts if (one.kind, one.need) != ("role", "must")]


def certain(intent: Intent, today: date) -> list[Clause]:
    """Everyone who passes them all meets the musts."""
    return [met(one, today) for one in intent.requirements if one.need != "nice"]


def skill(name: str) -> Clause:
    return dsl.any_of(map(_way, ways_of("skill", name)))


def certificate(name: str) -> Clause:
    return dsl.any_of(map(_way, ways_of("certificate", name)))


def min_degree(level: DegreeLevel) -> Clause:
    return dsl.any_of(map(_way, ways(Requirement(kind="degree", any_of=[level]))))


def naming(intent: Intent) -> list[Clause]:
    """A filter that everyone passes. It has each hit name the wanted skills outside the vocabulary that they have.

    Those are on no card.
    """
    named = [
        {"constant_score": {"filter": _way(Way(phrase=phrase)), "_name": str(at)}}
        for at, phrase in enumerate(phrases(intent.requirements))
    ]
    return [{"bool": {"filter": [dsl.EVERYBODY], "should": named}}] if named else []


def named_columns(intent: Intent, named: Sequence[Sequence[str]]) -> dict[str, Column]:
    """What each hit named, as the columns that `judge` reads."""
    wanted = phrases(intent.requirements)
    table = np.zeros((len(wanted), len(named)), np.float32)
    for row, names in enumerate(named):
        for name in names:
            table[int(name), row] = 1
    return dict(zip(map(phrase_name, wanted), table, strict=True))


def met(one: Requirement, today: date) -> Clause:
    """Passes those who meet one requirement; a role, by the words of the last three titles."""
    if one.kind == "years":
        has = dsl.years(
            (one.min_years or 0) - TENTH / 2,
            None if one.max_years is None else one.max_years + TENTH / 2,
            today,
        )
    elif one.kind == "role":
        times = [NOW] if one.need == "exclude" else [EARLIER, NOW]
        has = dsl.any_of(
            dsl.all_of(
                {"terms": {"holdings": [term(word.key | time) for time in times]}} for word in way.holdings
            )
            for way in ways(one)
        )
    else:
        has = dsl.any_of(_way(way, one.radius_km or RADIUS_KM) for way in ways(one))
    return dsl.none_of([has]) if one.need == "exclude" else has


def _way(way: Way, radius_km: float = RADIUS_KM) -> Clause:
    if way.point:
        return dsl.within(way.point, radius_km)
    if way.phrase:
        text, lacks = ({"match_phrase": {field: way.phrase}} for field in ("text", "lacks"))
        return {"bool": {"filter": [text], "must_not": [lacks]}}
    return _holds(way.holdings)


def _holds(holdings: Sequence[Wanted]) -> Clause:
    return dsl.all_of({"terms": {"holdings": wanted.terms}} for wanted in holdings)
