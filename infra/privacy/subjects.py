"""Whom a record is about, where it is invalid, its key is missing or wrong, and it may not even be JSON."""

import re
from contextlib import suppress

import orjson

from talentloop.schemas import limits
from talentloop.schemas.dead_letter import DeadLetter

_VALUE = rb'(?:"(?:[^"\\]|\\.){0,1000}+"|-?[0-9]{1,128})'
_NAMED = re.compile(
    rb'"(?:candidate_?id|into|like|candidates|(?:candidate|exclude)_ids)"\s*:\s*(%b|\[[^\]\[{]*+)' % _VALUE,
    re.I,
)
_ID = re.compile(rb'"id"\s*:\s*(%b)' % _VALUE)
_WORD = re.compile(r"""[^\s\x00-\x1f"',;=|(){}\[\]<>\\]+""")
MOST_WORDS = 1000


def subjects(letter: DeadLetter) -> set[str]:
    """The ids that it gives as a person's, or may."""
    raw = letter.original
    found = _values(b",".join(_NAMED.findall(raw))) | {letter.key or ""}
    try:
        record = orjson.loads(raw)
        person = record.get("candidate", record if "type" not in record else {})
        found.add(str(person.get("id", "")).strip())
    except (ValueError, AttributeError):
        found |= _values(b",".join(_ID.findall(raw)))
    return _ids(found)


def suspects(letter: DeadLetter) -> set[str]:
    """Its subjects and, where it is no JSON object, any word that could be an id."""
    raw = letter.original
    found = subjects(letter) | _values(b",".join(_ID.findall(raw)))
    with suppress(ValueError):
        if isinstance(orjson.loads(raw), dict):
            return _ids(found)
    words = _WORD.findall(raw.decode(errors="replace"))[:MOST_WORDS]
    return _ids({*found, *words, *(part for word in words for part in word.split(":"))})


def groups(letter: DeadLetter) -> list[str]:
    """Those that it limits its person to."""
    listed = re.findall(rb'"visible_to"\s*:\s*(%b|\[[^\]\[{]*+)' % _VALUE, letter.original)
    return sorted(_ids(_values(b",".join(listed))))


def _values(raw: bytes) -> set[str]:
    found = set()
    for value in re.findall(_VALUE, raw):
        with suppress(ValueError):
            found.add(str(orjson.loads(value)).strip())
    return found


def _ids(found: set[str]) -> set[str]:
    return {one for one in found if 0 < len(one) <= limits.ID_CHARACTERS}
