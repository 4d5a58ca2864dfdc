"""The one judgement of a requirement against a person. The order, the ticks, L1's features and alerts all use it.

A verdict is a credit: 1 is met, NaN is unknown, and anything under 1 is missed, by more or by less.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from talentloop.schemas.requirements import Kind, Requirement
from talentloop.serving.language import certificates, roles, skills
from talentloop.serving.language.profile import ParsedProfile
from talentloop.serving.language.titles import LEVELS
from talentloop.serving.language.words import terms
from talentloop.serving.profiles.cards import Cards, Column
from talentloop.serving.profiles.holdings import LONG_AGO, NOW, Sort, key
from talentloop.serving.profiles.qualifications import doubted
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.rank.requirements import RADIUS_KM, Way, phrases, ways, ways_of

Mask = NDArray[np.bool_]

SAME_ROLE, RELATED_ROLE, DISTANT_ROLE = 0.7, 0.4, 0.25
"""The title scores from which two jobs are of one kind, are neighbours, and have something in common."""
SAME_TRADE = 0.5
"""The score from which a person still works in a role's trade."""
IN_CHARGE = LEVELS.index("lead")
NEARLY = 0.5
"""The credit for a related role, most of the years, or a degree in another subject."""
COSTS: dict[Kind, float] = {"certificate": 1.3, "clearance": 1.3, "degree": 0.7, "place": 0.8, "years": 0.4}
"""What a missed must adds to the tier, where that is not 1. A licence is harder to make up for than a year."""
UNKNOWN_SHARE, THIN_SHARE = 0.9, 0.3
"""Of that cost, for an unknown; and for someone in the role whose profile is too thin to name any skill or licence."""
ANOTHER_TRADE = 1.0
"""Added for someone who shows nothing of the trade: not even a distant role, and none of the skills or licences asked.
For "chef who speaks Spanish", a chef without Spanish is nearer than a designer with it."""
IN_THE_ROLE, WORDED_MANY_WAYS = 0.4, 0.8
"""For a skill that the role already asks; and for one of several words, which a résumé may put otherwise."""
MUSTS_TO_A_ROLE = 2.5
"""Among many skills, the role weighs as much as one must in this many."""


def columns(intent: Intent, cards: Cards, retrieval: Mapping[str, Column], day: float) -> dict[str, Column]:
    """Each requirement's verdict, and what follows from them.

    `tier` is 0 for those who meet every must, and grows with the distance. `fit` is from 0 to 1.
    """
    requirements = intent.requirements
    verdicts = [_verdict(one, intent, cards, retrieval, day) for one in requirements]
    musts = [
        (one, verdict) for one, verdict in zip(requirements, verdicts, strict=True) if one.need != "nice"
    ]
    nice = [verdict for one, verdict in zip(requirements, verdicts, strict=True) if one.need == "nice"]
    tier, in_role = np.zeros(len(cards), np.float32), holds_the_role(requirements, verdicts)
    tier += ANOTHER_TRADE * in_another_trade(requirements, verdicts)
    for one, verdict in musts:
        tier += added(one, [must for must, _ in musts], verdict, in_role)
    found = {
        "tier": tier.round(2),
        "musts_met": _share([verdict for _, verdict in musts], len(cards)),
        "nice_met": _share(nice, len(cards)),
    }
    found["fit"] = _fit(intent, cards, found["tier"], found["nice_met"])
    if asks_a_title_alone(intent):  # how near a missed title is, the ranker tells more finely
        found["tier"] = np.sign(found["tier"])
    return found | {verdict_name(at): verdict for at, verdict in enumerate(verdicts)}


def verdict_name(requirement: int) -> str:
    return f"verdict {requirement}"


def phrase_name(phrase: str) -> str:
    """Of the column that says who has a skill outside the vocabulary. Without it, they are unknown."""
    return f"phrase {phrase}"


def phrase_columns(intent: Intent, profiles: Sequence[ParsedProfile]) -> dict[str, Column]:
    """Those columns as the index would give them, for people who are judged outside it."""

    def has(profile: ParsedProfile, phrase: str) -> bool:
        return f" {phrase} " in f" {profile.fields.get('text', '')} " and not any(
            f" {phrase} " in f" {words} " for words in doubted(profile)
        )

    return {
        phrase_name(phrase): np.array([has(one, phrase) for one in profiles], np.float32)
        for phrase in phrases(intent.requirements)
    }


def asks_a_title_alone(intent: Intent) -> bool:
    """Whether every must is a part of the title, as in "Java developer"."""
    named = skills.in_item(intent.preferences.title or "")
    return all(
        one.need == "must" and (one.kind == "role" or (one.kind == "skill" and one.any_of[0] in named))
        for one in intent.requirements
        if one.need != "nice"
    )


def holds_the_role(requirements: Sequence[Requirement], verdicts: Sequence[Column]) -> Mask:
    """Nobody, where none is asked."""
    pairs = zip(requirements, verdicts, strict=True)
    asked = [verdict == 1 for one, verdict in pairs if one.kind == "role" and one.need != "exclude"]
    return np.asarray(np.any(asked, axis=0))


def added(one: Requirement, musts: list[Requirement], verdict: Column, in_role: Mask) -> NDArray[Any]:
    """What one of the musts adds to each person's tier."""
    unknown = np.where(in_role & (one.kind in ("skill", "certificate")), THIN_SHARE, UNKNOWN_SHARE)
    return _cost(one, musts) * np.where(np.isnan(verdict), unknown, 1 - verdict)


def in_another_trade(requirements: Sequence[Requirement], verdicts: Sequence[Column]) -> Mask:
    """Nobody, where the role is no must."""
    musts = [(one.kind, v) for one, v in zip(requirements, verdicts, strict=True) if one.need == "must"]
    far = [verdict == 0 for kind, verdict in musts if kind == "role"]
    signs = [verdict >= NEARLY for kind, verdict in musts if kind in ("skill", "certificate", "industry")]
    return np.asarray(np.any(far, axis=0) & ~np.any(signs, axis=0))


def is_in_the_role(skill: Requirement, musts: list[Requirement]) -> bool:
    titles = [title for must in musts if (must.kind, must.need) == ("role", "must") for title in must.any_of]
    return any(role.narrows_to(skill.any_of[0]) for title in titles for role in roles.roles_in(title))


def likeness(role: Requirement, intent: Intent, cards: Cards) -> tuple[NDArray[Any], NDArray[Any]]:
    """In meaning, to the role: of each person's current title, and of their whole profile."""
    vectors = [intent.role_vectors.get(name, intent.title_vector) for name in role.any_of]
    return (
        np.max([np.vecdot(cards.title_vectors, vector) for vector in vectors], axis=0),
        np.max([np.vecdot(cards.profile_vectors, vector) for vector in vectors], axis=0),
    )


def only_helps(role: Requirement, cards: Cards) -> Mask:
    """Who is an assistant, an intern or the like, where the role is not."""
    return _says(cards, "helper") & (not any(map(roles.is_helper, role.any_of)))


def held_lately(role: Requirement, cards: Cards) -> NDArray[np.int8]:
    """When each person last held a title with the role's words, from `LONG_AGO` to `NOW`; -1 for never."""
    lately = np.full(len(cards), -1, np.int8)
    for way in ways(role):
        lately = np.maximum(lately, np.min([cards.marks(wanted.key) for wanted in way.holdings], axis=0))
    return lately


def _cost(one: Requirement, musts: list[Requirement]) -> float:
    if one.kind == "role":
        skilled = [must for must in musts if must.kind == "skill" and not is_in_the_role(must, musts)]
        return max(1, (1 + len(skilled)) / MUSTS_TO_A_ROLE)
    if (one.kind, one.need) != ("skill", "must"):
        return COSTS.get(one.kind, 1)
    if is_in_the_role(one, musts):
        return IN_THE_ROLE
    return WORDED_MANY_WAYS if all(len(terms(name)) > 1 for name in one.any_of) else 1


def _verdict(
    one: Requirement, intent: Intent, cards: Cards, retrieval: Mapping[str, Column], day: float
) -> Column:
    if one.kind == "years":
        credit = _years(one, cards.years(day))
    elif one.kind == "role":
        credit = _role(one, intent, cards)
    else:
        credit = _holding(one, cards, retrieval)
    # An exclusion is met by whoever does not show the thing.
    return np.asarray(credit != 1 if one.need == "exclude" else credit, np.float32)


def _years(one: Requirement, years: NDArray[Any]) -> NDArray[Any]:
    least, most = one.min_years or 0, np.inf if one.max_years is None else one.max_years
    nearly = (years >= 0.6 * least) & (years <= 1.5 * most + 1)
    return np.select(
        [np.isnan(years), (years >= least - 1e-4) & (years <= most + 1e-4), nearly], [np.nan, 1, NEARLY], 0
    )


def _role(one: Requirement, intent: Intent, cards: Cards) -> NDArray[Any]:
    """By the words of any title held, or by the meaning of the current one. An exclusion reads only today's words."""
    lately = held_lately(one, cards)
    if one.need == "exclude":
        return np.asarray(lately == NOW)
    (score, profile), helper = likeness(one, intent, cards), only_helps(one, cards)
    # Under a title such as "Consultant", only the rest of the profile tells the trade.
    trade = np.maximum(score, profile)
    # Someone who held it many jobs ago and has left the trade since is only near it.
    worded = (lately > LONG_AGO) | ((lately == LONG_AGO) & (trade >= SAME_TRADE))
    related = (lately == LONG_AGO) | (trade >= np.where(helper, SAME_ROLE, RELATED_ROLE))
    same = (score >= SAME_ROLE) & ~helper
    if all(map(roles.is_in_charge, one.any_of)):  # the encoder is blind to rank
        same &= (cards.fact("seniority") >= IN_CHARGE) | (cards.marks(key("role", "manager")) == NOW)
    grades = [worded | same, related, score == 0, trade >= DISTANT_ROLE]
    return np.select(grades, [1, NEARLY, np.nan, NEARLY / 2], 0)


def _holding(one: Requirement, cards: Cards, retrieval: Mapping[str, Column]) -> NDArray[Any]:
    def by(options: Sequence[Way]) -> Mask:
        met = np.zeros(len(cards), bool)
        for way in options:
            met |= _follows(way, one, cards, retrieval)
        return met

    options = ways(one)
    credit = np.where(_could_tell(one, options, cards, retrieval), 0, np.nan)
    if one.kind == "degree":
        credit[by(ways(one.model_copy(update={"fields": []})))] = NEARLY
    elif one.min_years:
        for way in (way for name in one.any_of for way in ways_of("skill", name) if way.holdings):
            marks = cards.marks(way.holdings[0].key)
            credit = np.select([marks > 0, marks == 0], [NEARLY, np.nan], credit)
    return np.where(by(options), 1, credit)


def _follows(way: Way, one: Requirement, cards: Cards, retrieval: Mapping[str, Column]) -> Mask:
    if way.point:
        return cards.km_from(way.point) <= (one.radius_km or RADIUS_KM)
    if way.phrase:
        return np.asarray(retrieval.get(phrase_name(way.phrase), np.zeros(len(cards))) == 1)
    return np.asarray(
        np.all([cards.marks(wanted.key) >= wanted.least << 2 for wanted in way.holdings], axis=0)
    )


def _could_tell(one: Requirement, options: list[Way], cards: Cards, retrieval: Mapping[str, Column]) -> Mask:
    """Whose profile says enough that not showing the thing is a miss."""
    if not options or any(way.phrase and phrase_name(way.phrase) not in retrieval for way in options):
        return np.zeros(len(cards), bool)
    if any(way.point for way in options):
        return ~np.isnan(cards.fact("lat"))
    if one.kind == "certificate" or (
        one.kind == "skill" and any(map(certificates.is_only_paper, one.any_of))
    ):
        return _says(cards, "certificate") | _says(cards, "skill")
    assert one.kind != "years"
    return _says(cards, "skill" if one.kind == "industry" else one.kind)


def _says(cards: Cards, sort: Sort) -> Mask:
    return cards.marks(key(sort)) >= 0


def _share(verdicts: list[Column], people: int) -> Column:
    return np.asarray(
        np.mean(np.array(verdicts) == 1, axis=0) if verdicts else np.full(people, np.nan), np.float32
    )


def _fit(intent: Intent, cards: Cards, tier: Column, nice_met: Column) -> Column:
    """Reads the job and the person alone: no rank, no share of the best score, and nobody's feedback."""
    alike = np.vecdot(
        cards.profile_vectors, intent.vector if intent.job_vector is None else intent.job_vector
    )
    alike = alike.clip(0, 1)
    quality = np.where(np.isnan(nice_met), alike, 0.7 * alike + 0.3 * nice_met)
    if intent.has_musts:
        quality = np.where(tier == 0, 0.5 + quality / 2, (0.5 + quality / 2) * 0.49 / (1 + tier / 2))
    return np.asarray(quality, np.float32)
