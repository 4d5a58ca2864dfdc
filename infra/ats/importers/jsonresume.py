"""JSON Resume (jsonresume.org), version 1."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field, ValidationError

from talentloop.infra.ats.importers.source import Record, Source
from talentloop.schemas.base import Lenient, Listed
from talentloop.schemas.errors import InvalidInput, reasons

Words = Annotated[list[str], Listed]


class _Entry(Lenient):
    """An item of any section. They share most of their field names."""

    name: str | None = None
    company: str | None = None
    organization: str | None = None
    position: str | None = None
    title: str | None = None
    study_type: str | None = Field(None, alias="studyType")
    area: str | None = None
    institution: str | None = None
    summary: str | None = None
    description: str | None = None
    language: str | None = None
    start: str | None = Field(None, alias="startDate")
    end: str | None = Field(None, alias="endDate")
    highlights: Words = []
    keywords: Words = []
    courses: Words = []

    def prose(self) -> Iterator[str | None]:
        yield ", ".join(filter(None, (self.position, self.title, self.name, self.organization)))
        yield from (self.summary, self.description, *self.highlights, ", ".join(self.keywords))


class _Place(Lenient):
    city: str | None = None
    region: str | None = None
    country: str | None = Field(None, alias="countryCode")


class _Basics(Lenient):
    name: str | None = None
    label: str | None = None
    email: str | None = None
    phone: str | None = None
    summary: str | None = None
    location: _Place | str | None = None


class _Meta(Lenient):
    id: str | None = None
    modified: str | None = Field(None, alias="lastModified")


Section = Annotated[list[_Entry], Listed]


class _Resume(Lenient):
    id: str | None = None
    basics: _Basics
    meta: _Meta | None = None
    work: Section = []
    skills: Annotated[list[_Entry | str], Listed] = []
    languages: Annotated[list[_Entry | str], Listed] = []
    projects: Section = []
    volunteer: Section = []
    education: Section = []
    certificates: Section = []
    awards: Section = []
    publications: Section = []


def record(value: dict[str, Any], source: Source) -> Record:
    """Interests and references are left out: they say more about who someone is than about their work."""
    try:
        resume = _Resume.model_validate(value)
    except ValidationError as error:
        raise InvalidInput(f"is not a JSON Resume: {reasons(error)}") from None
    for section in value.keys() - {*_Resume.model_fields, "$schema"}:
        if value[section]:
            source.leave_out(f'section "{section}"')
    basics, meta = resume.basics, resume.meta or _Meta.model_validate({})
    place = basics.location
    others = resume.projects + resume.volunteer + resume.awards + resume.publications
    courses = [course for entry in resume.education for course in entry.courses]
    passages = [basics.summary, *(_lines(*entry.prose()) for entry in others), ", ".join(courses)]
    skills = (word for s in resume.skills for word in ([s] if isinstance(s, str) else [s.name, *s.keywords]))
    fields = {
        "id": resume.id or meta.id,
        "email": basics.email,
        "phone": basics.phone,
        "name": basics.name,
        "title": basics.label,
        "summary": "\n\n".join(filter(None, passages)),
        "skills": list(dict.fromkeys(filter(None, skills))),
        "experience": [_job(job) for job in resume.work],
        "education": [_studies(entry) for entry in resume.education],
        "certificates": [entry.name for entry in resume.certificates],
        "location": place.model_dump(exclude_none=True) if isinstance(place, _Place) else place,
        "languages": [item if isinstance(item, str) else item.language for item in resume.languages],
        "updated_at": meta.modified,
    }
    return {name: given for name, given in fields.items() if given}


def _job(job: _Entry) -> Record:
    return {
        "title": job.position,
        "company": job.name or job.company,
        "start": job.start,
        "end": job.end,
        "description": _lines(job.summary, *job.highlights, ", ".join(job.keywords)) or None,
    }


def _studies(entry: _Entry) -> Record:
    parts = {"school": entry.institution, "degree": entry.study_type, "field": entry.area}
    return parts | {"start": entry.start, "end": entry.end}


def _lines(*lines: str | None) -> str:
    return "\n".join(filter(None, lines))
