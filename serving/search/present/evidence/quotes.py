"""Quotations from the free text of a profile. Only what ranking may read is ever quoted."""

import re
from functools import cached_property

from talentloop.schemas.result import Evidence
from talentloop.serving.language.profile import Passage, passages
from talentloop.serving.language.words import STOP_WORDS
from talentloop.serving.search.present.page import Shown

BEFORE, AFTER = 60, 90
"""Characters around the words, at most."""
_STARTS = re.compile(r".*(?:\n|[.!?] |[。；•])|\S*\s", re.DOTALL)
_BREAKS = ("\n", ". ", "! ", "? ", *"。；•")
_SPACE = re.compile(r"\s+")
_ENDS = re.compile(r"[^\n。]*?(?:[.!?](?= )|。|(?=\n))|.*(?=\s)", re.DOTALL)


class Texts:
    """One person's passages, each with the field that it is in."""

    def __init__(self, shown: Shown) -> None:
        self.shown = shown

    @cached_property
    def passages(self) -> list[tuple[str, str]]:
        return [(self._field(one), one.text) for one in self._passages]

    @cached_property
    def titles(self) -> list[tuple[str, str]]:
        person = self.shown.candidate
        held = [(f"experience.{at}.title", job.title) for at, job in enumerate(person.experience)]
        return [(field, title) for field, title in [("title", person.title), *held] if title]

    def at(self, start: int, end: int) -> Evidence | None:
        """The words at a span of the reading, unless ranking may not read them."""
        for one in self._passages:
            words = one.text[start - one.start : end - one.start] if one.start <= start else ""
            if one.field == self.shown.reading.source and words.strip():
                first = start - one.start + len(words) - len(words.lstrip())
                return quote(one.field, one.text, first, first + len(words.strip()))
        return None

    @cached_property
    def _passages(self) -> list[Passage]:
        return passages(*self.shown)

    def _field(self, passage: Passage) -> str:
        if passage.field != "experience":
            return passage.field
        at = next(at for at, job in enumerate(self.shown.sent.experience) if job is passage.job)
        return f"experience.{at}.description"


def quote(field: str, text: str, start: int, end: int) -> Evidence:
    """The words in their line or sentence, on one line, with an ellipsis where that is cut."""
    before, after = _unwrapped(text[max(start - BEFORE, 0) : start]), _unwrapped(text[end : end + AFTER])
    opening, closing = _STARTS.match(before), _ENDS.match(after)
    whole_start = bool(opening and opening[0].endswith(_BREAKS))
    if opening and (whole_start or start > BEFORE):
        before = before[opening.end() :]
    whole_end = bool(
        closing and (closing[0][-1:] in tuple(".!?。") or after[closing.end() :].startswith("\n"))
    )
    if closing and (whole_end or end + AFTER < len(text)):
        after = closing[0]
    lead = "… " * (start > BEFORE and not whole_start) + _SPACE.sub(" ", before).lstrip()
    words = " ".join(text[start:end].split())
    tail = _SPACE.sub(" ", after).rstrip() + " …" * (end + AFTER < len(text) and not whole_end)
    return Evidence(field=field, text=lead + words + tail, spans=[(len(lead), len(lead) + len(words))])


def _unwrapped(text: str) -> str:
    """No sentence ends in a comma or a word such as "the", so a line that does was only wrapped."""
    *lines, last = text.split("\n")
    wrapped = (line.endswith(",") or line.rpartition(" ")[2] in STOP_WORDS for line in lines)
    return (
        "".join(line + (" " if goes_on else "\n") for line, goes_on in zip(lines, wrapped, strict=True))
        + last
    )


def whole(field: str, text: str) -> Evidence:
    """A short field, all of which is the match."""
    return Evidence(field=field, text=text, spans=[(0, len(text))])
