"""What was read from a résumé, and where each part stands in it.

A reading is derived data, kept in the search index. It holds no name and no contact detail, only their places.
"""

from datetime import date
from typing import Literal

from pydantic import Field

from talentloop.schemas.base import Lenient
from talentloop.schemas.candidate import Certificate, Education, Location

Span = tuple[int, int]
"""The first character, and the one after the last, in the text of `Reading.source`."""


class Quote(Lenient):
    text: str
    span: Span


class ReadLocation(Location):
    span: Span


class ReadJob(Lenient):
    title: str | None = None
    company: str | None = None
    start: date | None = None
    end: date | None = Field(None, description="Absent for a job that goes on, or one without dates.")
    span: Span = Field(description="The whole entry.")
    description: Span | None = Field(None, description="What the entry says below its title and dates.")


class ReadEducation(Education):
    span: Span


class ReadCertificate(Certificate):
    span: Span


class SkillUse(Lenient):
    """A skill, dated by the jobs that name it."""

    name: str
    years: float = Field(description="In those jobs, with overlaps counted once, up to `Reading.day`.")
    last_used: date | None = Field(None, description="Absent while one of those jobs goes on.")


class Reading(Lenient):
    version: int = Field(description="Of the reader.")
    day: date | None = Field(None, description="When it was read.")
    source: Literal["resume", "summary"] | None = Field(None, description="The field that was read.")
    checksum: int = Field(0, description="Of that field's text. Spans hold only while it agrees.")
    name: Span | None = None
    emails: list[Span] = Field(default_factory=list)
    phones: list[Span] = Field(default_factory=list)
    title: Quote | None = Field(None, description="The current job's title, or else the one at the top.")
    location: ReadLocation | None = None
    experience: list[ReadJob] = Field(default_factory=list)
    education: list[ReadEducation] = Field(default_factory=list)
    certificates: list[ReadCertificate] = Field(default_factory=list)
    languages: list[Quote] = Field(default_factory=list)
    clearances: list[Quote] = Field(default_factory=list)
    work_authorization: list[Quote] = Field(default_factory=list)
    skills: list[SkillUse] = Field(default_factory=list, description="Also from the jobs that were sent.")
    private: list[Span] = Field(default_factory=list, description="What ranking may not read, in order.")
