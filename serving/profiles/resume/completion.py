"""A profile with its gaps filled from its résumé. What the sender states wins, field by field."""

import re
from datetime import date
from typing import Any, Literal
from zlib import crc32

from talentloop.schemas import limits
from talentloop.schemas.candidate import Candidate, Certificate, Education, Experience, Location
from talentloop.schemas.reading import Reading, Span
from talentloop.serving.language import places
from talentloop.serving.language.folding import label
from talentloop.serving.profiles.resume import VERSION
from talentloop.serving.profiles.resume.degrees import with_level
from talentloop.serving.profiles.resume.reader import read_note, read_text

_YEAR = re.compile(r"(?:19|20)\d\d")
_LABEL = re.compile(r"\n[^\n:：\t]{1,20}[:：\t]")


def reading_of(candidate: Candidate, today: date, stored: Reading | None = None) -> Reading:
    """The reading of `resume`, or else of `summary`. A stored one serves if it is of this very text."""
    source: Literal["resume", "summary"] = "resume" if candidate.resume else "summary"
    if not (text := getattr(candidate, source)):
        return stored if stored and not stored.source else Reading(version=VERSION, day=today)
    checksum = crc32(f"{candidate.name}\n{candidate.title}\n{text}".encode(errors="replace"))
    if stored and (stored.source, stored.checksum) == (source, checksum):
        return stored
    # A few sentences beside a stated title have no layout, and the tagger would find nothing in them.
    note = source == "summary" and (candidate.title or candidate.experience) and not _is_laid_out(text)
    reading = (read_note if note else read_text)(text, today, candidate.name, candidate.title)
    reading.source, reading.checksum = source, checksum
    return reading


def completed(candidate: Candidate, reading: Reading) -> Candidate:
    """`reading` must be this candidate's, as `reading_of` gives it."""
    update = _filled(candidate, reading) if reading.source else {}
    if candidate.education:
        sent = [with_level(entry, reading.day or date.max) for entry in candidate.education]
        # A table may name only the school.
        found = [] if any(entry.level for entry in sent) else _studies(reading)
        update["education"] = found + [
            one for one in sent if one.school not in [read.school for read in found]
        ]
    return candidate.model_copy(update=update) if update else candidate


def _is_laid_out(text: str) -> bool:
    return "\n" in text or "\t" in text or _YEAR.search(text) is not None


def _filled(candidate: Candidate, reading: Reading) -> dict[str, Any]:
    text = candidate.resume or candidate.summary or ""

    def words(span: Span) -> str:
        return " ".join(_LABEL.sub(" ", text[slice(*span)]).split())[: limits.NAME_CHARACTERS]

    found: dict[str, Any] = {
        "name": reading.name and words(reading.name),
        # Jobs that were sent say more about today's title than a résumé of unknown age.
        "title": reading.title and not any(job.title for job in candidate.experience) and reading.title.text,
        "emails": list(dict.fromkeys(map(words, reading.emails))),
        "phones": list(dict.fromkeys(map(words, reading.phones))),
        "education": _studies(reading),
        "certificates": [Certificate(name=one.name, status=one.status) for one in reading.certificates],
        "languages": [quote.text for quote in reading.languages],
        "clearances": [quote.text for quote in reading.clearances],
        "work_authorization": [quote.text for quote in reading.work_authorization],
    }
    update = {field: value for field, value in found.items() if value and not getattr(candidate, field)}
    if reading.experience and not any(job.start or job.end for job in candidate.experience):
        jobs = [
            Experience(
                title=job.title,
                company=job.company,
                start=job.start,
                end=job.end,
                description=job.description and text[slice(*job.description)],
            )
            for job in reading.experience
        ]
        # An export's "current title" and "current company" make one job without dates, which is the latest.
        update["experience"] = [job for job in candidate.experience if not _among(job, jobs)] + jobs
        if stated := next((job.title for job in candidate.experience if job.title), None):
            update["title"] = candidate.title or stated
    if reading.location:
        update["location"] = _location(candidate.location, Location(**vars(reading.location)))
    return update


def _studies(reading: Reading) -> list[Education]:
    return [Education(**vars(entry)) for entry in reading.education]


def _among(job: Experience, others: list[Experience]) -> bool:
    def fits(sent: str | None, read: str | None) -> bool:
        return not sent or label(sent) == label(read or "")

    return not job.description and any(
        fits(job.title, one.title) and fits(job.company, one.company) for one in others
    )


def _location(sent: Location | None, found: Location) -> Location:
    """A town that was read completes a country or a region only if it lies there."""
    if sent is None:
        return found
    if sent.city or sent.lat is not None:
        return sent
    if not (sent.region or sent.country):
        return found.model_copy(update={"remote": sent.remote})
    whole = Location(**found.model_dump() | sent.model_dump(exclude_none=True))
    elsewhere = found.country and places.country_code(found.country) != places.country_code(
        whole.country or ""
    )
    return whole if not elsewhere and places.locate(whole.city, whole.region, whole.country) else sent
