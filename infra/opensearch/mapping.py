"""The text and filter fields of a search index.

`serving.language` analyses text before it is sent, for profiles and queries alike, so OpenSearch only splits at
spaces. Its own analysers turn C++ and C# into "c", and suit one language each.
"""

from typing import Any

ANALYSIS: dict[str, Any] = {"analyzer": {"terms": {"type": "custom", "tokenizer": "whitespace"}}}

_PHRASES = {"type": "text", "analyzer": "terms"}
_WORDS = {**_PHRASES, "index_options": "freqs"}
_FILTER = {"type": "keyword", "doc_values": False}
_FACET = {"type": "keyword"}

TEXT_FIELDS: dict[str, Any] = {
    "text": _PHRASES,
    "title": _PHRASES,
    "title_stems": _WORDS,
    "earlier_stems": _WORDS,
    "company": {**_PHRASES, "norms": False},
    "skills": _FACET,
    "years": {"type": "double"},
    "years_since": {"type": "double"},
    "city": {**_FACET, "index": False},
    "city_keys": _FILTER,
    "region": _FILTER,
    "country": _FACET,
    "point": {"type": "geo_point"},
    "remote": {"type": "boolean"},
    "work_authorization": _FILTER,
    "clearances": _FILTER,
    "languages": _FACET,
    "available_from": {"type": "date"},
    "attributes": _FILTER,
}
