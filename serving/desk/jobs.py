"""Jobs at the desk: their names, and making one from a search."""

from typing import Self

from pydantic import BaseModel, Field

from talentloop.infra.stores.jobs import StoredJob
from talentloop.schemas.events import Job, new_id
from talentloop.schemas.search import Query

MADE_HERE = "desk-"
"""Starts the id of a job that a recruiter made, which no ATS knows of or will close."""
_OPENING_CHARACTERS = 80


class JobSummary(BaseModel):
    id: str
    title: str
    closed: bool = Field(False, exclude_if=lambda closed: not closed)

    @classmethod
    def of(cls, job_id: str, stored: StoredJob | None) -> Self:
        """A job without a title shows how its description opens. One that we were never sent shows its id."""
        if stored is None:
            return cls(id=job_id, title=job_id, closed=True)
        title = stored.job.title or (stored.job.description or "")[:_OPENING_CHARACTERS]
        return cls(id=job_id, title=title, closed=stored.closed)


def job_from(title: str, understood: Query) -> Job:
    """It keeps what was read from example people, and not who they were: they may be erased."""
    return Job(
        id=MADE_HERE + new_id()[:12],
        title=title,
        description=understood.job_description,
        text=understood.text,
        requirements=understood.requirements or None,
        filters=understood.filters and understood.filters.model_dump(exclude_defaults=True),
    )
