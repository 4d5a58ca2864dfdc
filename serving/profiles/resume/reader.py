"""From a résumé's text to its reading."""

from datetime import date

from talentloop.schemas.reading import Quote, Reading
from talentloop.serving.language.naming import stated_names
from talentloop.serving.language.personal import blanked
from talentloop.serving.language.titles import heading_title
from talentloop.serving.profiles.resume import VERSION
from talentloop.serving.profiles.resume.masking import private_spans


def read_text(text: str, today: date, name: str | None = None) -> Reading:
    reading = Reading(version=VERSION, day=today, private=private_spans(text, name))
    if title := heading_title(blanked(text, reading.private)):
        reading.title = Quote(text=title, span=(text.find(title), text.find(title) + len(title)))
    if found := next(filter(None, stated_names(text[:500], title)), None):
        reading.name = (text.find(found), text.find(found) + len(found))
    return reading
