"""A response shows both `preferences` and `requirements`. Whichever comes back edited, the other follows."""

from zlib import crc32

from talentloop.schemas import limits
from talentloop.schemas.requirements import ALTERNATIVE_CHARACTERS, MOST_REQUIREMENTS, Requirement
from talentloop.schemas.search import Preferences
from talentloop.serving.language import certificates, skills
from talentloop.serving.language.skills import built_in
from talentloop.serving.language.titles import LEVELS, seniority
from talentloop.serving.search.query.requirements.reading import of_title


def stamp(preferences: Preferences) -> str:
    as_sent_back = Preferences.model_validate(preferences.model_dump())
    return f"{crc32(as_sent_back.model_dump_json().encode()):08x}"


def preferences_after(requirements: list[Requirement], before: Preferences) -> Preferences:
    wanted = [one for one in requirements if one.need != "exclude"]
    roles = [name for one in wanted if one.kind == "role" for name in one.any_of]
    # "ICU nurse" stays the title while the role is "nurse" and intensive care is still asked for.
    asked = {name for one in wanted for name in one.any_of}
    parts = of_title(before.title, built_in(), "must") if before.title else []
    unchanged = parts and all(asked.issuperset(one.any_of) for one in parts)
    title = before.title if unchanged else next(iter(roles), None)
    level = seniority(title or "")
    return Preferences(
        title=title,
        seniority=before.seniority if unchanged or level is None else LEVELS[level],
        skills=_skills(wanted, []),
        years=_years(wanted),
        keywords=before.keywords,
    )


def agreeing(preferences: Preferences, requirements: list[Requirement]) -> Preferences:
    """With the years and every skill that the requirements ask for, so that an edit of either starts from the same."""
    wanted = [one for one in requirements if one.need != "exclude"]
    return preferences.model_copy(
        update={"skills": _skills(wanted, preferences.skills), "years": _years(wanted)}
    )


def requirements_after(preferences: Preferences, before: list[Requirement]) -> list[Requirement]:
    """The title, skills and years are the preferences'. A skill keeps its need, and a new one is nice to have."""
    listed = {_key(skill): skill for skill in preferences.skills}
    found = of_title(preferences.title, built_in(), "must")[:1] if preferences.title else []
    years = next((one for one in before if one.kind == "years" and one.need != "exclude"), None)
    if years and years.min_years == preferences.years:
        found.append(years)  # with its upper bound, which preferences cannot hold
    elif preferences.years:
        found.append(
            Requirement(kind="years", min_years=preferences.years, need=years.need if years else "nice")
        )
    for one in before:
        if one.need == "exclude" or one.kind not in ("role", "skill", "certificate", "years"):
            found.append(one)
        elif one.kind != "role" and (names := [name for name in one.any_of if _key(name) in listed]):
            found.append(one.model_copy(update={"any_of": names}))
    return with_skills(found, preferences.skills)


def with_skills(requirements: list[Requirement], names: list[str]) -> list[Requirement]:
    """Adds, as nice to have, the skills that no requirement names."""
    asked = {_key(name) for one in requirements for name in one.any_of}
    more = [
        Requirement(kind="skill", any_of=[name[:ALTERNATIVE_CHARACTERS]], need="nice")
        for name in names
        if _key(name) not in asked
    ]
    return [*requirements, *more][:MOST_REQUIREMENTS]


def _skills(wanted: list[Requirement], first: list[str]) -> list[str]:
    named = [name for one in wanted if one.kind in ("skill", "certificate") for name in one.any_of]
    return list(dict.fromkeys([*first, *map(skills.canonical, named)]))[: limits.FILTER_ITEMS]


def _years(wanted: list[Requirement]) -> float | None:
    return next((one.min_years for one in wanted if one.kind == "years"), None)


def _key(name: str) -> str:
    return (certificates.known(name) or skills.canonical(name)).casefold()
