"""The languages that a résumé says its writer speaks."""

import re
from bisect import bisect
from functools import cache

from babel import Locale

from talentloop.schemas.reading import Quote
from talentloop.serving.language import credentials, having, places
from talentloop.serving.language.cues import Cues, lowered
from talentloop.serving.language.personal import blanked
from talentloop.serving.profiles.resume.tagger import Tagged

_SPEAKS = re.compile(
    r"fluen|native|speak|spoken|lingual|tongue|proficien"
    r"|conversational|\b[abc][12]\b|languages?\s*[:(\t]|read and write"
    r"|sprach|flie.end|verhandlungssicher|kenntnisse|idioma|nativ[oa]|materna|fluid[oa]|bilingue|nivel|hablo"
    r"|母语|流利|语言|熟练|[四六八]级|读写|口语"
)
_TOPIC = re.compile(
    r" (?:language )?(?:teacher|learners?|literature|students?"
    r"|cuisine|class|history|speaking (?:\w+s|staff)\b|as a second)"
)
_MORE_LANGUAGES = (
    "Mandarin, Cantonese, Tagalog, Farsi, Castellano, Euskera, "
    "Valenciano, Filipino, American Sign Language, Haitian Creole,"
    " Punjabi, Dari, Hmong, 普通话, 汉语, 粤语, 英文, 日文, Hochchinesisch, Chino mandarín"
)


def languages_in(tagged: Tagged) -> list[Quote]:
    """Those in a section of languages, and elsewhere those beside a word such as "fluent"."""
    text, lower = tagged.text, lowered(tagged.text)
    found: dict[str, Quote] = {}
    starts = [line.start for line in tagged.lines]
    for start, end, _ in _languages().find(text):
        number = max(bisect(starts, start) - 1, 0)
        line = tagged.lines[number]
        near = lower[max(start - 45, line.start) : min(end + 25, line.end)]
        listed = tagged.sections[number] == "languages" or line.look.heading == "languages"
        listed |= (
            tagged.sections[number] in ("contact", "skills")
            and line.end - line.start < 40
            and _only_names(text[line.start : line.end])
        )
        if (
            not (listed or _SPEAKS.search(near))
            or _TOPIC.match(lower, end)
            or any(tag.start <= start < tag.end and tag.label != "certificate" for tag in tagged.tags)
        ):
            continue
        if having.status(text, start, end) == "held":
            found.setdefault(
                credentials.language(text[start:end]), Quote(text=text[start:end], span=(start, end))
            )
    return list(found.values())


def _only_names(line: str) -> bool:
    return not any(map(str.isalpha, blanked(line, [one[:2] for one in _languages().find(line)])))


@cache
def _languages() -> Cues[None]:
    """Those with a two-letter code, less the ones whose short names are mostly something else."""
    names = [
        name
        for locale in places.LOCALES
        for code, name in Locale(locale).languages.items()
        if len(code) == 2 and (len(name) > 4 or code in credentials.WIDELY_SPOKEN or locale == "zh")
    ]
    return Cues((name, None) for name in [*names, *_MORE_LANGUAGES.split(", ")] if name != "Latin")
