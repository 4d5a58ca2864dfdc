"""From a profile to its two vectors and its document in a search index."""

from collections.abc import Sequence
from datetime import datetime

from talentloop.infra.opensearch.client import Json
from talentloop.infra.opensearch.search_index import as_indexed
from talentloop.schemas.candidate import Candidate
from talentloop.serving.language.profile import ParsedProfile
from talentloop.serving.profiles import cards
from talentloop.serving.profiles.cards import Facts, Words
from talentloop.serving.text.encoder import Encoder, Vectors, unit

TITLE_SHARE = 0.55
"""Of a profile's vector; the rest is its text's."""


def vectors(encoder: Encoder, readings: Sequence[ParsedProfile]) -> tuple[Vectors, Vectors]:
    """Each person's title vector and profile vector. Either is zero where there is nothing to read."""
    titles = encoder.titles([reading.title or "" for reading in readings])
    texts = encoder.passages([" ".join([*r.earlier_titles, *r.skills, r.text]) for r in readings])
    return titles, unit(TITLE_SHARE * titles + (1 - TITLE_SHARE) * texts)


def documents(
    encoder: Encoder, people: Sequence[tuple[Candidate, int, ParsedProfile]], now: datetime
) -> list[Json]:
    """One for each (profile, ref, its reading as of `now`)."""
    titles, profiles = vectors(encoder, [reading for _, _, reading in people])
    described = [(one.id, ref, _facts(one, reading, now), words(reading)) for one, ref, reading in people]
    indexed = as_indexed(profiles, [one.id for one, _, _ in people])
    return [
        {
            "id": one.id,
            "ref": ref,
            "active": one.last_active,
            "card": card,
            "vector": vector,
            **reading.fields,
        }
        for (one, ref, reading), card, vector in zip(
            people, cards.pack(described, titles, profiles), indexed, strict=True
        )
    ]


def words(reading: ParsedProfile) -> Words:
    return Words(reading.title or "", reading.earlier_titles, reading.skills)


def _facts(candidate: Candidate, reading: ParsedProfile, now: datetime) -> Facts:
    lat, lon = reading.point or (None, None)
    return Facts(
        years=reading.years,
        years_as_of=cards.day_of(now) // 1 if reading.years_grow else None,
        active_day=cards.day_of(candidate.last_active) if candidate.last_active else None,
        seniority=reading.seniority,
        lat=lat,
        lon=lon,
        jobs=len(candidate.experience) or None,
        skill_count=len(reading.skills),
        characters=len(reading.text),
        remote=candidate.location.remote if candidate.location else None,
    )
