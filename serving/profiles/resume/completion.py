"""A profile with its gaps filled from its résumé. What the sender states wins, field by field."""

from datetime import date
from typing import Any, Literal
from zlib import crc32

from talentloop.schemas import limits
from talentloop.schemas.candidate import Candidate, Certificate, Education, Experience, Location
from talentloop.schemas.reading import Reading, Span
from talentloop.serving.profiles.resume import VERSION
from talentloop.serving.profiles.resume.reader import read_text


def reading_of(candidate: Candidate, today: date, stored: Reading | None = None) -> Reading:
    """The reading of `resume`, or else of `summary`. A stored one serves if it is of this very text."""
    source: Literal["resume", "summary"] = "resume" if candidate.resume else "summary"
    if not (text := getattr(candidate, source)):
        return stored if stored and not stored.source else Reading(version=VERSION, day=today)
    checksum = crc32(f"{candidate.name}\n{text}".encode(errors="replace"))
    if stored and (stored.source, stored.checksum) == (source, checksum):
        return stored
    reading = read_text(text, today, candidate.name)
    reading.source, reading.checksum = source, checksum
    return reading


def completed(candidate: Candidate, reading: Reading) -> Candidate:
    """`reading` must be this candidate's, as `reading_of` gives it."""
    if not reading.source:
        return candidate
    text = getattr(candidate, reading.source)

    def words(span: Span) -> str:
        return " ".join(text[slice(*span)].split())[: limits.NAME_CHARACTERS]

    found: dict[str, Any] = {
        "name": reading.name and words(reading.name),
        # Jobs that were sent say more about today's title than a résumé of unknown age.
        "title": reading.title and not any(job.title for job in candidate.experience) and reading.title.text,
        "emails": list(dict.fromkeys(map(words, reading.emails))),
        "phones": list(dict.fromkeys(map(words, reading.phones))),
        "experience": [
            Experience(
                title=job.title,
                company=job.company,
                start=job.start,
                end=job.end,
                description=job.description and text[slice(*job.description)],
            )
            for job in reading.experience
        ],
        "education": [Education(**vars(entry)) for entry in reading.education],
        "certificates": [Certificate(name=one.name, status=one.status) for one in reading.certificates],
        "languages": [quote.text for quote in reading.languages],
        "clearances": [quote.text for quote in reading.clearances],
        "work_authorization": [quote.text for quote in reading.work_authorization],
    }
    update = {field: value for field, value in found.items() if value and not getattr(candidate, field)}
    if reading.location:
        update["location"] = _location(candidate.location, Location(**vars(reading.location)))
    return candidate.model_copy(update=update)


def _location(sent: Location | None, found: Location) -> Location:
    """A place is never made of parts of two."""
    if sent is None:
        return found
    says_where = sent.city or sent.region or sent.country or sent.lat is not None
    return sent if says_where else found.model_copy(update={"remote": sent.remote})
