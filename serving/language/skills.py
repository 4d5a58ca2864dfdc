"""Skills under their usual names, found in lists and in free text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from talentloop.serving.language import having
from talentloop.serving.language.cues import HAS_HAN, lowered
from talentloop.serving.language.lists import lines
from talentloop.serving.language.titles import is_role
from talentloop.serving.language.tracing import traced
from talentloop.serving.language.words import PAUSE, STOP_WORDS, marked_short, terms, unpaused

LONGEST_SKILL_TERMS = 6
_JOINS = frozenset([PAUSE, "and", "or", "und", "oder", "y", "o", "和", "与"])
_BEFORE = frozenset(
    ["in", "with", "using", "use", "used", "know", "mit", "en", "con", "熟悉", "精通", "使用", "掌握"]
)
_TRADES = frozenset(
    terms("programming developer dev programmer engineer entwickler programmierung 开发 语言 编程")
)
_AFTER = frozenset(
    terms(
        "language code coding scripting script framework experience skills expert application apps backend services"
        " microservices library packages components jobs pipelines cluster spreadsheet macros entwicklung kenntnisse"
    )
)
_VERSION = re.compile(r"[0-9](?<=[a-z]{3}\d)\d{0,3}[a-z]?(?= )")
_MAKERS = frozenset(["desarrollador", "programador", "lenguaje", "embedded", "advanced", "modern"])


class Alias(NamedTuple):
    skill: str
    """Empty for a phrase that only looks like a skill, such as "vitamin C"."""
    spelling: str = ""
    """Set where the alias is also an everyday word, and then counts only in the company of a skill."""
    letters: str = ""
    """What the text must hold besides the terms: "solid work" is not SolidWorks, nor a teammate TeamMate."""
    acronym: str = ""
    """Set for a name in capitals, whose plural counts only in capitals: PLCs are PLC, and Leeds is not LEED."""


class Hit(NamedTuple):
    start: int
    end: int
    alias: Alias


class _Names:
    def __init__(self, aliases: dict[str, Alias]) -> None:
        self._aliases = list(aliases.values())
        self._automaton = AhoCorasick([f" {alias} " for alias in aliases])

    def matches(self, padded: str) -> list[Hit]:
        """By their ends."""
        found = self._automaton.find_matches_as_indexes(padded, overlapping=True)
        return [Hit(start, end, self._aliases[index]) for index, start, end in found]


class Vocabulary:
    """The built-in skills, and those that people in the pool list. Only the latter cost memory of its own."""

    def __init__(self, pool_skills: Iterable[str] = (), *, derived: bool = True) -> None:
        own: dict[str, Alias] = {}
        for skill in pool_skills:
            words = terms(skill)
            # A role or a filler that someone listed as a skill would otherwise be read into every query.
            telling = any(word not in STOP_WORDS and not word.isdigit() for word in words)
            fits = telling and len(words) <= LONGEST_SKILL_TERMS and not is_role(words[-1])
            if fits and " ".join(words) not in _built_in():
                own.setdefault(" ".join(words), Alias(canonical(skill)))
        self._shared, self._own = _shared_names(derived), _Names(own) if own else None

    def find(self, marked_text: str, text: str, *, short: bool = False) -> Counter[str]:
        """How often each skill is named, in order of first mention. `short` is a title, a list item or a query."""
        return Counter([hit.alias.skill for hit in self.hits(marked_text, text, short=short)])

    def shown(self, prose: str, marked_text: str, text: str) -> Counter[str]:
        """`find`, less the mentions that are not the writer's own. `prose` is the text with its line ends."""
        counts = self.find(marked_text, text)
        for doubt in having.doubts(prose):
            words = prose[doubt.start : doubt.end]
            counts -= self.find(marked_short(words), words, short=True)
        return counts

    def located(self, text: str, *, short: bool = False) -> list[tuple[int, int, str]]:
        """Each skill's start and end in the text as it was written."""
        marked, spans = traced(text, short=short)
        return [
            (
                spans[hit.start][0],
                spans[marked.rfind(" ", 0, len(marked[: hit.end].rstrip()))][1],
                hit.alias.skill,
            )
            for hit in self.hits(marked, text, short=short)
        ]

    def hits(self, marked_text: str, text: str, *, short: bool = False) -> list[Hit]:
        """Where each skill stands in `marked_text`, the analysed form of `text`."""
        padded = _VERSION.sub(_unversioned, f"{marked_text} ")
        matches = self._shared.matches(padded)
        if self._own:
            matches = sorted(matches + self._own.matches(padded), key=lambda match: match.end)
        hits: list[Hit] = []
        # Matches arrive by their ends, so one that holds others arrives right beside them.
        for match in matches:
            while hits and hits[-1].start >= match.start:
                hits.pop()
            if not hits or hits[-1].end < match.end:
                hits.append(match)
        return [
            hit
            for at, hit in enumerate(hits)
            if hit.alias.skill
            and (not hit.alias.acronym or _is_acronym(hit.alias.acronym, text))
            and (not hit.alias.letters or _spelt(hit.alias.letters, text, short))
            and (not hit.alias.spelling or _meant(hits, at, padded, text, short))
        ]


@cache
def built_in() -> Vocabulary:
    return Vocabulary()


@lru_cache(50_000)
def canonical(skill: str) -> str:
    """The usual name of a built-in skill; any other in lower case."""
    return known(skill) or " ".join(skill.lower().split())


def known(skill: str) -> str | None:
    """The built-in skill that this is a name of."""
    alias = _built_in().get(" ".join(terms(skill)))
    return alias.skill or None if alias else None


def is_everyday(skill: str) -> bool:
    """Whether the words alone do not show that the skill is meant, as with Go or Spring."""
    alias = _built_in().get(" ".join(terms(skill)))
    return bool(alias and alias.spelling)


@lru_cache(50_000)
def in_item(item: str) -> tuple[str, ...]:
    """The skills in one item of a skill list, which may be "Python (advanced)" or "SQL and Java"."""
    if name := known(item):
        return (name,)
    if not terms(item) or having.doubts(item) or having.disowns(item):
        return ()
    return *built_in().find(marked_short(item), item, short=True), canonical(item)


@lru_cache(50_000)
def of_item(item: str) -> frozenset[str]:
    """All that a listed item shows."""
    return frozenset(with_parts(in_item(item)))


def with_parts(skills: Iterable[str]) -> list[str]:
    """Each skill once, followed by those that its name holds: ASP.NET is also .NET."""
    whole = list(skills)
    parts = _parts()
    return list(dict.fromkeys(whole + [part for skill in whole if skill in parts for part in parts[skill]]))


def spellings(skill: str) -> list[str]:
    """The terms of each alias of a built-in skill, and of the skills that are forms of it."""
    return _spellings().get(skill, [])


def written(skill: str) -> list[str]:
    """The same aliases, as the list spells them."""
    return _written().get(skill, [])


def listed_skills() -> list[str]:
    """The usual names in `data/skills.txt`, in its order."""
    return [usual for usual, _, _ in _entries()]


def _entries() -> Iterator[tuple[str, list[str], str]]:
    """Each listed skill's usual name, all its names with their marks, and the skill that it is a form of."""
    for entry in "; ".join(lines("skills")).split("; "):
        spelt, _, broader = entry.partition(" > ")
        names = spelt.split(" = ")
        yield names[0].lstrip("~^"), names, broader


@cache
def _written() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for usual, names, _ in _entries():
        for skill in with_parts([usual]):
            found.setdefault(skill, []).extend(name.lstrip("~^") for name in names)
    return found


@cache
def _spellings() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for key, alias in _built_in().items():
        for skill in with_parts([alias.skill]):
            found.setdefault(skill, []).append(key)
    return found


@cache
def skill_terms() -> frozenset[str]:
    """Every term of every listed skill."""
    return frozenset(term for key, alias in _listed().items() if alias.skill for term in key.split())


def _is_acronym(name: str, text: str) -> bool:
    # A capital S makes a plural only of letters that spell no word: PLCS, but not LEEDS.
    may_be_word = f"{name}S" in text and not set("AEIOU").isdisjoint(name)
    if f"{name[1:].lower()}s" not in text and not may_be_word:
        return True
    return re.search(rf"(?<![A-Za-z])(?:{name}s|(?i:{name}))(?![A-Za-z])", text) is not None


def _spelt(letters: str, text: str, short: bool) -> bool:
    return letters in text or ((short or letters.islower()) and letters.lower() in lowered(text))


def _unversioned(found: re.Match[str]) -> str:
    """Spaces in place of the version in "oracle11g", unless the digits belong to a name, as in PRINCE2."""
    word = found.string[max(found.start() - 30, 0) : found.end()].rpartition(" ")[2]
    return found[0] if word in skill_terms() or word in _built_in() else " " * len(found[0])


def _meant(hits: list[Hit], at: int, padded: str, text: str, short: bool) -> bool:
    """Whether an everyday word is the skill here."""
    start, end, alias = hits[at]
    before = padded[max(start - 30, 0) : start].rpartition(" ")[2] or PAUSE
    after = padded[end : end + 30].partition(" ")[0] or PAUSE
    if re.fullmatch(r"(?:19|20)\d\d", after) and alias.skill == "Spring":
        return False
    # Amid Chinese, no English word is an everyday one.
    if after in _TRADES or before in _MAKERS or (end - start > 3 and HAS_HAN(before + after)):
        return True
    written, proper = (True, False) if short else _capitals(alias.spelling, text)
    if before in _JOINS and after in _JOINS and written and not _in_alphabet(padded, start, end):
        return True
    if written and (before in _BEFORE or after in _AFTER):
        return True
    if proper and before not in (PAUSE, "the") and (end - start > 3 or before == "of"):
        return True
    neighbours = [(hits[at - 1], padded[hits[at - 1].end : start])] if at else []
    neighbours += [(other, padded[end : other.start]) for other in hits[at + 1 : at + 2]]
    return any(
        other.alias.skill not in ("", alias.skill)
        and _JOINS.issuperset(gap[:30].split())
        and (written or (before in _JOINS and after in _JOINS))
        for other, gap in neighbours
    ) or (short and is_role(before))


@lru_cache(128)
def _capitals(spelling: str, text: str) -> tuple[bool, bool]:
    """Whether the word is written with its capital at all, and whether in mid-sentence: "five years of Go"."""
    proper = re.search(rf"{spelling}(?<=[a-z] {spelling})(?![\w&'+#-]| [A-Z])", text)
    return spelling in text or spelling.upper() in text, proper is not None


def _in_alphabet(padded: str, start: int, end: int) -> bool:
    """ "A, B and C" lists no programming language."""
    return end - start == 3 and "b" in padded[max(start - 9, 0) : start].split()


@cache
def _shared_names(derived: bool) -> _Names:
    return _Names(_built_in() if derived else _listed())


@cache
def _built_in() -> dict[str, Alias]:
    """The listed skills, and those derived from the taxonomies."""
    names = "; ".join(lines("more_skills")).split("; ")
    derived = {" ".join(terms(name)): Alias(name, letters="" if " " in name else name) for name in names}
    return derived | _listed()


@cache
def _listed() -> dict[str, Alias]:
    aliases = {
        " ".join(terms(phrase)): Alias("") for line in lines("not_skills") for phrase in line.split("; ")
    }
    for usual, names, _ in _entries():
        for name in names:
            spelling = name[1:] if name[0] == "~" else ""
            letters = name.split()[-1].lstrip("^").lower() if name[0] == "^" else ""
            acronym = name if re.fullmatch("[A-Z]{3,}", name) else ""
            alias = Alias(usual, spelling, letters, acronym)
            aliases[" ".join(terms(name))] = alias
            # Terms drop the ampersand of "Airframe & Powerplant".
            aliases.setdefault(" ".join(terms(name.replace(" and ", " "))), alias)
    return aliases


@cache
def _parts() -> dict[str, list[str]]:
    aliases = _built_in()
    parts: dict[str, list[str]] = {}
    for skill, _, stated in _entries():
        words = unpaused(marked_short(skill)).split()
        spans = [" ".join(words[a:b]) for a in range(len(words)) for b in range(a + 1, len(words) + 1)]
        held = [aliases[span].skill for span in spans if span in aliases and not aliases[span].spelling]
        if found := [part for part in ([stated] if stated else held) if part not in ("", "none", skill)]:
            parts[skill] = found
    return parts
