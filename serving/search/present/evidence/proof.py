"""The words that show a verdict. They are looked for as indexing looked, but only in the profiles on the page."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from talentloop.schemas.requirements import Requirement
from talentloop.schemas.result import Evidence
from talentloop.serving.language import certificates, credentials, having, industries, roles, skills
from talentloop.serving.language.cues import Cues, lowered
from talentloop.serving.language.having import Status
from talentloop.serving.language.tracing import located
from talentloop.serving.language.words import terms
from talentloop.serving.profiles.holdings import key
from talentloop.serving.profiles.qualifications import degree_keys, finished_level, telling_words, written_in
from talentloop.serving.search.present.evidence.quotes import Texts, quote, whole
from talentloop.serving.search.rank.requirements import ways, ways_of

ROOT_LETTERS = 4


class Sign(NamedTuple):
    status: Status
    words: Evidence


def signs(one: Requirement, texts: Texts, *, surely: bool) -> Iterator[Sign]:
    """Where a profile names what a requirement asks, the plainest first. `surely`: the person is known to have it."""
    for name in one.any_of if one.kind in ("skill", "certificate", "industry") else ():
        if one.kind == "certificate" or certificates.is_only_paper(name):
            yield from _certificate(name, texts)
        elif one.kind == "industry" and (industry := industries.known(name)):
            yield from (Sign("held", words) for words in _industry(industry, texts))
        else:
            yield from _skill(name, texts)
    if surely and one.kind in ("skill", "industry"):
        yield from (sign for name in one.any_of for sign in _skill_slowly(name, texts))
    if one.kind in _FINDERS:
        yield from (Sign("held", words) for words in _FINDERS[one.kind](one, texts))


def _role(one: Requirement, texts: Texts) -> Iterator[Evidence]:
    wanted = [role for name in one.any_of for role in roles.roles_in(name)]
    for field, title in texts.titles:
        if any(held.is_a(role) for held in roles.roles_held(title) for role in wanted):
            yield whole(field, title)


def _skill(name: str, texts: Texts) -> Iterator[Sign]:
    person, skill = texts.shown.candidate, skills.canonical(name)
    for item in person.skills:
        if skill in skills.of_item(item):
            yield Sign("held", whole("skills", item))
    cues = _spellings(name)
    for field, text in [*texts.passages, *texts.titles]:
        for start, end, spelling in cues.find(text):
            if not spelling or text[start:end] in (spelling, spelling.upper()):
                first = max(start - having.REACH_CHARACTERS, 0)
                near = text[first : end + having.REACH_CHARACTERS]
                yield Sign(having.status(near, start - first, end - first), quote(field, text, start, end))


@lru_cache(2_000)
def _spellings(name: str) -> Cues[str]:
    """Each as it is listed. An everyday word, such as Excel, counts only as it is spelt there."""
    listed = skills.written(skills.canonical(name)) or [name]
    plain = [spelling for spelling in listed if not skills.is_everyday(spelling)]
    numbers = [one.removesuffix("s") if one.endswith("s") else f"{one}s" for one in plain if len(one) > 3]
    return Cues([*((one, "") for one in plain + numbers), *((one, one) for one in listed)])


def _skill_slowly(name: str, texts: Texts) -> Iterator[Sign]:
    """The full analysis, for a form such as "Oracle11g" or a German compound."""
    person, skill, phrase = texts.shown.candidate, skills.canonical(name), terms(name)
    companies = [(f"experience.{at}.company", job.company or "") for at, job in enumerate(person.experience)]
    short = [*texts.titles, *(("skills", item) for item in person.skills)]
    roots = [max(alias.split(), key=len)[:ROOT_LETTERS] for alias in skills.spellings(skill) or phrase[:1]]
    lines = [
        (field, line) for field, text in texts.passages for line in re.findall(r"[^\n]+(?:\n[^\n]*)?", text)
    ]
    likely = [(field, line) for field, line in lines if any(root in lowered(line) for root in roots)]
    for field, text in [*short, *likely, *companies, *texts.passages]:
        found = skills.built_in().located(text, short=(field, text) in short)
        places = [(start, end) for start, end, hit in found if skill in skills.with_parts([hit])]
        for start, end in places or ([] if skills.known(name) else located(text, phrase)):
            yield Sign("held", quote(field, text, start, end))
    for one in person.certificates:
        if skill in map(skills.canonical, certificates.with_implied(certificates.usual_names(one.name))):
            yield Sign(one.status, whole("certificates", one.name))


def _certificate(name: str, texts: Texts) -> Iterator[Sign]:
    person, usual = texts.shown.candidate, certificates.known(name)

    def meets(held: str) -> bool:
        if usual:
            return usual in certificates.with_implied(certificates.usual_names(held))
        return set(telling_words(name)) <= set(telling_words(held))

    stated = [
        Sign(one.status, whole("certificates", one.name)) for one in person.certificates if meets(one.name)
    ]
    if texts.shown.sent.certificates:
        yield from stated
    for read in texts.shown.reading.certificates:
        if meets(read.name) and (words := texts.at(*read.span)):
            yield Sign(read.status, words)
    found = [
        (one, field, text)
        for field, text in [*texts.passages, *texts.titles, *(("skills", item) for item in person.skills)]
        for one in (certificates.deciding(text).values() if usual else ())
        if meets(one.name)
    ]
    for one, field, text in sorted(found, key=lambda each: -certificates.weight(each[0])):
        yield Sign(one.status, quote(field, text, one.start, one.end))
    yield from stated


def _industry(industry: str, texts: Texts) -> Iterator[Evidence]:
    person = texts.shown.candidate
    companies = [(f"experience.{at}.company", job.company or "") for at, job in enumerate(person.experience)]
    for field, text in [*companies, *texts.titles]:
        yield from (
            quote(field, text, a, b) for a, b, name in industries.in_heading(text) if name == industry
        )
    for field, text in [*texts.passages, *(("skills", item) for item in person.skills)]:
        yield from (quote(field, text, a, b) for a, b, name in industries.in_prose(text) if name == industry)


def _degree(one: Requirement, texts: Texts) -> Iterator[Evidence]:
    """The degree that meets it, or else the highest. Never with its year."""
    person, options = texts.shown.candidate, ways(one)

    def merit(at: int) -> tuple[bool, int]:
        entry = person.education[at]
        keys, level = degree_keys(entry), finished_level(entry)
        return any(all(w.key in keys and level >= w.least for w in way.holdings) for way in options), level

    for at in sorted(range(len(person.education)), key=merit, reverse=True):
        entry = person.education[at]
        subject = entry.field if entry.field and entry.field not in (entry.degree or "") else None
        if named := ", ".join(filter(None, [entry.degree or entry.level, subject])):
            yield whole(f"education.{at}", named)


def _employer(one: Requirement, texts: Texts) -> Iterator[Evidence]:
    for at, job in enumerate(texts.shown.candidate.experience):
        if any(set(telling_words(name)) <= set(telling_words(job.company or "")) for name in one.any_of):
            yield whole(f"experience.{at}.company", job.company or "")


def _place(one: Requirement, texts: Texts) -> Iterator[Evidence]:
    if home := texts.shown.candidate.location:
        named = ", ".join(filter(None, [home.city, home.region, home.country]))
        if named or home.lat is not None:
            yield whole("location", named or f"{home.lat}, {home.lon}")


def _clearance(one: Requirement, texts: Texts) -> Iterator[Evidence]:
    wanted = {way.holdings[0].key for name in one.any_of for way in ways_of("clearance", name)}

    def meets(held: str) -> bool:
        return not wanted.isdisjoint(key("clearance", name) for name in credentials.clearances([held]))

    return (
        whole("clearances", held)
        for held in sorted(texts.shown.candidate.clearances, key=meets, reverse=True)
    )


def _language(one: Requirement, texts: Texts) -> Iterator[Evidence]:
    person, wanted = texts.shown.candidate, set(map(credentials.language, one.any_of))
    yield from (whole("languages", item) for item in person.languages if credentials.language(item) in wanted)
    yield from (
        whole("skills", item) for item in person.skills if credentials.listed_language(item) in wanted
    )
    text = " ".join(" ".join(text for _, text in texts.passages).split())
    if (language := written_in(text)) in wanted:
        yield whole("language", f"Written in {language}")


_FINDERS = {
    "role": _role,
    "degree": _degree,
    "employer": _employer,
    "place": _place,
    "clearance": _clearance,
    "language": _language,
}
