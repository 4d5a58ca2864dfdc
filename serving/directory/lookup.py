"""Finds people by name, part of a name, e-mail, phone or id."""

import asyncio
import re
from collections.abc import Callable
from typing import Literal

from talentloop.infra.ats.importers.values import addresses
from talentloop.infra.opensearch.client import Json
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.limits import ID_CHARACTERS
from talentloop.serving.directory.people import Directory
from talentloop.serving.profiles import identity

Matched = Literal["id", "email", "phone", "name"]
_PHONE = re.compile(r"(?:tel:)?[\d\s()（）+./‐-―-]+(?:(?:x|ext\.?) ?\d+)?", re.IGNORECASE)
_WORDS = 8
_FITS: tuple[Callable[[str, str], bool], ...] = (str.__eq__, str.startswith, str.__contains__)


async def look_up(text: str, directory: Directory, size: int) -> list[tuple[Candidate, Matched]]:
    """The closest first: an id, a contact detail, the whole name, whole words, their beginnings, any part."""
    text = text.strip()
    emails = [address.casefold() for address in addresses(text)[:1]]
    number = identity.digits(text) if _PHONE.fullmatch(text) else ""
    words = identity.name_words(text)[:_WORDS]
    if emails:
        tiers = [[{"term": {identity.SHARED: identity.email_key(emails[0])}}]]
    elif len(number) >= identity.LOCAL_DIGITS:
        tiers = [_all_of([identity.local_key(number)])]
    else:
        parts = [key for word in words for key in identity.part_keys(word)]
        starts = [*parts, *map(identity.start_key, words)]
        by_name = ([identity.whole_name_key(words)], list(map(identity.word_key, words)), starts, parts)
        tiers = list(map(_all_of, by_name)) if words else []
    # Keys may collide, so a few more are asked for than are wanted.
    proposed = await asyncio.gather(*(directory.ids(tier, 2 * size) for tier in tiers))
    ids = list(dict.fromkeys(key for tier in proposed for key in tier))[: 2 * size]
    named = [text] if 0 < len(text) <= ID_CHARACTERS else []
    own = [(await directory.stores.profiles.departures(named)).survivor(key) for key in named]
    found: list[tuple[int, Candidate, Matched]] = []
    for person in (await directory.people([*own, *ids])).values():
        if person.id in own:
            found.append((0, person, "id"))
        elif emails:
            found += [(1, person, "email")] * (emails[0] in map(str.casefold, person.emails))
        elif len(number) >= identity.LOCAL_DIGITS:
            found += [(1, person, "phone")] * identity.has_number(person, number)
        elif (distance := _distance(words, identity.name_words(person.name or ""))) is not None:
            found.append((2 + distance, person, "name"))
    return [(person, matched) for _, person, matched in sorted(found, key=lambda one: one[0])][:size]


def _all_of(keys: list[str]) -> list[Json]:
    return [{"term": {identity.LOOKUP: key}} for key in dict.fromkeys(keys)]


def _distance(typed: list[str], name: list[str]) -> int | None:
    if sorted(typed) == sorted(name):
        return 0
    for distance, fits in enumerate(_FITS, 1):
        if all(any(fits(word, part) for word in name) for part in typed):
            return distance
    return None
