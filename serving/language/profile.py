"""A profile as search sees it. Nothing else about a person reaches a score."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from talentloop.schemas.candidate import Candidate, Experience, Location
from talentloop.schemas.reading import Reading, SkillUse
from talentloop.serving.language import credentials, places
from talentloop.serving.language.folding import aligned
from talentloop.serving.language.gender import neutral
from talentloop.serving.language.names import names_in, without_names
from talentloop.serving.language.personal import blanked, without_details
from talentloop.serving.language.skills import built_in, in_item, with_parts
from talentloop.serving.language.titles import seniority
from talentloop.serving.language.words import analysed, marked_short, stems, unpaused
from talentloop.serving.language.years import in_years, worked
from talentloop.serving.profiles.resume.completion import completed, reading_of
from talentloop.serving.profiles.resume.masking import private_spans

GAP = " |"
"""A term that no query holds, so that no phrase reaches from one item into the next."""


class Passage(NamedTuple):
    """A stretch of free text, with spaces in place of what ranking may not read."""

    field: str
    """`resume`, `summary`, or `experience` for the description of a job that was sent."""
    start: int
    """Where in that field's text it begins."""
    text: str
    job: Experience | None
    """The job that it tells of."""


@dataclass(frozen=True, slots=True)
class ParsedProfile:
    """Two are equal when search cannot tell them apart."""

    title: str
    """Empty where the profile gives no hint of one."""
    earlier_titles: list[str]
    """The latest first."""
    skills: list[str]
    """Usual names: those listed, then those in the text, the most mentioned first."""
    text: str
    """The summary and the job descriptions, without names, contact details or gender."""
    years: float | None
    years_grow: bool
    seniority: int | None
    point: tuple[float, float] | None
    fields: dict[str, Any]
    """Values for `infra.opensearch.mapping.TEXT_FIELDS`."""
    candidate: Candidate = field(compare=False)
    """The profile as it is shown: what was sent, completed from its résumé. Never scored."""
    reading: Reading = field(compare=False)
    passages: list[Passage] = field(compare=False)


class _Short(NamedTuple):
    text: str
    terms: str
    stems: str
    skills: tuple[str, ...]


def read(sent: Candidate, today: date, stored: Reading | None = None) -> ParsedProfile:
    """`stored` is an earlier reading, which spares reading the résumé again while its text is the same."""
    reading = reading_of(sent, today, stored)
    candidate = completed(sent, reading)
    jobs = sorted(candidate.experience, key=_recency, reverse=True)
    names = names_in(candidate.name, "")
    headings = aligned(f"{candidate.title} " + " ".join([f"{job.title} {job.company}" for job in jobs]))
    named = any(part in headings for part in names)

    def short(text: str) -> _Short:
        return _short(without_names(text, names, whole_only=True) if named else text)

    prose = passages(sent, candidate, reading)
    titled = [(job, short(job.title)) for job in jobs if job.title]
    held = [its for _, its in titled]
    title = short(candidate.title or "") if candidate.title or not held else held[0]
    earlier = [other for other in dict.fromkeys(held) if other.text and other.terms != title.terms]
    companies = GAP.join(dict.fromkeys(short(job.company).terms for job in jobs if job.company))

    analyses = [analysed(passage.text) for passage in prose]
    text = " ".join([plain for plain, _ in analyses if plain])
    marked_text = "".join([marked for _, marked in analyses])
    counts: Counter[str] = Counter()
    uses = [(job, its.skills) for job, its in titled]
    for passage, (plain, marked) in zip(prose, analyses, strict=True):
        counts.update(found := built_in().shown(passage.text, marked, plain))
        uses += [(passage.job, tuple(found))] if passage.job else []
    reading = reading.model_copy(update={"skills": _dated(uses, today), "day": today})
    listed = [skill for item in candidate.skills for skill in in_item(item)]
    mentioned = sorted(counts, key=counts.__getitem__, reverse=True)
    skills = with_parts([*listed, *title.skills, *mentioned, *(s for other in earlier for s in other.skills)])

    years, grows = candidate.years_experience, False
    if years is None:
        years, grows = worked(jobs, today)
    items = [title, *earlier, *map(_short, candidate.skills)]
    fields = {
        "title": title.terms,
        "title_stems": title.stems,
        "earlier_stems": " ".join(other.stems for other in earlier),
        "text": GAP.join([*(item.terms for item in items), companies, unpaused(marked_text)]),
        "company": companies,
        "skills": skills,
        "years": None if grows else years,
        # Years that grow are today less this, so a filter stays right without a new write.
        "years_since": round(in_years(today) - years, 4) if grows and years is not None else None,
        **_holdings(candidate),
        **(_whereabouts(candidate.location) if candidate.location else {}),
    }
    point = fields.get("point")
    return ParsedProfile(
        title=title.text,
        earlier_titles=[other.text for other in earlier],
        skills=skills,
        text=text,
        years=years,
        years_grow=grows,
        seniority=seniority(title.text),
        point=(point["lat"], point["lon"]) if point else None,
        fields={name: value for name, value in fields.items() if value or value == 0},
        candidate=candidate,
        reading=reading,
        passages=prose,
    )


def passages(sent: Candidate, candidate: Candidate, reading: Reading) -> list[Passage]:
    """All the free text that ranking and evidence may read, once. `candidate` is `sent`, completed."""

    def whole(field: str, text: str, job: Experience | None = None) -> Passage:
        return Passage(field, 0, blanked(text, private_spans(text, candidate.name, candidate.title)), job)

    found = [whole("summary", sent.summary)] if sent.summary and reading.source != "summary" else []
    if reading.source:
        text, reached = blanked(getattr(sent, reading.source), reading.private), 0
        for entry in reading.experience:
            start, end = entry.span
            job = Experience(title=entry.title, company=entry.company, start=entry.start, end=entry.end)
            found.append(Passage(reading.source, reached, text[reached:start], None))
            found.append(Passage(reading.source, start, text[start:end], job))
            reached = end
        found.append(Passage(reading.source, reached, text[reached:], None))
    jobs = sorted(sent.experience, key=_recency, reverse=True)
    found += [whole("experience", job.description, job) for job in jobs if job.description]
    return [passage for passage in found if passage.text.strip()]


def _dated(uses: list[tuple[Experience, tuple[str, ...]]], today: date) -> list[SkillUse]:
    jobs_of: dict[str, tuple[int, ...]] = {}
    for at, (job, skills) in enumerate(uses):
        for skill in with_parts(skills) if job.start and skills else ():
            jobs_of[skill] = *jobs_of.get(skill, ()), at
    dates = {}
    for some in set(jobs_of.values()):
        years, grows = worked(jobs := [uses[at][0] for at in some], today)
        dates[some] = round(years or 0, 2), None if grows else min(max(j.end or today for j in jobs), today)
    return [
        SkillUse(name=name, years=dates[some][0], last_used=dates[some][1]) for name, some in jobs_of.items()
    ]


def _recency(job: Experience) -> tuple[date, date]:
    """Jobs without dates keep their order, after the rest."""
    return job.end or (date.max if job.start else date.min), job.start or date.min


@lru_cache(100_000)
def _short(raw: str) -> _Short:
    text = neutral(without_details(raw)).strip(" ,|-–—")
    marked_text = marked_short(text)
    words = unpaused(marked_text)
    skills = built_in().find(marked_text, text, short=True)
    return _Short(text, words, " ".join(stems(words.split())), tuple(skills))


def _holdings(candidate: Candidate) -> dict[str, Any]:
    return {
        "work_authorization": credentials.authorizations(candidate.work_authorization),
        "clearances": candidate.clearances and credentials.clearances(candidate.clearances),
        "languages": list(dict.fromkeys(map(credentials.language, candidate.languages))),
        "available_from": candidate.available_from and candidate.available_from.isoformat(),
    }


def _whereabouts(location: Location) -> dict[str, Any]:
    place = places.implied(location.city, location.region, location.country)
    point = place.point if location.lat is None or location.lon is None else (location.lat, location.lon)
    return {
        "city": place.name,
        "city_keys": list(place.cities),
        "region": place.region,
        "country": place.country,
        "point": point and {"lat": point[0], "lon": point[1]},
        "remote": location.remote,
    }
