"""The fields of an index document that only filters, the search box and a page of results read."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import orjson

from talentloop.infra.opensearch.mapping import STORED
from talentloop.serving.language.description import telling
from talentloop.serving.language.profile import GAP, ParsedProfile
from talentloop.serving.language.words import terms
from talentloop.serving.profiles import attributes

KEYWORDS = 60
"""Of a profile's most frequent words, which stand for its text when the person is an example."""
MAPPING = {"reading": STORED, "keywords": STORED}


def fields(parsed: ParsedProfile) -> dict[str, Any]:
    person, reading = parsed.candidate, parsed.reading
    frequent = telling(parsed.fields.get("text", "").split()).most_common()[:KEYWORDS]
    found = {
        "past_titles": _items(parsed.earlier_titles),
        "school": _items(one.school for one in person.education),
        "degree": _items(f"{one.degree or ''} {one.field or ''}" for one in person.education),
        "seniority": parsed.seniority,
        "attributes": attributes.keywords(person.attributes),
        # `profile.read` dates the skills again, and a page of results has no use for them.
        "reading": reading.source and reading.model_dump_json(exclude_defaults=True, exclude={"skills"}),
        "keywords": orjson.dumps(dict(frequent)).decode() if frequent else None,
    }
    return {name: value for name, value in found.items() if value or value == 0}


def keywords(stored: str | None) -> Counter[str]:
    return Counter(orjson.loads(stored or "{}"))


def _items(texts: Iterable[str | None]) -> str:
    return f"{GAP} ".join(filter(None, map(_terms, texts)))


@lru_cache(20_000)
def _terms(text: str | None) -> str:
    return " ".join(terms(text or ""))
