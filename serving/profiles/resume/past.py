"""A profile as it stood on a past day, so that what a hire brought about cannot predict the hire."""

from datetime import date

from talentloop.schemas.candidate import Candidate, Education, Experience
from talentloop.serving.language.profile import read
from talentloop.serving.language.skills import in_item


def as_of(candidate: Candidate, day: date) -> Candidate:
    """Only the jobs begun before `day`'s month, and the degrees and skills not known to be later.

    The title, the stated years and all text outside those jobs go for everyone alike: kept only for people who
    did not move, their presence would tell who did. A profile with no dated job cannot be cut, and stays whole.
    """
    parsed = read(candidate, day)
    whole, month = parsed.candidate, day.replace(day=1)
    if not any(job.start for job in whole.experience):
        return candidate
    # A résumé dates a job by its month, so one begun in the month of the application may be its result.
    jobs = [_running(job, day) for job in whole.experience if (job.start or job.end or day) < month]
    bare: dict[str, object] = {
        "resume": None,
        "summary": None,
        "title": None,
        "years_experience": None,
        "skills": [],
    }
    past = whole.model_copy(update=bare | {"experience": jobs})
    later = {use.name for use in parsed.reading.skills}.difference(read(past, day).skills)
    past.skills = [item for item in whole.skills if later.isdisjoint(in_item(item))]
    past.education = [_studying(entry, day) for entry in whole.education if (entry.start or day) <= day]
    past.last_active = whole.last_active if whole.last_active and whole.last_active.date() <= day else None
    return past


def _running(job: Experience, day: date) -> Experience:
    return job.model_copy(update={"end": None}) if job.end and job.end >= day.replace(day=1) else job


def _studying(entry: Education, day: date) -> Education:
    return entry.model_copy(update={"end": None, "finished": False}) if (entry.end or day) > day else entry
