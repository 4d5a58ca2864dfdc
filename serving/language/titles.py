"""What a job title looks like, and how senior it is."""

import re
from functools import lru_cache
from typing import get_args

from talentloop.schemas.search import Seniority
from talentloop.serving.language.lists import listed
from talentloop.serving.language.words import terms

LEVELS: tuple[Seniority, ...] = get_args(Seniority)
LONGEST_TITLE_WORDS = 9

ROLES = frozenset(terms(word)[-1] for word in listed("roles"))
"""Terms that name a person by their work."""
FIRST = "^"
"""Marks a word of `more_roles` that opens a title, as in Spanish. The others end one."""
_RARER_ROLES = listed("more_roles")
_ROLE_ENDING = re.compile(r"\w{3}(?:ologist|ician|therapist|ologe|ologo|iker)$|.[师员]$")
SEGMENTS = re.compile(r"[|•·\t;，｜]|\s?:\s|\s[-–—]\s|\s{3,}")
_SENTENCE = re.compile(
    r"^i |\b(?:we|you|is|are|am|with|who|their|our|ist|bin|mit|soy|con|year|jahre|ano)\b| (?:and|the|of|to)$"
)
_NO_PERSON = re.compile(r"(?:sql|windows|web|exchange|linux) server|device driver")

_SENIOR, _JUNIOR = r"senior(?! care| living)|sr|snr", r"junior|jr|jnr"
_GRADE = re.compile(rf"\b(?:{_SENIOR}|{_JUNIOR})\b\.? (?=\w)|高级|资深|初级", re.IGNORECASE)
# The first that fits decides, so an intern to the director is an intern.
_MARKS: list[tuple[Seniority | None, str]] = [
    ("intern", r"intern|internship|trainee|apprentice|praktikant|praktikum|werkstudent|auszubildender|azubi"
               r"|becario|practica|pasante|实习"),
    (None, r"assistant to|assistent der|asistente del?"),
    ("executive", r"chief \w+(?: \w+)? officer|c[eftoim]o|ciso|chro|[se]?vp|president|presidente|founder|cofounder"
                  r"|vicepresidente|(?:managing|executive) director|director general|geschaft fuhrer|vorstand"
                  r"|总裁|总经 经理|首席"),
    ("director", r"director|direktor|head of|bereich leiter|总监"),
    ("manager", r"(?<!product )(?<!project )(?<!projekt )(?<!program )(?<!account )(?<!case )(?<!produkt )"
                r"(?<!community )(?<!success )(?<!media )(?<!relationship )(?:manager|mgr)|gerente|jefe"
                r"|(?<!team )(?<!projekt )leiter|superintendent|(?<!品经 )(?<!目经 )(?<!户经 )经理"),
    ("lead", r"lead(?! generation)|leader|principal|staff (?:\w+ ){0,2}(?:engineer|scientist)|supervisor|foreman"
             r"|head|team leiter|leitender|lider|encargado|主管|组长"),
    ("senior", rf"{_SENIOR}|iii|iv|高级|资深"),
    ("junior", rf"{_JUNIOR}|entry level|graduate|einsteiger|berufseinsteiger|初级|应届"
               r"|^associate(?= .*(?:engineer|analyst|scientist|developer|consultant))"),
    ("mid", r"mid|midlevel|intermediate|ii|ssr|中级"),
]  # fmt: skip
_LEVELS = [(level, re.compile(rf"\b(?:{marks})\b")) for level, marks in _MARKS]


def is_role(term: str) -> bool:
    return term in ROLES or _ROLE_ENDING.search(term) is not None


def rarer_role(words: list[str]) -> str | None:
    """The head of a title whose trade only the taxonomies list. Such a word may mean something else elsewhere."""
    if words and words[-1] in _RARER_ROLES:
        return words[-1]
    return words[0] if words and FIRST + words[0] in _RARER_ROLES else None


def names_role(words: list[str]) -> bool:
    return any(map(is_role, _NO_PERSON.sub("", " ".join(words)).split()))


def title_like(line: str) -> bool:
    """Whether a line could be a job title and nothing else."""
    if len(line) > 100:
        return False
    words = terms(line)
    limit = LONGEST_TITLE_WORDS if line.isascii() else LONGEST_TITLE_WORDS + 3
    return len(words) <= limit and names_role(words) and not _SENTENCE.search(" ".join(words))


def heading_title(text: str) -> str | None:
    """A title that stands by itself in the first three lines."""
    lines = [line for line in text[:400].splitlines() if line.strip()]
    segments = (segment.strip(" ,.:#*-–—") for line in lines[:3] for segment in SEGMENTS.split(line))
    return next(filter(title_like, segments), None)


@lru_cache(50_000)
def seniority(title: str) -> int | None:
    """An index into `LEVELS`, or None for a title that names no level."""
    words = " ".join(terms(title))
    level = next((level for level, marks in _LEVELS if marks.search(words)), None)
    return LEVELS.index(level) if level else None


def without_grade(title: str) -> str:
    """Less "senior" and "junior", where they tell its level and not, as in "senior care", its trade."""
    return _GRADE.sub("", title)
