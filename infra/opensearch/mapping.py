"""The fields of a search index, and the clauses that confine a reader to its scope.

`serving.language` analyses text before it is sent, for profiles and queries alike, so OpenSearch only splits at
spaces. Its own analysers turn C++ and C# into "c", and suit one language each.
"""

from datetime import date
from typing import Any

from talentloop.schemas.candidate import Candidate
from talentloop.schemas.scope import DEFAULT_TENANT, Scope, lowered

FORMAT = 2
"""Of the mapping and the cards. A release that changes it builds a new index."""
ANALYSIS: dict[str, Any] = {"analyzer": {"terms": {"type": "custom", "tokenizer": "whitespace"}}}

PHRASES = {"type": "text", "analyzer": "terms"}
# Lucene refuses a whole document for one term past 32,766 bytes.
FACET = {"type": "keyword", "ignore_above": 8000}
FILTER = {**FACET, "doc_values": False}
STORED = {"type": "text", "index": False, "store": True}
_WORDS = {**PHRASES, "index_options": "freqs"}
_UNSCORED = {**PHRASES, "norms": False}

SCOPE_FIELDS: dict[str, Any] = {
    "tenant": FILTER,
    "audience": FILTER,
    "findable_until": {"type": "integer", "doc_values": False},
}

TEXT_FIELDS: dict[str, Any] = {
    "text": PHRASES,
    "title": PHRASES,
    "title_stems": _WORDS,
    "earlier_stems": _WORDS,
    "past_titles": _UNSCORED,
    "company": _UNSCORED,
    "school": _UNSCORED,
    "degree": _UNSCORED,
    "skills": FACET,
    "seniority": {"type": "byte"},
    "years": {"type": "double"},
    "years_since": {"type": "double"},
    "city": {**FACET, "index": False},
    "city_keys": FILTER,
    "region": FILTER,
    "country": FACET,
    "point": {"type": "geo_point"},
    "remote": {"type": "boolean"},
    "work_authorization": FILTER,
    "clearances": FILTER,
    "languages": FACET,
    "available_from": {"type": "date"},
    "attributes": FACET,
}


def routing(tenant: str) -> str | None:
    """A tenant's people lie in one shard, but those of `default`, which may be the whole pool, in all."""
    return None if tenant == DEFAULT_TENANT else tenant


def scope_fields(tenant: str, candidate: Candidate) -> dict[str, Any]:
    last_day = date.min if candidate.do_not_contact else candidate.consent_until
    return {
        "tenant": tenant,
        "audience": _audiences(tenant, lowered(candidate.visible_to)) or tenant,
        "findable_until": last_day and last_day.toordinal(),
    }


def visible(scope: Scope) -> list[dict[str, Any]]:
    """The people whom the scope may look up. No tombstone passes."""
    if scope.groups is None:
        return [{"term": {"tenant": scope.tenant}}, {"exists": {"field": "ref"}}]
    if not scope.groups:
        return [{"term": {"audience": scope.tenant}}]
    return [{"terms": {"audience": [scope.tenant, *_audiences(scope.tenant, scope.groups)]}}]


def findable(scope: Scope, today: date) -> list[dict[str, Any]]:
    """Those of them whom a search may find."""
    lapsed = {"range": {"findable_until": {"lt": today.toordinal()}}}
    return [{"bool": {"filter": visible(scope), "must_not": [lapsed]}}]


def may_find(scope: Scope, candidate: Candidate, today: date) -> bool:
    """`findable`, for a profile of the scope's tenant."""
    consents = (candidate.consent_until or today) >= today
    return consents and not candidate.do_not_contact and scope.sees(candidate.visible_to)


def _audiences(tenant: str, groups: frozenset[str]) -> list[str]:
    """Tenant and group are one term, so that a scope costs a search one look-up."""
    return [f"{tenant}/{group}" for group in sorted(groups)]
