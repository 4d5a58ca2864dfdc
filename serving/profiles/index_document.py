"""From a profile to its two vectors and its document in a search index."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from talentloop.infra.opensearch.mapping import SCOPE_FIELDS, TEXT_FIELDS, scope_fields
from talentloop.infra.opensearch.vectors import as_indexed, vector_field
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.scope import DEFAULT_TENANT
from talentloop.serving.language.profile import ParsedProfile
from talentloop.serving.profiles import cards, identity, search_fields
from talentloop.serving.profiles.cards import Cards, Described, Facts, Words
from talentloop.serving.profiles.qualifications import MAPPING, Qualifications, qualifications
from talentloop.serving.text.encoder import Encoder, Vectors, unit

TITLE_SHARE = 0.55
"""Of a profile's vector; the rest is its text's."""


People = Sequence[tuple[Candidate, int, ParsedProfile]]
"""Each profile, its ref, and how it was parsed."""


def mapping(dim: int) -> dict[str, Any]:
    own = {
        "id": {"type": "keyword"},
        "ref": {"type": "long"},
        "active": {"type": "date"},
        "card": {"type": "binary", "doc_values": True},
        "vector": vector_field(dim),
    }
    return own | SCOPE_FIELDS | TEXT_FIELDS | MAPPING | search_fields.MAPPING | identity.MAPPING


def vectors(encoder: Encoder, profiles: Sequence[ParsedProfile]) -> tuple[Vectors, Vectors]:
    """Each person's title vector and profile vector. Either is zero where there is nothing to read."""
    titles = encoder.titles([one.title for one in profiles])
    texts = encoder.passages([" ".join([*one.earlier_titles, *one.skills, one.text]) for one in profiles])
    return titles, unit(TITLE_SHARE * titles + (1 - TITLE_SHARE) * texts)


def documents(
    encoder: Encoder,
    people: People,
    now: datetime,
    tenants: Sequence[str] | None = None,
    had: Sequence[Qualifications] | None = None,
) -> list[dict[str, Any]]:
    """One for each person, parsed as of `now`. `tenants` names each one's, and `had` may give their qualifications."""
    had = had or [qualifications(parsed, now.date()) for _, _, parsed in people]
    packed, profiles = _packed(encoder, people, had, now)
    indexed = as_indexed(profiles, [one.id for one, _, _ in people])
    return [
        {
            "id": one.id,
            "ref": ref,
            "active": one.last_active,
            "card": card,
            "vector": vector,
            **parsed.fields,
            **its.fields,
            **search_fields.fields(parsed),
            **identity.fields(parsed.candidate),
            **scope_fields(tenant, one),
        }
        for (one, ref, parsed), its, card, vector, tenant in zip(
            people, had, packed, indexed, tenants or [DEFAULT_TENANT] * len(people), strict=True
        )
    ]


def cards_of(encoder: Encoder, people: People, now: datetime) -> Cards:
    """The cards that an index would give for these people."""
    had = [qualifications(parsed, now.date()) for _, _, parsed in people]
    return Cards.unpack(_packed(encoder, people, had, now)[0] if people else [], encoder.dim)


def _packed(
    encoder: Encoder, people: People, had: Sequence[Qualifications], now: datetime
) -> tuple[list[str], Vectors]:
    titles, profiles = vectors(encoder, [parsed for _, _, parsed in people])
    described = [
        Described(
            one.id,
            ref,
            _facts(parsed, now),
            Words(parsed.title, parsed.earlier_titles, its.skills),
            its.holdings,
        )
        for (one, ref, parsed), its in zip(people, had, strict=True)
    ]
    return cards.pack(described, titles, profiles), profiles


def _facts(parsed: ParsedProfile, now: datetime) -> Facts:
    candidate = parsed.candidate
    lat, lon = parsed.point or (None, None)
    return Facts(
        years=parsed.years,
        years_as_of=cards.day_of(now) // 1 if parsed.years_grow else None,
        active_day=cards.day_of(candidate.last_active) if candidate.last_active else None,
        seniority=parsed.seniority,
        lat=lat,
        lon=lon,
        jobs=len(candidate.experience) or None,
        skill_count=len(parsed.skills),
        characters=len(parsed.text),
        remote=candidate.location.remote if candidate.location else None,
    )
