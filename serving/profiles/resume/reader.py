"""From a résumé's text to its reading: tag it, then look up dates, levels and places."""

import re
from datetime import date
from typing import Any

from talentloop.schemas.reading import Quote, Reading, ReadJob, Span
from talentloop.serving.language.personal import blanked
from talentloop.serving.language.titles import heading_title, title_like
from talentloop.serving.profiles.resume import VERSION, person
from talentloop.serving.profiles.resume.degrees import studies_in
from talentloop.serving.profiles.resume.entries import as_written
from talentloop.serving.profiles.resume.jobs import jobs_in
from talentloop.serving.profiles.resume.languages import languages_in
from talentloop.serving.profiles.resume.licences import certificates_in
from talentloop.serving.profiles.resume.masking import merged, private_spans, tagged_private, trusted
from talentloop.serving.profiles.resume.permits import permits_in
from talentloop.serving.profiles.resume.tagger import Tagged, shipped
from talentloop.serving.profiles.resume.tokens import Line, Look

_OPENS = re.compile(r"(?:^|[\n\t|｜·•:：,，#*–—-] ?|  )\Z")
_CLOSES = re.compile(r" ?(?:$|[\r\n\t|｜·•*@–—-])|  | (?:at|bei|with|mit|con) ")
_SENTENCE_END = re.compile(r"\w{4}\. |。")
_WORK = ("title", "company")


def read_text(text: str, today: date, name: str | None = None, title: str | None = None) -> Reading:
    """`name` and `title` are those that were sent, which help to tell what is private."""
    tagged = trusted(shipped()(text))
    jobs, breaks = jobs_in(tagged)
    own = person.name_in(tagged)
    emails, phones = person.contacts_in(tagged)
    titles = " ".join(
        [title or "", *(text[tag.start : tag.end] for tag in tagged.tags if tag.label in _WORK)]
    )
    by_words = private_spans(text, name, titles, own and text[slice(*own)])
    private = merged([*by_words, *tagged_private(tagged), *breaks, *emails, *phones])
    return _with_holdings(
        tagged,
        today,
        name=own or (None if jobs else person.stated_name(text)),
        emails=emails,
        phones=phones,
        title=_title(tagged, jobs, private),
        location=person.home_in(tagged),
        experience=jobs,
        education=studies_in(tagged, today),
        private=private,
    )


def read_note(text: str, today: date, name: str | None = None, title: str | None = None) -> Reading:
    """For a few sentences on one line, where only what the words themselves say can be found."""
    tagged = Tagged(text, [Line(0, len(text), [], Look())], ["summary"], [False], [])
    emails, phones = person.contacts_in(tagged)
    return _with_holdings(
        tagged, today, emails=emails, phones=phones, private=private_spans(text, name, title)
    )


def _with_holdings(tagged: Tagged, today: date, **fields: Any) -> Reading:
    clearances, countries = permits_in(tagged.text)
    return Reading(
        version=VERSION,
        day=today,
        certificates=certificates_in(tagged, today),
        languages=languages_in(tagged),
        clearances=clearances,
        work_authorization=countries,
        **fields,
    )


def _title(tagged: Tagged, jobs: list[ReadJob], private: list[Span]) -> Quote | None:
    """A current job's, else the one at the top, else the last job's."""
    titled = [job for job in jobs if job.title]
    latest = max(titled, key=lambda job: job.end or (date.max if job.start else date.min), default=None)
    if not (latest and latest.start and not latest.end) and (
        headline := _headline(tagged, private, bool(jobs))
    ):
        return headline
    return Quote(text=latest.title, span=latest.span) if latest and latest.title else None


def _headline(tagged: Tagged, private: list[Span], has_jobs: bool) -> Quote | None:
    """A title that stands by itself, and is no part of a sentence or a name."""
    text = blanked(tagged.text, private)
    for tag in tagged.tags:
        if (
            tag.label == "headline"
            and _OPENS.search(text, max(tag.start - 3, 0), tag.start)
            and _CLOSES.match(text, tag.end)
        ):
            written = as_written(text[tag.start : tag.end])
            if written and (has_jobs or title_like(written)):
                return Quote(text=written, span=(tag.start, tag.end))
    # Without jobs a text is rather a note than a résumé, and has little layout for the tagger to go by.
    written = None if has_jobs else heading_title(text)
    if not written or written[0].islower() or _SENTENCE_END.search(written):
        return None
    return Quote(text=written, span=(text.find(written), text.find(written) + len(written)))
