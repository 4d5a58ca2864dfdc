"""The list in `data/certificates.txt`, and every way in which each name is written."""

import re
from functools import cache
from typing import NamedTuple

from talentloop.serving.language.cues import Cues
from talentloop.serving.language.lists import lines


class Entry(NamedTuple):
    aliases: list[str]
    implied: list[str]
    unless: list[str]
    """Words near the name that show it to mean something else."""


class Alias(NamedTuple):
    name: str
    ambiguous: bool
    """It has other meanings, so it counts only beside a word such as "certified", or in a list of certificates."""
    capitals: bool
    """It counts only with its capitals, or beside such a word."""
    plural: bool = False


@cache
def listed_certificates() -> dict[str, Entry]:
    entries = {}
    for listed in "; ".join(lines("certificates")).split("; "):
        entry, _, unless = listed.partition(" ! ")
        names, _, implied = entry.partition(" > ")
        aliases = names.split(" = ")
        entries[aliases[0].lstrip("~")] = Entry(
            aliases, implied.split(", ") if implied else [], unless.split()
        )
    return entries


@cache
def certificate_names() -> Cues[Alias]:
    phrases: list[tuple[str, Alias]] = []
    plurals: list[tuple[str, Alias]] = []
    for name, entry in listed_certificates().items():
        for listed in entry.aliases:
            spelling = listed.lstrip("~^")
            short = spelling.isupper() and spelling.isalpha() and len(spelling) <= 4
            alias = Alias(name, listed[0] == "~", short or listed[0] == "^")
            forms = {spelling, spelling.replace(" and ", " & "), ".".join(spelling) if short else spelling}
            phrases += [(form, alias) for form in forms]
            if (
                not alias.ambiguous
                and spelling.isascii()
                and not re.search(r"[s\d+]$|Licen|Certific|Cred", spelling)
            ):
                plurals.append((f"{spelling}s", alias._replace(plural=True)))
            elif re.search(r"(?:License|Certificate|Certification|Credential)$", spelling):
                phrases.append((f"{spelling}s", alias))
    return Cues(phrases + plurals)
