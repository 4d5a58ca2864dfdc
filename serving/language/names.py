"""Takes a person's name out of their text.

A name that is also a word (Baker, Ruby, May) goes only where it stands as a name does.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from talentloop.schemas.reading import Span
from talentloop.serving.language.folding import aligned, is_han
from talentloop.serving.language.naming import (
    CAPITAL,
    HONORIFIC,
    PARTICLES,
    VERB,
    WORDS,
    is_word,
    stated_names,
)
from talentloop.serving.language.personal import blanked

Names = frozenset[str]
"""Whole names and their parts, folded."""

MOST_NAMES = 12
LONGEST_NAME = 100

_STYLES = frozenset(
    ["mr", "mrs", "ms", "miss", "dr", "dra", "prof", "herr", "frau", "sr", "sra", "jr", "phd", "mba"]
)
_BETWEEN = re.compile(rf"(?:,? {{1,2}}|[-'’]|\. ?)(?:(?:{CAPITAL}\.?|{'|'.join(sorted(PARTICLES))}) ){{0,2}}")
_STYLE_BEFORE = re.compile(rf"(?<!\w)(?:{HONORIFIC}+(?:{CAPITAL}\. )?|(?<![\w.]){CAPITAL}\. )\Z")
_CUE_BEFORE = re.compile(
    r"(?:[Cc]ontact|Dear|[Cc]all me|name is|I am|(?:[Nn]ame|Nombre):|recommend|[Aa]bout) \Z"
)
_SUBJECT = re.compile(rf"['’]s?(?!\w)| {VERB}")
_AFTER = re.compile(r"['’]s?(?!\w)| ?(?:先生|女士|小姐)|,? [JS]r\b\.?(?! \w)")


def names_in(name: str | None, text: str, title: str | None = None) -> Names:
    """The name given, and the names that the text states."""
    stated = stated_names(text, title) if text else []
    found = list(dict.fromkeys(filter(None, [name, *stated])))[:MOST_NAMES]
    return frozenset([part for one in found for part in _parts(one)])


def without_names(text: str, names: Names, *, whole_only: bool = False) -> str:
    return blanked(text, mentions(text, names, whole_only=whole_only))


def mentions(text: str, names: Names, *, whole_only: bool = False) -> list[Span]:
    """Where each mention stands. With `whole_only`, for titles and employers, one part alone is no mention."""
    folded = aligned(text) if names else ""
    places = [(at, at + len(part)) for part in names if part in folded for at in _places(folded, part)]
    if not places:
        return []
    lower_case = {text[start:end] for start, end in places if text[start].islower()}
    spans = []
    for start, end, count in _runs(text, sorted(places)):
        style = _STYLE_BEFORE.search(text, max(start - 24, 0), start)
        whole = count > 1 or is_han(text[start])
        if whole or (not whole_only and (style or _is_mention(text, start, end, lower_case))):
            after = _AFTER.match(text, end)
            spans.append((style.start() if style else start, after.end() if after else end))
    return spans


@lru_cache(MOST_NAMES)
def _parts(name: str) -> tuple[str, ...]:
    folded = aligned(name[:LONGEST_NAME])
    words = [word for word in WORDS.findall(folded) if word not in _STYLES]
    if words and all(map(is_han, words)) and "·" not in name:
        # A Chinese surname alone is a common character, and counts only before an honorific.
        addressed = [f"{words[0][0]}{honorific}" for honorific in ("先生", "女士", "小姐")]
        words = ["".join(words), *addressed]
    spelt = [part for part in (folded, *folded.split()) if len(WORDS.findall(part)) > 1]
    return *(word for word in words if len(word) > 1 and word not in PARTICLES), *spelt


def _places(folded: str, part: str) -> Iterator[int]:
    at = folded.find(part)
    while at >= 0:
        end = at + len(part)
        if is_han(part) or not (_is_letter(folded[at - 1 : at]) or _is_letter(folded[end : end + 1])):
            yield at
        at = folded.find(part, end)


def _is_letter(character: str) -> bool:
    return character.isalpha() and not is_han(character)


def _runs(text: str, places: list[tuple[int, int]]) -> Iterator[tuple[int, int, int]]:
    """Start, end and number of different parts of each stretch of name parts."""
    start, end = places[0]
    seen = {text[start:end].lower()}
    for next_start, next_end in places[1:]:
        word = text[next_start:next_end]
        # A comma joins "Doe, Jane" at the head of a line, and nothing in a list.
        heads_line = not start or text.endswith(("\n", "ame: "), 0, start)
        joined = next_start <= end or (
            _BETWEEN.fullmatch(text, end, next_start)
            and word[0].isupper() == text[start].isupper()
            and (text[end] not in ",." or (heads_line and word.lower() not in seen and word[0].isupper()))
        )
        if not joined:
            yield start, end, len(seen)
            start, seen = next_start, set()
        end = max(end, next_end)
        seen.add(word.lower())
    yield start, end, len(seen)


def _is_mention(text: str, start: int, end: int, lower_case: set[str]) -> bool:
    """Whether one part of the name, standing alone, means the person."""
    word = text[start:end]
    if word[0].islower():
        return False
    if word.lower() not in lower_case and not is_word(word):
        return True
    before = text[max(start - 14, 0) : start]
    opens = before.rstrip(" ")[-1:] in ".!?\n:,•-" or before.endswith(("and ", "that "))
    return bool(_CUE_BEFORE.search(before) or (_SUBJECT.match(text, end) and (opens or text[end] != " ")))
