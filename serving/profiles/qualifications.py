"""What a person has, settled once when their profile is indexed: having, not mentioning."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple, get_args

from talentloop.schemas.candidate import DegreeLevel, Education
from talentloop.schemas.reading import SkillUse
from talentloop.serving.language import certificates, credentials, having, industries, roles, skills
from talentloop.serving.language.cues import HAS_HAN
from talentloop.serving.language.profile import GAP, ParsedProfile
from talentloop.serving.language.words import STOP_WORDS, stems, terms
from talentloop.serving.profiles.holdings import ANY, EARLIER, LONG_AGO, MARKS, NOW, Sort, indexed, key, mark

MAPPING: dict[str, Any] = {
    "holdings": {"type": "keyword", "doc_values": False},
    # What the text names and the person does not have, for skills outside the vocabulary.
    "lacks": {"type": "text", "analyzer": "terms", "norms": False},
}
FULL_BYTES = 300
"""A profile with this much text would have named a skill or a licence that the person has."""
MOST_SKILLS = 300
MOST_JOBS = 12
_LEGAL_FORMS = frozenset(
    terms("inc llc ltd corp corporation co company gmbh ag kg se sa sl plc group name 有限公司")
)
_COMMON_WORDS = {"English": (" and ", " the "), "German": (" und ", " der "), "Spanish": (" y ", " de ")}


class Qualifications(NamedTuple):
    skills: list[str]
    """The profile's, with a licence among them only if it is held."""
    holdings: list[int]
    fields: dict[str, Any]
    """For the index: those of `MAPPING`, and the profile's own where having changes them."""


def qualifications(profile: ParsedProfile, today: date) -> Qualifications:
    held = certificates.with_implied(held_certificates(profile))
    papers = [skills.canonical(name) for name in held]
    had = [skill for skill in profile.skills if skill in papers or not certificates.is_only_paper(skill)]
    had = list(dict.fromkeys(had[:MOST_SKILLS] + list(filter(skills.known, papers))))
    highest: dict[int, int] = {}
    for holding in (*_roles(profile), *_skills(profile, had + papers, today), *_others(profile, held)):
        if holding >= highest.get(thing := holding & -MARKS, 0):
            highest[thing] = holding
    holdings = list(highest.values())
    studied = _only_studied(profile)
    had = [skill for skill in had if skill not in studied]
    fields = {
        "holdings": indexed(holdings),
        "lacks": GAP.join(" " + words for words in doubted(profile)),
        "skills": had,
        "title": f"{GAP} ".join([profile.fields.get("title", ""), *roles.other_spellings(profile.title)]),
    }
    return Qualifications(had, holdings, {name: value or None for name, value in fields.items()})


def doubted(profile: ParsedProfile) -> Iterator[str]:
    """The terms of each stretch of text that names something which the person does not have."""
    for passage in profile.passages:
        for start, end, _ in having.doubts(passage.text):
            yield " ".join(terms(passage.text[start:end]))


def held_certificates(profile: ParsedProfile) -> list[str]:
    """Those stated or read as held, and those that a title, a listed skill or a job's description shows."""
    person = profile.candidate
    texts = [one.text for one in profile.passages if one.field != profile.reading.source]
    short = [profile.title, *profile.earlier_titles[:MOST_JOBS], *person.skills]
    statuses: dict[str, str] = {name: status for item in short for name, status in certificates.in_item(item)}
    statuses |= {name: one.status for text in texts for name, one in certificates.deciding(text).items()}
    statuses |= {
        name: one.status for one in person.certificates for name in certificates.usual_names(one.name)
    }
    return [name for name, status in statuses.items() if status == "held"]


@lru_cache(50_000)
def telling_words(name: str) -> list[str]:
    """Those by which an employer or an unlisted certificate is matched."""
    return [word for word in terms(name) if word not in STOP_WORDS and word not in _LEGAL_FORMS]


def subjects(text: str) -> list[str]:
    """The stems of a degree's subject."""
    return stems([word for word in terms(text) if word not in STOP_WORDS])


def degree_keys(entry: Education) -> list[int]:
    """That of any degree, and one for each word of its subject. An MBA in finance is also one in business."""
    implied = credentials.implied_subject(entry.degree or "")
    words = subjects(f"{entry.field or entry.degree or ''} {implied}")
    return [key("degree", word) for word in (ANY, *words)]


def degree_level(level: DegreeLevel) -> int:
    return get_args(DegreeLevel).index(level) + 1


def finished_level(entry: Education) -> int:
    """0 for studies without a finished degree."""
    return degree_level(entry.level) if entry.level and entry.finished is not False else 0


def written_in(text: str) -> str | None:
    """The language of a résumé, which its writer speaks whether or not they say so."""
    if not _is_full(text):
        return None
    opening = text[:2_000]
    counts = {language: sum(map(opening.count, words)) for language, words in _COMMON_WORDS.items()}
    language = max(counts, key=counts.__getitem__)
    return language if counts[language] > 2 else "Chinese" if HAS_HAN(opening) else None


def _is_full(text: str) -> bool:
    """In bytes, since a Chinese character says about as much as three letters."""
    return len(text[:FULL_BYTES].encode(errors="replace")) >= FULL_BYTES


def _only_studied(profile: ParsedProfile) -> set[str]:
    """A degree's subject that no job or list of skills names. It meets a requirement, and is not shown as a skill."""
    person = profile.candidate
    studied = {skill for one in person.education for skill in skills.of_item(one.field or one.degree or "")}
    if not studied:
        return studied
    listed = {skill for item in person.skills for skill in skills.of_item(item)}
    return studied - listed - {use.name for use in profile.reading.skills}


def _roles(profile: ParsedProfile) -> list[int]:
    found: list[int] = []
    for at, title in enumerate([profile.title, *profile.earlier_titles[:MOST_JOBS]]):
        found += _roles_in(title, NOW if at == 0 else EARLIER if at <= 2 else LONG_AGO)
    return [*found, key("helper")] if roles.is_helper(profile.title) else found


@lru_cache(100_000)
def _roles_in(title: str, lately: int) -> tuple[int, ...]:
    return tuple(
        key("role", name) | mark(lately=lately)
        for role in roles.roles_held(title)
        for name in (role.head, *(f"{role.head} {word}" for word in role.narrowed_by))
    )


def _skills(profile: ParsedProfile, had: list[str], today: date) -> list[int]:
    used = {use.name: mark(use.years, _lately(use, today)) for use in profile.reading.skills}
    found = [key("skill", skill) | used.get(skill, 0) for skill in had]
    return [*found, key("skill")] if profile.candidate.skills or _is_full(profile.text) else found


def _lately(use: SkillUse, today: date) -> int:
    years_ago = (today - (use.last_used or today)).days / 365.25
    return NOW if years_ago <= 2 else EARLIER if years_ago <= 6 else LONG_AGO


def _others(profile: ParsedProfile, held: list[str]) -> list[int]:
    person, fields = profile.candidate, profile.fields
    jobs = person.experience[:MOST_JOBS]
    headings = [
        profile.title,
        *profile.earlier_titles[:MOST_JOBS],
        *(job.company for job in jobs if job.company),
    ]
    sectors = [name for heading in headings for _, _, name in industries.in_heading(heading)]
    sectors += [name for one in profile.passages for _, _, name in industries.in_prose(one.text)]
    sectors += [name for item in person.skills for _, _, name in industries.in_item(item)]
    unlisted = [word for name in held if not certificates.known(name) for word in telling_words(name)]
    spoken = [*fields.get("languages", []), *filter(None, map(credentials.listed_language, person.skills))]
    names: dict[Sort, list[str]] = {
        "certificate": held + [f"~{word}" for word in unlisted],
        "language": spoken,
        "clearance": fields.get("clearances", []),
        "place": [fields[part] for part in ("region", "country") if part in fields],
        "employer": [word for job in jobs for word in telling_words(job.company or "")],
        "industry": sectors,
    }
    found = [key(sort, name) for sort, listed in names.items() if listed for name in (*listed, ANY)]
    if language := written_in(profile.text):
        found.append(key("language", language))
    for entry in person.education:
        if entry.level:
            level = mark(finished_level(entry))
            found += [one | level for one in degree_keys(entry)]
    return found
