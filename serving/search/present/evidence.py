"""The passages of a profile that show why it was found.

A quick search for the beginnings of the wanted words picks a passage, and only that passage is analysed.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from talentloop.schemas.candidate import Candidate
from talentloop.schemas.result import Evidence
from talentloop.schemas.search import Preferences
from talentloop.serving.language.box import parse
from talentloop.serving.language.description import without_years
from talentloop.serving.language.folding import HAN, aligned, fold
from talentloop.serving.language.skills import (
    built_in,
    canonical,
    in_item,
    is_everyday,
    spellings,
    with_parts,
)
from talentloop.serving.language.words import COMPOUND_HEADS, STOP_WORDS, TOKEN, chunk_terms, terms

QUOTES = 4
PASSAGE_CHARACTERS = 200
LEAD_CHARACTERS = 30
READ_CHARACTERS = 30_000
PLACES_WEIGHED = 40
PLACES_TRIED = 3
KEYWORDS = 8
JOBS_READ = 10

Span = tuple[int, int]
_HAS_HAN = re.compile(f"[{HAN}]").search
_SPACED = bytes(code if chr(code).isalnum() or chr(code) in "+#&" else 32 for code in range(256))


class _Sought(NamedTuple):
    terms: frozenset[str]
    prefixes: tuple[str, ...]
    skills: frozenset[str]
    beginnings: BytesAhoCorasick
    chinese: tuple[str, ...]


def evidence(candidate: Candidate, text: str | None, preferences: Preferences) -> list[Evidence]:
    """The title and the listed skills where they match, a passage, and others that show something new."""
    sought = _sought(
        text, preferences.title, tuple(preferences.skills), tuple(preferences.keywords[:KEYWORDS])
    )
    found = [one for one in (_quote("title", candidate.title, sought), _listed(candidate, sought)) if one]
    headlines = len(found)
    shown = {word for quote in found for word in _marked(quote)}
    for field, passage in _passages(candidate):
        if len(found) == QUOTES:
            break
        quote = _quote(field, passage, sought) if passage != candidate.title else None
        if quote and (len(found) == headlines or not shown.issuperset(_marked(quote))):
            found.append(quote)
            shown.update(_marked(quote))
    return found


def _marked(quote: Evidence) -> list[str]:
    return [word for start, end in quote.spans for word in quote.text[start:end].lower().split()]


@lru_cache(64)
def _sought(
    text: str | None, title: str | None, skills: tuple[str, ...], keywords: tuple[str, ...]
) -> _Sought:
    wanted = parse(text).wanted
    typed = without_years(" ".join(term.text for term in wanted if not term.prefix))
    names = frozenset(map(canonical, skills))
    # An everyday word such as Go is marked only where it is read as the skill.
    words = {word for word in terms(" ".join([typed, title or "", *keywords])) if not is_everyday(word)}
    words |= {word for word in terms(typed) if len(word) > 2}
    words |= {word for name in names if not spellings(name) for word in terms(name)}
    words -= STOP_WORDS
    prefixes = tuple(fold(term.text).split()[-1] for term in wanted if term.prefix)

    cues = words | {max(alias.split(), key=len) for name in names for alias in spellings(name)}
    beginnings = {_beginning(cue) for cue in cues if cue.isascii()} | {
        b" " + _spaced(one) for one in prefixes
    }
    others = tuple(cue for cue in cues if not cue.isascii())
    return _Sought(frozenset(words), prefixes, names, BytesAhoCorasick(sorted(beginnings)), others)


def _beginning(term: str) -> bytes:
    """What the term starts with however it is inflected."""
    letters = _spaced(term).strip()
    if len(letters) <= 2:
        return b" " + letters + b" "
    return (b"" if term in COMPOUND_HEADS else b" ") + letters[: max(4, len(letters) - 2)]


def _spaced(folded: str) -> bytes:
    return folded.encode("ascii", "replace").translate(_SPACED)


def _passages(candidate: Candidate) -> Iterator[tuple[str, str | None]]:
    yield "summary", candidate.summary
    for at, job in enumerate(candidate.experience[:JOBS_READ]):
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
    for place in _places(passage[:READ_CHARACTERS], sought):
        chunks = _around(passage, place)
        if spans := _spans(chunks, sought):
            return Evidence(field=field, text=" ".join(chunks), spans=spans)
    return None


def _places(passage: str, sought: _Sought) -> list[int]:
    """Where a quotation would show the most different words."""
    folded = aligned(passage)
    matches = sought.beginnings.find_matches_as_indexes(_spaced(f" {folded} "), overlapping=True)
    found = [(start, cue) for cue, start, _ in matches[:PLACES_WEIGHED]]
    found += [(folded.find(cue), -1 - at) for at, cue in enumerate(sought.chinese) if cue in folded]
    if len(passage) <= PASSAGE_CHARACTERS:
        return [0] if found else []
    reach = PASSAGE_CHARACTERS - 2 * LEAD_CHARACTERS
    found.sort()
    variety = {
        start: len({cue for other, cue in found[at : at + 8] if other < start + reach})
        for at, (start, _) in enumerate(found)
    }
    return sorted(variety, key=variety.__getitem__, reverse=True)[:PLACES_TRIED]


def _around(passage: str, place: int) -> list[str]:
    """The chunks of a quotation, with an ellipsis for what is left out. Chinese may be cut anywhere."""
    start = max(place - LEAD_CHARACTERS, 0)
    chunks = passage[start : start + PASSAGE_CHARACTERS].split()
    goes_on = start + PASSAGE_CHARACTERS < len(passage)
    if goes_on and len(chunks) > 1 and not _HAS_HAN(chunks[-1]):
        chunks.pop()
    if start and len(chunks) > 1 and len(chunks[0]) < LEAD_CHARACTERS and not _HAS_HAN(chunks[0]):
        del chunks[0]
    return ["…"] * (start > 0) + chunks + ["…"] * goes_on


def _spans(chunks: list[str], sought: _Sought) -> list[Span]:
    """The matches in the chunks joined by spaces; those side by side as one."""
    analysed = chunk_terms(chunks)
    joined, text = "".join(analysed), " ".join(chunks)
    words = joined.split()
    present = sought.terms.intersection(words)
    if sought.prefixes:
        present |= {word for word in words if word.startswith(sought.prefixes)}
    hits = built_in().hits(joined, text) if sought.skills else []
    named = [hit for hit in hits if not sought.skills.isdisjoint(_skills_of(hit.alias.skill))]
    spans: list[Span] = []
    offset = read = 0
    for chunk, its_terms in zip(chunks, analysed, strict=True):
        marks = present.intersection(its_terms.split())
        for hit in named:
            if hit.start < read + len(its_terms) and read < hit.end - 1:
                marks |= frozenset(joined[hit.start : hit.end].split())
        read += len(its_terms)
        if marks:
            for start, end in _inside(chunk, marks):
                touches = spans and spans[-1][1] >= offset + start - (start == 0)
                spans.append((spans.pop()[0] if touches else offset + start, offset + end))
        offset += len(chunk) + 1
    return spans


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
