"""Keys for what a person holds: the right to work, clearances and languages."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from babel import Locale

from talentloop.serving.language.folding import label
from talentloop.serving.language.places import LOCALES, country_code

EU = "AT BE BG HR CY CZ DK EE FI FR DE GR HU IE IT LV LT LU MT NL PL PT RO SK SI ES SE"
WIDELY_SPOKEN = re.findall(
    r"\w+",
    "ar bg bn ca cs da de el en es eu fa fi fil fr gl gu he hi hr ht hu id it ja ko ms nl no pa pl pt ro ru sk sr sv"
    " sw ta te th tr uk ur vi yue zh",
)
"""The languages whose names are looked for in free text. Many a rarer one's name is an everyday word."""
_STATUS = re.compile(
    r" (?:citizen(?:ship)?|national|passport|permanent resident|work (?:permit|authori[sz]ation))$"
)
_CLEARANCE_FILLER = re.compile(
    r"\b(?:active|current|security|clearance|cleared|level|dod|doe|us|uk|with|w)\b"
)
_CLEARANCE_SPELLINGS = {
    "ts": "top secret",
    "topsecret": "top secret",
    "tssci": "ts sci",
    "top secret sci": "ts sci",
    "sci": "ts sci",
    "top secret sensitive compartmented information": "ts sci",
    "developed vetting": "dv",
    "check": "sc",
    "counter terrorist check": "ctc",
    "ue1": "u1",
    "ue2": "u2",
    "ue3": "u3",
}
_POLYGRAPH = re.compile(r" (?:(ci|counterintelligence) |(fs|full scope|lifestyle) )?poly(?:graph)?$| (fsp)$")
_IMPLIED_SUBJECT = re.compile(
    r"\b(?:(?P<business_administration>e?mba|bba|business admin\w*)|(?P<nursing>[bm]sn|nursing)"
    r"|(?P<social_work>[bm]sw|social work))\b"
)
_LADDERS = (
    (
        "confidential",
        "secret",
        "top secret",
        "ts sci",
        "ts sci poly",
        "ts sci ci poly",
        "ts sci full scope poly",
    ),
    ("l", "q"),
    ("bpss", "ctc", "sc", "dv"),
    ("u1", "u2", "u3"),
    ("nato confidential", "nato secret", "cosmic top secret"),
)
_LANGUAGE_NAMES = {"mandarin": "Chinese", "mandarin chinese": "Chinese", "汉语": "Chinese", "普通话": "Chinese",
                   "英文": "English", "castellano": "Spanish", "farsi": "Persian", "tagalog": "Filipino"}  # fmt: skip


@lru_cache(1_000)
def authorization(country: str) -> str:
    words = _STATUS.sub("", label(country))
    return "US" if words in ("green card", "green card holder", "us green card") else country_code(words)


def authorizations(held: Iterable[str]) -> list[str]:
    """Countries where the person may work. "EU" stands for each member as well."""
    codes = [authorization(country) for country in held]
    return codes + EU.split() if "EU" in codes else codes


@lru_cache(1_000)
def clearance(name: str) -> str:
    words = " ".join(_CLEARANCE_FILLER.sub("", label(name)).split()) or label(name)
    polygraph = _POLYGRAPH.search(words)
    words = _POLYGRAPH.sub("", words)
    words = _CLEARANCE_SPELLINGS.get(words, words)
    if polygraph:
        words += (
            " ci poly" if polygraph[1] else " full scope poly" if polygraph[2] or polygraph[3] else " poly"
        )
    return words


def clearances(held: Iterable[str]) -> list[str]:
    """Each clearance, and those below it in the same country's scheme."""
    keys = {clearance(name) for name in held}
    keys |= {_POLYGRAPH.sub("", key) for key in keys}
    lower = {
        low for key in keys for ladder in _LADDERS if key in ladder for low in ladder[: ladder.index(key)]
    }
    return sorted(keys | lower)


@lru_cache(10_000)
def implied_subject(degree: str) -> str:
    """The subject that a degree's name holds, whatever its speciality: an MBA in finance is an MBA. Else empty."""
    found = _IMPLIED_SUBJECT.search(degree.lower().replace(".", ""))
    return (found.lastgroup or "").replace("_", " ") if found else ""


@lru_cache(1_000)
def language(name: str) -> str:
    """The English name, from a code or a name in any of four languages, with or without a level after it."""
    names, words = _languages(), label(name).split()
    if len(words) > 1 and words[0] in ("no", "not", "kein", "sin"):
        return " ".join(words)
    leading = (" ".join(words[:count]) for count in range(min(len(words), 3), 0, -1))
    # Past the first word, a short one is a level or a preposition rather than a code.
    later = (word for word in words[1:] if len(word) > 3)
    return next((names[key] for key in (*leading, *later) if key in names), " ".join(words))


@lru_cache(50_000)
def listed_language(skill: str) -> str | None:
    """The language, for a listed skill such as "Spanish (fluent)" that names one and nothing else."""
    name = re.split(r"[(:（]| - ", skill)[0]
    named = language(name)
    return named if len(name) > 3 and label(name) in _languages() and named in _widely_spoken() else None


@cache
def _widely_spoken() -> frozenset[str]:
    return frozenset(Locale("en").languages[code] for code in WIDELY_SPOKEN)


@cache
def _languages() -> dict[str, str]:
    english = {code: name for code, name in Locale("en").languages.items() if "_" not in code}
    names = {code: name for code, name in english.items() if len(code) == 2}
    for locale in LOCALES:
        names |= {
            label(name): english[code] for code, name in Locale(locale).languages.items() if code in english
        }
    return names | _LANGUAGE_NAMES | {"francais": "French", "italiano": "Italian", "portugues": "Portuguese"}
