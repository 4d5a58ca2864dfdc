"""The passages of a profile that show why it was found."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from talentloop.schemas.candidate import Candidate
from talentloop.schemas.response import Evidence
from talentloop.schemas.search import Preferences
from talentloop.serving.language.box import parse
from talentloop.serving.language.folding import HAN, fold
from talentloop.serving.language.skills import built_in, canonical, in_item, is_everyday, with_parts
from talentloop.serving.language.words import STOP_WORDS, TOKEN, chunk_terms, terms

PASSAGES = 3
PASSAGE_WORDS = 24
PASSAGE_CHARACTERS = 240
READ_CHARACTERS = 20_000
KEYWORDS = 8

Span = tuple[int, int]
_HAS_HAN = re.compile(f"[{HAN}]").search


class _Sought(NamedTuple):
    terms: frozenset[str]
    prefixes: tuple[str, ...]
    skills: frozenset[str]


def evidence(candidate: Candidate, text: str | None, preferences: Preferences) -> list[Evidence]:
    """Up to three quotations: the title, the listed skills and the best passages, where they match."""
    sought = _sought(
        text, preferences.title, tuple(preferences.skills), tuple(preferences.keywords[:KEYWORDS])
    )
    found = [one for one in (_quote("title", candidate.title, sought), _listed(candidate, sought)) if one]
    for field, passage in _passages(candidate):
        if len(found) == PASSAGES:
            break
        if passage != candidate.title and (quote := _quote(field, passage, sought)):
            found.append(quote)
    return found


@lru_cache(64)
def _sought(
    text: str | None, title: str | None, skills: tuple[str, ...], keywords: tuple[str, ...]
) -> _Sought:
    wanted = parse(text).wanted
    typed = [term.text for term in wanted if not term.prefix]
    # An everyday word such as Go is marked only where it is read as the skill.
    words = {word for word in terms(" ".join([*typed, title or "", *keywords])) if not is_everyday(word)}
    words |= {word for word in terms(" ".join(typed)) if len(word) > 2}
    names = frozenset(map(canonical, skills))
    words |= {word for name in names if name.islower() for word in terms(name)}
    prefixes = tuple(f" {fold(term.text).split()[-1]}" for term in wanted if term.prefix)
    return _Sought(frozenset(words - STOP_WORDS), prefixes, names)


def _passages(candidate: Candidate) -> Iterator[tuple[str, str | None]]:
    yield "summary", candidate.summary
    for at, job in enumerate(candidate.experience[:10]):
        yield f"experience.{at}.title", job.title
        yield f"experience.{at}.description", job.description
        yield f"experience.{at}.company", job.company


def _listed(candidate: Candidate, sought: _Sought) -> Evidence | None:
    items = [item for item in candidate.skills if not sought.skills.isdisjoint(_skills_of(item))][:12]
    spans, start = [], 0
    for item in items:
        spans.append((start, start + len(item)))
        start += len(item) + 2
    return Evidence(field="skills", text=", ".join(items), spans=spans) if items else None


@lru_cache(10_000)
def _skills_of(item: str) -> frozenset[str]:
    return frozenset(with_parts(in_item(item)))


def _quote(field: str, passage: str | None, sought: _Sought) -> Evidence | None:
    if not passage:
        return None
    chunks = passage[:READ_CHARACTERS].split()
    analysed = chunk_terms(chunks)
    matches = _matches(analysed, passage, sought)
    if not matches:
        return None
    first = max(_densest(matches) - 4, 0) if len(chunks) > PASSAGE_WORDS else 0
    shown = chunks[first : first + PASSAGE_WORDS]
    spans: list[Span] = []
    start = 0
    for at, chunk in enumerate(shown, first):
        if at in matches:
            spans += [(start + a, start + b) for a, b in _inside(chunk, matches[at])]
        start += len(chunk) + 1
    return _cut(field, " ".join(shown), spans)


def _matches(analysed: list[str], passage: str, sought: _Sought) -> dict[int, frozenset[str]]:
    """The terms to mark in each chunk that has any."""
    joined = "".join(analysed)
    padded = f"{joined} "
    present = {term for term in sought.terms if f" {term} " in padded}
    for prefix in sought.prefixes:
        present.update(word[1:] for word in re.findall(rf"{re.escape(prefix)}\S*", joined))
    if sought.skills:
        for start, end, alias in built_in().hits(joined, passage):
            if not sought.skills.isdisjoint(_skills_of(alias.skill)):
                present.update(word for word in padded[start:end].split() if word not in STOP_WORDS)
    if not present:
        return {}
    marks = {chunk: frozenset(present.intersection(chunk.split())) for chunk in set(analysed)}
    return {at: marks[chunk] for at, chunk in enumerate(analysed) if marks[chunk]}


def _densest(matches: dict[int, frozenset[str]]) -> int:
    """The chunk from which a passage shows the most different terms."""
    places = list(matches)[:60]

    def variety(index: int) -> int:
        near = [matches[at] for at in places[index : index + 8] if at < places[index] + PASSAGE_WORDS - 4]
        return len(frozenset().union(*near))

    return places[max(range(len(places)), key=variety)]


@lru_cache(20_000)
def _inside(chunk: str, marks: frozenset[str]) -> tuple[Span, ...]:
    spans: list[Span] = []
    for token in TOKEN.finditer(chunk):
        if _HAS_HAN(token[0]):
            pairs = range(token.start(), token.end())
            spans += [(at, min(at + 2, token.end())) for at in pairs if chunk[at : at + 2] in marks]
        elif not marks.isdisjoint(terms(token[0])):
            spans.append(token.span())
    return tuple(spans)


def _cut(field: str, text: str, spans: list[Span]) -> Evidence | None:
    """Joins marks that touch, and shortens text that has few spaces, as Chinese does."""
    if not spans:
        return None
    first = max(spans[0][0] - 40, 0) if len(text) > PASSAGE_CHARACTERS else 0
    text = text[first : first + PASSAGE_CHARACTERS]
    joined: list[Span] = []
    for start, end in ((start - first, min(end - first, len(text))) for start, end in spans):
        if start >= end:
            break
        if joined and not text[joined[-1][1] : start].strip():
            start = joined.pop()[0]
        joined.append((start, end))
    return Evidence(field=field, text=text, spans=joined)
