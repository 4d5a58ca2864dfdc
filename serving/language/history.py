"""The jobs that a résumé's text names, for profiles that list none."""

import re
from collections.abc import Iterator
from itertools import islice

from talentloop.serving.language.titles import SEGMENTS, names_role, title_like
from talentloop.serving.language.words import STOP_WORDS, terms

MOST_PERIODS = 30
LINE_CHARACTERS = 200

_MONTH = (
    r"(?:jan|ene|feb|m[aä]r|a[pb]r|ma[iy]|ju[nl]|a[ug][go]|sep|o[ck]t|nov|d[ei][cz])[a-z]{0,7}\.?(?: de)? "
)
_YEAR = r"(?:19|20)\d\d(?:[./年]\d\d?月?(?!\d)|年)?"
_PERIOD = re.compile(
    rf"{_YEAR} ?(?:[-–—~至]|to|until|bis|a|hasta) ?(?:(?:{_MONTH}|\d\d?[./]){{0,2}}(?P<end>{_YEAR})"
    r"|(?:present|current|now|today|date|heute|aktuell|jetzt|actual|hoy)\w*|至?今)",
    re.IGNORECASE,
)
_START = re.compile(rf"(?:\b{_MONTH}|\d\d?[./]){{1,2}}$", re.IGNORECASE)
_EMPLOYER = re.compile(r"[,(，（]|\s(?:at|bei|en|@)\s")


def titles_in(text: str) -> list[str]:
    """The title beside each period such as "Jan 2019 - present", the latest first.

    It stands on the period's line, else on the line above or below.
    """
    jobs = []
    for period in islice(_PERIOD.finditer(text), MOST_PERIODS):
        before = text[max(period.start() - LINE_CHARACTERS, 0) : period.start()].split("\n")
        after = text[period.end() : period.end() + LINE_CHARACTERS].split("\n")
        beside = [line for line in (*before[-2:-1], *after[1:2]) if not _PERIOD.search(line)]
        lines = [_START.sub("", before[-1]), after[0], *beside]
        if title := next((title for line in lines for title in _titles(line)), None):
            jobs.append(((period["end"] or "9999")[:4], period[0][:4], title))
    return [title for *_, title in sorted(jobs, key=lambda job: job[:2], reverse=True)]


def _titles(line: str) -> Iterator[str]:
    # A duty is a sentence, and may well name a role.
    if line.rstrip().endswith((".", "。")) or not names_role(terms(line)):
        return
    for segment in SEGMENTS.split(_EMPLOYER.sub("|", line)):
        words = segment.strip(" .:#*-–—)").split()
        end = max((at + 1 for at, word in enumerate(words) if names_role(terms(word))), default=0)
        # An employer may follow with no mark between, but "Director of Sales" goes on.
        goes_on = end < len(words) and words[end].lower() in STOP_WORDS
        title = " ".join(words[: end + 2 * goes_on])
        if end and not title[0].islower() and title_like(title):
            yield title
