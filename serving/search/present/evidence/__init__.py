"""The passages of a profile that show why it was found.

A quick search for the beginnings of the wanted words picks a passage, and only that passage is analysed.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from talentloop.schemas.candidate import Candidate
from talentloop.schemas.reading import Span
from talentloop.schemas.result import Evidence
from talentloop.schemas.search import Preferences
from talentloop.serving.language.box import parse
from talentloop.serving.language.cues import HAS_HAN, SPACES
from talentloop.serving.language.description import without_years
from talentloop.serving.language.folding import aligned, fold
from talentloop.serving.language.skills import (
    built_in,
    canonical,
    is_everyday,
    of_item,
    spellings,
)
from talentloop.serving.language.words import COMPOUND_HEADS, STOP_WORDS, TOKEN, chunk_terms, terms
from talentloop.serving.search.present.evidence.quotes import Texts

QUOTES = 2
"""From the free text, where no proof quotes it."""
PASSAGE_CHARACTERS = 200
LEAD_CHARACTERS = 30
READ_CHARACTERS = 30_000
PLACES_WEIGHED = 40
PLACES_TRIED = 3
KEYWORDS = 8
JOBS_READ = 10


class _Sought(NamedTuple):
    terms: frozenset[str]
    prefixes: tuple[str, ...]
    skills: frozenset[str]
    beginnings: BytesAhoCorasick
    chinese: tuple[str, ...]


def evidence(
    texts: Texts, text: str | None, preferences: Preferences, proofs: Sequence[Evidence] = ()
) -> list[Evidence]:
    """The title and listed skills that match, and every proof. Where none quotes the text, its best passages."""
    candidate = texts.shown.candidate
    sought = _sought(
        text, preferences.title, tuple(preferences.skills), tuple(preferences.keywords[:KEYWORDS])
    )
    found = [one for one in (_title(candidate.title, sought), _listed(candidate, sought)) if one]
    for proof in proofs:
        _add(found, proof)
    prose = {field for field, _ in texts.passages}
    if any(one.field in prose for one in proofs):
        return found
    shown = {word for quote in found for word in _marked(quote)}
    for field, passage in _passages(texts):
        quoted = sum(quote.field in prose for quote in found)
        if quoted >= QUOTES or (quoted and len(found) >= QUOTES + 2):
            break
        quote = _quote(field, passage, sought) if passage != candidate.title else None
        if quote and ((field in prose and not quoted) or not shown.issuperset(_marked(quote))):
            found.append(quote)
            shown.update(_marked(quote))
    return found


def _add(found: list[Evidence], proof: Evidence) -> None:
    """Marks it in a quotation that already holds its words, or else adds it."""
    (start, end), words = proof.spans[0], proof.text.strip("… ")
    for at, quote in enumerate(found):
        if quote.field == proof.field and words in quote.text:
            offset = quote.text.find(words) - 2 * proof.text.startswith("… ")
            if (span := (start + offset, end + offset)) in quote.spans:
                return
            apart = [other for other in quote.spans if other[1] < span[0] or span[1] < other[0]]
            joined = [span, *(other for other in quote.spans if other not in apart)]
            spans = sorted([*apart, (min(a for a, _ in joined), max(b for _, b in joined))])
            found[at] = Evidence(field=quote.field, text=quote.text, spans=spans)
            return
    found.append(proof)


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
    return folded.encode("ascii", "replace").translate(SPACES)


def _passages(texts: Texts) -> Iterator[tuple[str, str | None]]:
    yield from texts.passages[:JOBS_READ]
    for at, job in enumerate(texts.shown.sent.experience[:JOBS_READ]):
        yield f"experience.{at}.title", job.title
        yield f"experience.{at}.company", job.company


def _listed(candidate: Candidate, sought: _Sought) -> Evidence | None:
    items = [item for item in candidate.skills if not sought.skills.isdisjoint(of_item(item))][:12]
    spans, start = [], 0
    for item in items:
        spans.append((start, start + len(item)))
        start += len(item) + 2
    return Evidence(field="skills", text=", ".join(items), spans=spans) if items else None


@lru_cache(64)
def _title(title: str | None, sought: _Sought) -> Evidence | None:
    """Many on a page share one."""
    return _quote("title", title, sought)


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
    if goes_on and len(chunks) > 1 and not HAS_HAN(chunks[-1]):
        chunks.pop()
    if start and len(chunks) > 1 and len(chunks[0]) < LEAD_CHARACTERS and not HAS_HAN(chunks[0]):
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
    named = [hit for hit in hits if not sought.skills.isdisjoint(of_item(hit.alias.skill))]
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
        if HAS_HAN(token[0]):
            pairs = range(token.start(), token.end())
            spans += [(at, min(at + 2, token.end())) for at in pairs if chunk[at : at + 2] in marks]
        elif not marks.isdisjoint(terms(token[0])):
            spans.append(token.span())
    return tuple(spans)
