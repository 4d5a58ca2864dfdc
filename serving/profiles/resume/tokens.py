"""A text as the tagger sees it: lines of tokens, each with a few features."""

import re
from bisect import bisect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from talentloop.serving.language.folding import HAN, fold

SECTIONS = (
    "contact", "summary", "experience", "education", "certificates", "skills", "languages", "other", "references"
)  # fmt: skip
LABELS = (
    "none", "name", "headline", "home", "private", "title", "company", "place", "date", "school", "degree", "field",
    "certificate",
)  # fmt: skip
FEATURES = 6
"""Of each token. A line opens with a token of its own, whose features describe the line."""
MOST_LINES = 1_500
LONGEST_LINE = 220

TOKEN = re.compile(rf"[ \u3000\xa0]*(?:[^\W\d_{HAN}]{{1,40}}|\d{{1,12}}|[^ \u3000\xa0])")
_YEAR = re.compile(r"(?:19|20)\d\d")
_CUT = re.compile(r"(?<=\w{3}[.!?;]) +(?=\w)|[。；]|  +| (?=•)")
_PROSE = re.compile(rf"(?: [a-zà-ÿ]+,?){{4}}|[{HAN}]{{4}}[，、][{HAN}，、]{{8}}")
_CAPITALS = re.compile(r"[A-Z]\w+\W+[A-Z]")
_FIRST_CELL = re.compile(r"[^\t:：]{0,50}")
_WORD = re.compile(r"[^\W\d_]+")
_LENGTHS = (3, 8, 14, 22, 32, 45, 60, 80, 105)
_PLACES = (1, 2, 3, 4, 6, 9, 14)


class Look(NamedTuple):
    """What a line looks like, apart from its words."""

    section: str = ""
    """That of the last known heading."""
    heading: str = ""
    """The section that a known heading at its own start names."""
    alone: bool = False
    place: int = 0
    length: int = 0
    years: int = 0
    line_ends: int = 0
    indented: bool = False
    after: str = ""
    """The mark that ended the line before."""
    prose: bool = False
    mark: str = ""


@dataclass(slots=True)
class Line:
    """A line, or a run of lines of prose."""

    start: int
    end: int
    tokens: list[str]
    """With the spaces before each, so that their lengths add up. Of prose, only the first few."""
    look: Look


def lines_of(text: str, known: Mapping[str, str] | None = None) -> list[Line]:
    """The lines that are not empty. Training hides some of the `known` headings."""
    known = headings() if known is None else known
    lines: list[Line] = []
    section, reached, after, in_prose = "", 0, "", False
    for start, line in _cut(text):
        gap, size, mark = text[reached:start], len(line), line[-1]
        reached = start + size
        years = len(_YEAR.findall(line)) if "20" in line or "19" in line else 0
        prose = None
        if not years and size > (30 if mark in ".。；" else 95) and "\t" not in line[3:]:
            prose = _PROSE.search(line, 8)
        if in_prose and not years and "\n\n" not in gap and ":" not in line[:25]:
            tail = line[0].islower() and size < LONGEST_LINE and " " in line and not _CAPITALS.search(line)
            if prose or tail or (mark == "." and line[0].islower()):
                lines[-1].end, after = reached, mark if mark in ".:,-" else ""
                continue
        cell = _FIRST_CELL.match(line)[0]  # type: ignore[index]
        heading = known.get(heading_key(cell), "") if len(cell) < 45 else ""
        alone = size <= len(cell) + 1
        if heading and (alone or line[len(cell)] == "\t"):
            section = heading
        in_prose = prose is not None
        look = Look(
            section,
            heading,
            alone,
            bisect(_PLACES, len(lines)),
            bisect(_LENGTHS, size),
            min(years, 2),
            min(gap.count("\n"), 2),
            gap[-1:] in (" ", "\t"),
            after,
            in_prose,
            mark if mark in ".:,;。：" else "",
        )
        lines.append(Line(start, reached, TOKEN.findall(line[: prose.end()] if prose else line), look))
        after = mark if mark in ".:,-" else ""
        if len(lines) == MOST_LINES:
            break
    return lines


def features_of_line(look: Look) -> tuple[str, ...]:
    return (
        f"§{look.section}",
        f"#{look.heading}{look.alone:d}",
        f"@{look.place}",
        f"={look.length}{look.years}",
        f"^{look.line_ends}{look.indented:d}{look.after}",
        f"${look.prose:d}{look.mark}",
    )


def features_of(token: str, classes: Mapping[str, int]) -> tuple[str, ...]:
    """`classes` says of a word in which lists it stands: of titles, towns, names or everyday words."""
    bare = token.lstrip(" \u3000\xa0")
    word, spaces = fold(bare), min(len(token) - len(bare), 2)
    if bare.isdigit():
        year = _YEAR.fullmatch(word) is not None
        kind = (
            "year"
            if year
            else "month"
            if len(word) < 3 and word.isdecimal() and 0 < int(word) <= 12
            else "number"
        )
        return f"w{kind}", f"d{len(word)}", f"z{word[0] == '0':d}", "", f"s{spaces}0", ""
    if len(word) == 1 and not word.isascii():
        return f"w{word}", "", "", "", f"s{spaces}{'h' if bare.isalpha() else '.'}", ""
    shape = "A" if bare.isupper() else "a" if bare.islower() else "Aa" if bare.istitle() else "aA"
    shape = f"s{spaces}{shape}{min(len(word), 5)}" if bare.isalpha() else f"s{spaces}."
    if len(word) < 4:
        return f"w{word}", "", "", "", shape, f"c{classes.get(word, 0)}"
    return f"w{word}", f"p{word[:4]}", f"e{word[-3:]}", f"f{word[-6:]}", shape, f"c{classes.get(word, 0)}"


def heading_key(text: str) -> str:
    return "".join([word for word in _WORD.findall(text.lower()) if word not in ("and", "und", "y")])


@cache
def headings() -> dict[str, str]:
    return {heading_key(one): section for section, row in heading_rows() for one in row}


def heading_rows() -> list[tuple[str, list[str]]]:
    """A section and its headings, for each section of each language."""
    text = (files("talentloop.serving.profiles.resume") / "data/headings.txt").read_text(encoding="utf-8")
    rows = [line.partition(": ") for line in text.splitlines() if not line.startswith("#")]
    return [(section, listed.split("; ")) for section, _, listed in rows]


def _cut(text: str) -> Iterator[tuple[int, str]]:
    """Each line and its start. A long one, as in text that lost its line ends, is cut into sentences."""
    start = 0
    for whole in text.splitlines(keepends=True):
        at = 0
        if len(whole) <= LONGEST_LINE:
            at = len(whole)
            if line := whole.strip():
                yield start + whole.index(line[0]), line
        while at < len(whole):
            end = len(whole)
            if end - at > LONGEST_LINE or (at and end - at > 60):
                found = _CUT.search(whole, at + 8, at + LONGEST_LINE)
                end = found.end() if found else min(end, at + LONGEST_LINE)
            part = whole[at:end]
            if line := part.strip():
                yield start + at + part.index(line[0]), line
            at = end
        start += len(whole)
