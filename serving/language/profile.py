"""A profile as search sees it. Nothing else about a person reaches a score."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from talentloop.schemas.candidate import Candidate, Experience, Location
from talentloop.serving.language import credentials, places
from talentloop.serving.language.folding import aligned
from talentloop.serving.language.gender import neutral
from talentloop.serving.language.history import titles_in
from talentloop.serving.language.names import names_in, without_names
from talentloop.serving.language.personal import without_details
from talentloop.serving.language.skills import built_in, in_item, with_parts
from talentloop.serving.language.titles import heading_title, seniority
from talentloop.serving.language.words import analysed, marked_short, stems, unpaused
from talentloop.serving.language.years import in_years, worked

GAP = " |"
"""A term that no query holds, so that no phrase reaches from one item into the next."""


@dataclass(frozen=True, slots=True)
class ParsedProfile:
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


class _Short(NamedTuple):
    text: str
    terms: str
    stems: str
    skills: tuple[str, ...]


def read(candidate: Candidate, today: date) -> ParsedProfile:
    jobs = sorted(candidate.experience, key=_recency, reverse=True)
    passages = [candidate.summary, *(job.description for job in jobs)]
    prose = without_details("\n\n".join(filter(None, passages)))
    names = names_in(candidate.name, prose, candidate.title)
    prose = without_names(prose, names)
    headings = aligned(f"{candidate.title} " + " ".join([f"{job.title} {job.company}" for job in jobs]))
    named = any(part in headings for part in names)

    def short(text: str) -> _Short:
        return _short(without_names(text, names, whole_only=True) if named else text)

    held = [short(job.title) for job in jobs if job.title]
    told = [] if held else [_short(title) for title in titles_in(prose)]
    if candidate.title or held:
        title = short(candidate.title) if candidate.title else held[0]
    else:
        title = _short(heading_title(prose) or (told[0].text if told else ""))
    earlier = [other for other in dict.fromkeys(held or told) if other.text and other.terms != title.terms]
    companies = GAP.join(dict.fromkeys(short(job.company).terms for job in jobs if job.company))

    text, marked_text = analysed(prose)
    listed = [skill for item in candidate.skills for skill in in_item(item)]
    counts = built_in().find(marked_text, text)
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
    )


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
        "attributes": [
            credentials.attribute(name, value)
            for name, values in (candidate.attributes or {}).items()
            for value in (values if isinstance(values, list) else [values])
            if value is not None
        ],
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
