"""Licences and certificates under their usual names, and whether the writer of a text holds them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from talentloop.serving.language import having
from talentloop.serving.language.certificate_list import Alias, certificate_names, listed_certificates
from talentloop.serving.language.cues import HAS_HAN, lowered
from talentloop.serving.language.folding import label
from talentloop.serving.language.having import Status

BARE, NAMED, CLAIMED = range(3)
"""How firmly a mention speaks: an item in a long list; a line or a title; "licensed", "I am a", a licence number."""
SHORT_LINE = 70
CONTEXT, NEAR = 90, 35
MOST_MENTIONS = 500

PAPER = (
    r"licen[sc]\w*|certif\w+|credential\w*|designation|charter(?:holder)?|accredit\w+|endorsement|card|permit"
    r"|zertifi\w+|lizenz\w*|schein|carnet?|证书?|资格|认证|执照"
)
"""Words that tell the paper from the knowledge: "ITIL certified" from "ITIL"."""
_PAPER = re.compile(PAPER)
_BROKEN = re.compile(r"[a-z]{3}[.,;]\s")
_IN_PART = re.compile(r"\b(?:level|parts?|sections?|of (?:4|four))\b|级|科")
_CLAIM_BEFORE = re.compile(
    rf"(?:(?:\b(?:{PAPER}|active|current|valid|registered|holds?|holding|held|have|possess\w*|earned"
    r"|obtained|received|passed|achieved|attained|awarded|acquired|maintains?|am|i'm|as|became|qualified"
    r"|examinierter?|geprufter?|als|soy|como|poseo)\b|持有|取得|获得|拥有|具有|考取)"
    r"(?:[ :(-]+(?:an?|my|the|in|as|de|en|[\w'/]+ ?(?:,|and|&|/)))*"
    r"(?:[ :(-]+\w+)??)[\s:(-]*$"
)
_CLAIM_AFTER = re.compile(
    rf"(?:\W{{0,3}}(?:\w+ ?(?:,|and|&|/) ?){{0,3}}(?:[\w/]+[ )-]+){{0,2}}?(?:{PAPER})\b|\W{{0,3}}(?:#"
    rf"|no\. ?\d|holder|since \d)|, (?:\w+ ){{0,4}}licen[sc]e\b|证)"
)
_STUDY_AFTER = re.compile(
    rf"\W{{0,3}}(?:\(\w+\) ?)?(?:(?:{PAPER})[ -])?(?:(?:board )?exam\w*|review|prep\w*|course\w*"
    rf"|class(?:es)?(?! [a-e]\b)|boot ?camp|workshop"
    r"|student|study|studies|track|level (?:i|ii|1|2)\b|part \d|seminar|training|(?:i+ )?part qualified"
    r"|vorbereitung\w*|考试|[一二]级)"
)
_STUDY_BEFORE = re.compile(
    r"(?:\b(?:parts?|sections?|levels? \w+|hours|requirements?|coursework|courses?|training|prep\w*) (?:of"
    r"|for|in|towards?)"
    r"|\bcandidate:?|\bexamen de(?:l)?)(?: (?:the|an?|my))?(?: uniform)?\s+$"
)
_A_SUBJECT = re.compile(r"\b(?:msn|dnp|master[\w'’ ]{0,25}? in|degree in)[ :–-]+(?:\w+ )?$")
"""Before a role's full name, as in "MSN Family Nurse Practitioner": what was studied, which is no licence."""
_PASSED = re.compile(r"\b(?:pass(?:ed|ing)|bestanden|aprobad[oa])\b|通过")
_NO_HOLDING_AFTER = re.compile(
    r"['’]s\b|[ -](?:firms?|offices?|practices?|staff|team|society|association|institute|chapter|board"
    r"|members?(?:hip)?|llc|llp|inc|pc|p\.c|pllc|& (?:co|associates)|clients?|recruit\w+|positions?"
    r"|supervision|standards?|regulations?|guidelines|protocols?|programs)\b|事务所"
)
_NO_HOLDING_BEFORE = re.compile(
    r"\b(?:(?:institute|society|association|board|college|team|staff|duties|work|supervision|position) of"
    r"|position as|with|by|to|for|from"
    r"|under|outside|external|including|between)(?: (?:the|an?|our|their|other|\d+))?(?: (?:licensed"
    r"|certified|charge))?\s+$"
)
_HEADING = re.compile(
    rf"^\W*(?:\w+,? (?:and |& |und |y )?){{0,3}}(?:{PAPER})(?:\W+\w+){{0,3}}\W*$", re.MULTILINE
)
_ITEM_BEFORE = re.compile(r"(?:^|[,;|•·*/(:、，.–—-]|\band|&|\d{4})\s*$")
_ITEM_AFTER = re.compile(r"\W{0,2}(?:$|[,;|•·*/(、，.)–—-]|and\b|&|\d)")
_SERIES = re.compile(r"(?:,? ?(?:,|and|&|/) ?)(\d\d?)\b")


class Mention(NamedTuple):
    name: str
    status: Status
    start: int
    end: int
    firmness: int = NAMED


def find(text: str) -> list[Mention]:
    """Every licence or certificate that the text names, in order."""
    found: list[Mention] = []
    for start, end, alias in _names(text):
        if not (mention := _judged(text, start, end, alias)):
            continue
        found.append(mention)
        while alias.name.startswith("Series") and (more := _SERIES.match(text, found[-1].end)):
            found.append(mention._replace(name=f"Series {more[1]}", start=more.start(1), end=more.end()))
    return found


def deciding(text: str) -> dict[str, Mention]:
    """For each certificate, the mention that settles its status.

    A list of keywords repeats what the text says elsewhere, so a bare item yields to "studying for" and to "firm".
    """
    return {one.name: one for one in sorted(find(text), key=lambda one: (weight(one), -one.start))}


def weight(one: Mention) -> float:
    doubts = {"other": BARE + 0.5, "pending": NAMED + 0.5, "negated": CLAIMED + 0.5, "expired": CLAIMED + 0.5}
    return doubts.get(one.status, one.firmness)


@lru_cache(100_000)
def in_item(item: str) -> tuple[tuple[str, Status], ...]:
    """Those in a job title or a listed skill."""
    return tuple((name, one.status) for name, one in deciding(item).items())


def named(text: str) -> Iterator[tuple[int, int, str, bool]]:
    """For a query: each name's start and end, its usual name, and whether it has other meanings."""
    return ((start, end, one.name, one.ambiguous) for start, end, one in certificate_names().find(text))


@lru_cache(20_000)
def known(name: str) -> str | None:
    """The usual name, for "R.N.", "Registered Nurse (Texas)" or "RN licence"."""
    for start, end, usual, ambiguous in named(name):
        if not ambiguous or not label(_PAPER.sub("", lowered(f"{name[:start]} {name[end:]}"))):
            return usual
    return None


@lru_cache(20_000)
def is_only_paper(skill: str) -> bool:
    """Whether a skill's whole name is a certificate's, so that only its holders have it: CPA, but not ITIL."""
    return any(end - start == len(skill) and not ambiguous for start, end, _, ambiguous in named(skill))


def canonical(name: str) -> str:
    """The usual name of a listed certificate; any other as it was written."""
    return known(name) or " ".join(name.split())


@lru_cache(20_000)
def usual_names(entry: str) -> tuple[str, ...]:
    """All that one entry of a list of certificates names, as "CPR/BLS" does. Being there settles "ITIL" or "PE"."""
    found = [
        usual
        for start, end, usual, ambiguous in named(entry)
        if not ambiguous or not entry[start:end].islower()
    ]
    return tuple(dict.fromkeys(found)) or (canonical(entry),)


def with_implied(names: Iterable[str]) -> list[str]:
    """Each once, followed by those that come with it: a nurse practitioner is a registered nurse."""
    held = list(names)
    implied = [
        more for name in held if name in listed_certificates() for more in listed_certificates()[name].implied
    ]
    return list(dict.fromkeys(held + implied))


def _names(text: str) -> list[tuple[int, int, Alias]]:
    """ "Certified Public Accountant (CPA)" is one name, so that a word before or after it speaks of both."""
    found: list[tuple[int, int, Alias]] = []
    for start, end, alias in certificate_names().find(text)[:MOST_MENTIONS]:
        written, opening = text[start:end], text[max(start - CONTEXT, 0) : start].rpartition("\n")[2]
        if _BROKEN.search(written) or (
            "\n" in written and len(opening) < SHORT_LINE // 2 and not _follows(found, start, alias)
        ):
            continue
        if _follows(found, start, alias):
            first, _, other = found.pop()
            alias = Alias(
                alias.name, alias.ambiguous and other.ambiguous, False, alias.plural or other.plural
            )
            start, end = first, end + text.startswith(")", end)
        found.append((start, end, alias))
    return found


def _follows(found: list[tuple[int, int, Alias]], start: int, alias: Alias) -> bool:
    return bool(found) and found[-1][2].name == alias.name and start - found[-1][1] <= 3


def _judged(text: str, start: int, end: int, alias: Alias) -> Mention | None:
    lower, written = lowered(text), text[start:end]
    before, after = lower[max(start - CONTEXT, 0) : start], lower[end : end + CONTEXT].partition("\n")[0]
    opening = before.rpartition("\n")[2]
    line = text[start - len(opening) : end + len(after)]
    claimed = bool(_CLAIM_BEFORE.search(opening[-45:]) or _CLAIM_AFTER.match(after))
    if alias.capitals and not (
        written.rstrip("s").isupper()
        or (len(written) > 8 and written.istitle())
        or (claimed and not alias.ambiguous)
    ):
        return None
    listed = bool(_ITEM_BEFORE.search(opening[-8:]) and _ITEM_AFTER.match(after))
    headed = _under_heading(lower, start)
    if alias.ambiguous and not (
        (claimed and _PAPER.search(f"{opening[-22:]} {after[:30]}")) or (listed and headed)
    ):
        return None
    studied = not (written.isupper() or claimed) and _A_SUBJECT.search(opening)
    status = "other" if studied else having.status(text, start, end)
    if status == "held":
        near = text[max(start - min(len(opening), NEAR), 0) : end + min(len(after), NEAR)]
        itemised = listed or _is_no_sentence(line) or _is_names(near) or _opens(text, start, end, opening)
        apart = claimed or (itemised and not having.tells_of_others(opening))
        foreign = any(
            word in f"{opening[-50:]} {after[:50]}" for word in listed_certificates()[alias.name].unless
        )
        status = _status(before, opening, after) if apart and not (alias.plural or foreign) else "other"
    if status == "held" and _STUDY_AFTER.match(after):
        # A passed exam yields to "candidate" elsewhere: a licence may ask for more.
        return Mention(alias.name, status, start, end, NAMED)
    if claimed or (headed and line.count(",") <= 3):
        return Mention(alias.name, status, start, end, CLAIMED)
    return Mention(alias.name, status, start, end, BARE if listed and line.count(",") > 3 else NAMED)


def _status(before: str, opening: str, after: str) -> Status:
    """What only the words around a certificate tell: an exam, a course, a firm."""
    after = after.removeprefix(")")
    papered = _PAPER.match(after.lstrip())
    if (_NO_HOLDING_AFTER.match(after) and not _STUDY_AFTER.match(after)) or (
        _NO_HOLDING_BEFORE.search(before[-45:]) and not papered
    ):
        return "other"
    if _STUDY_BEFORE.search(before[-45:]):
        return "pending"
    if _STUDY_AFTER.match(after):
        passed = _PASSED.search(opening[-40:] + after[:40]) and not _IN_PART.search(opening + after)
        return "held" if passed else "pending"
    return "held"


def _is_no_sentence(line: str) -> bool:
    """A short line, or names run together."""
    if len(line) <= SHORT_LINE and not line.rstrip().endswith("."):
        return not line[0].islower() or len(line.split()) < 4
    return _is_names(line)


def _is_names(text: str) -> bool:
    words = re.findall(r"(?<=\W)[^\W\d_]{3,}", text)
    return sum(word[0].islower() for word in words) <= len(words) / 3


def _opens(text: str, start: int, end: int, line_before: str) -> bool:
    """Whether it describes the writer, as in "Seasoned CPA with ten years" or "Registered Nurse in a busy ward"."""
    sentence = re.split(r"[.;•|] ", line_before)[-1].split()
    goes_on = re.match(r"\)?,? (?:with|offering|who|seeking|having|mit|con)\b", text[end : end + 12])
    return (
        not sentence or (len(sentence) <= 6 and goes_on is not None) or HAS_HAN(text[start:end]) is not None
    )


def _under_heading(lower: str, start: int) -> bool:
    above = lower[max(start - 250, 0) : start].split("\n")[-6:]
    return any(len(line) < 45 and _HEADING.match(line) for line in above)
