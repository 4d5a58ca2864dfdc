"""Finds a person's own name in their text, and takes it out.

The name comes from the name field and from how résumés state one: a header line, a label, an honorific, or
"X is a ...". A name that is also a word (Baker, Ruby, May) goes only where it stands as a name does.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from ahocorasick_rs import AhoCorasick

from talentloop.serving.language.folding import HAN, fold
from talentloop.serving.language.lists import listed
from talentloop.serving.language.skills import known, skill_terms
from talentloop.serving.language.titles import SEGMENTS, is_role
from talentloop.serving.language.words import STOP_WORDS, terms

Name = tuple[str, ...]
"""The parts of one name, folded."""

MOST_NAMES = 12
MOST_PARTS = 8
HEADER_LINES = 3

_PARTICLES = frozenset(
    ["de", "del", "la", "las", "los", "y", "da", "di", "du", "van", "von", "der", "zu", "al", "el"]
)
_STYLES = frozenset(
    ["mr", "mrs", "ms", "miss", "dr", "dra", "prof", "herr", "frau", "sr", "sra", "jr", "phd", "mba"]
)
_CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-Ž]"
_LETTER = f"[^\\W\\d_{HAN}]"
_PART = rf"{_CAPITAL}(?:\.|{_LETTER}*(?:['’-]{_LETTER}{{2,}})*)"
_RUN = rf"{_PART}(?: (?:(?:{'|'.join(sorted(_PARTICLES))}) ){{0,2}}{_PART}){{0,4}}"
_CHINESE_NAME = f"(?:欧阳|司马|诸葛|上官|[{HAN}])[{HAN}]{{1,2}}"
_HONORIFIC = (
    r"(?:(?:Mr|Mrs|Ms|Mx|Dr|Dra|Prof|Sr|Sra|Srta|MR|MRS|DR)\.? |(?:Miss|Herrn?|Frau|[Ss]eñora?|Don|Doña) )"
)
_VERB = (
    r"(?:is|was|has|had|will|can|also|currently|then|now|who|led|leads|built|ran|runs|wrote|taught|won|holds|brings"
    r"|began|spent|made|grew|took|speaks|knows|works|manages|enjoys|loves|lives|writes|builds|teaches|specializes"
    r"|(?!based|related|certified|oriented|funded)[a-z]{2,}ed"
    r"|ist|war|hat|arbeitet|leitet|verfügt|spricht|[a-zäöü]{3,}(?:ete|erte|elte)|es|fue|tiene|ha|trabaja|[a-z]{3,}ó)\b"
)

_NAME_LABELS = (
    "full name|first name|last name|given name|family name|surname|name|candidate|applicant|vorname|nachname"
    "|nombre completo|nombre y apellidos|nombre|apellidos|apellido|姓名|名字"
)
_LABELLED = re.compile(
    rf"(?:^|(?<=[|;,.•，；。\t])|(?<=[|;,.•] )|(?<=  )|(?=姓名))[ *-]{{0,4}}(?:{_NAME_LABELS}) ?[:：]\s?"
    rf" *([{HAN}·]{{1,8}}|(?:(?!\S+[:：]){_LETTER}[\w'’.-]{{0,30}},? ?){{1,6}}?(?=$|[|;•\t(]| -|  |\S+[:：]|(?<=\w{{3}}\. )))",
    re.IGNORECASE | re.MULTILINE,
)
_INTRODUCED = re.compile(
    rf"(?:[Mm]y name is|I am|I['’]m|[Mm]ein Name ist|[Ii]ch heiße|[Mm]e llamo|[Mm]i nombre es"
    rf"|(?:R[eé]sum[eé]|CV|Vitae|Lebenslauf) (?:of|for|von|de)|(?:[Ss]incerely|[Rr]egards|Grüßen|Atentamente),?\s{{0,3}})"
    rf"\s({_RUN})|(?:我叫|我的名字是)\s?({_CHINESE_NAME}|{_RUN})"
)
_ADDRESSED = re.compile(
    rf"(?<!\w)({_HONORIFIC}{{1,3}})({_RUN}|[{HAN}]{{2,3}})"
    rf"|((?<![{HAN}])[{HAN}]{{1,3}}|[{HAN}]|{_RUN}) ?(?:先生|女士|小姐)"
)
_DESCRIBED = re.compile(
    rf"(?:^|(?<=[.!?:] )|(?<=。))[ \t]*({_CHINESE_NAME}|{_RUN})"
    r"(?:(?: is| was| ist| war| es| works as| arbeitet als| trabaja como|, an?) ([^.\n]{3,80})"
    r"| ?是一?[名位]([^。，\n]{2,30})| (?:has|brings|hat|tiene) [\w +]{1,25} (?:years|Jahre|años)| ?拥?有.{1,3}年)",
    re.MULTILINE,
)
_OPENING = re.compile(rf"\W{{0,9}}({_RUN})(?: {_VERB}|['’]s )")
_CUES = {
    _LABELLED: [f"{label}{colon}" for label in _NAME_LABELS.split("|") for colon in (":", " :", "：")],
    _INTRODUCED: "name is|i am |i'm |i’m |ich heiße|me llamo|nombre es|resume of|résumé of|resume for|cv of|vitae "
    "|lebenslauf von|cv de|sincerely|regards|grüßen|atentamente|我叫|名字是".split("|"),
    _ADDRESSED: "mr |mr.|mrs |mrs.| ms |\nms |ms. |mx |mx.|dr |dr.|dra.|prof.|sr.|sra|srta|miss |herr|frau |señor|don "
    "|doña|先生|女士|小姐".split("|"),
    _DESCRIBED: " is a| was a|, a |, an | ist | war | es |works as|arbeitet als|trabaja como|是| has | brings | hat "
    "| tiene |年".split("|"),
}
_PATTERN_OF = [pattern for pattern, cues in _CUES.items() for _ in cues]
# One pass for the cues spares most texts every pattern.
_CUE_FINDER = AhoCorasick([cue for cues in _CUES.values() for cue in cues])

_WORDS = re.compile(rf"[{HAN}]+|{_LETTER}+")
_IS_HAN = re.compile(f"[{HAN}]").match
_WHOLE_NAME = re.compile(
    rf"{_HONORIFIC}*({_RUN}|{_CHINESE_NAME}|[{HAN}]{{1,6}}·[{HAN}·]{{1,9}})(?: ?(?:先生|女士))?"
)
_NOUN_ENDING = re.compile(
    r"\w{3}(?:tion|cion|ology|ics|ship|ness|ware|ering|ating|schaft)$|\w{5}(?:ment|ung|ischer?|licher?)$"
)
_BETWEEN = re.compile(
    rf"(?:,? {{1,2}}|[-'’]|\. ?)(?:(?:{_CAPITAL}\.?|{'|'.join(sorted(_PARTICLES))}) ){{0,2}}"
)
_STYLE_BEFORE = re.compile(rf"(?<!\w)(?:{_HONORIFIC}+(?:{_CAPITAL}\. )?|(?<![\w.]){_CAPITAL}\. )\Z")
_CUE_BEFORE = re.compile(r"(?:[Cc]ontact|Dear|[Cc]all me|name is|I am|[Nn]ame: ?|recommend|[Aa]bout) \Z")
_SUBJECT = re.compile(rf"['’]s?(?!\w)| {_VERB}")
_AFTER = re.compile(r"['’]s?(?!\w)| ?(?:先生|女士|小姐)|,? [JS]r\b\.?(?! \w)")


def names_in(name: str | None, text: str, title: str | None = None) -> tuple[Name, ...]:
    """The name given, and the names that the text states. A header that repeats `title` is no name."""
    found = [name or "", *(line for line in _in_header(text) if line.lower() not in (title or "").lower())]
    cues = _CUE_FINDER.find_matches_as_indexes(f" {text}".lower(), overlapping=True)
    for pattern in dict.fromkeys(_PATTERN_OF[cue] for cue, _, _ in cues):
        found += [_stated(pattern, match) for match in pattern.finditer(text)]
    if (opening := _OPENING.match(text)) and " " in opening[1] and _could_be_name(opening[1]):
        found.append(opening[1])
    return tuple(dict.fromkeys(filter(None, map(_parts, found))))[:MOST_NAMES]


def without_names(text: str, names: tuple[Name, ...], *, whole_only: bool = False) -> str:
    """The text less each mention. With `whole_only`, for titles and employers, one part alone is no mention."""
    if not names:
        return text
    folded = _aligned(text)
    parts = {part for name in names for part in name}
    places = sorted((at, at + len(part)) for part in parts for at in _places(folded, part))
    if not places:
        return text
    words = {text[start:end] for start, end in places if text[start].islower()}
    kept, reached = [], 0
    for start, end, count in _runs(text, places):
        style = _STYLE_BEFORE.search(text, max(start - 24, 0), start)
        if (
            count > 1
            or _IS_HAN(text[start])
            or (not whole_only and (style or _is_mention(text, start, end, words)))
        ):
            kept.append(text[reached : style.start() if style else start])
            after = _AFTER.match(text, end)
            reached = after.end() if after else end
    return " ".join([*kept, text[reached:]])


def _in_header(text: str) -> Iterator[str]:
    """Whatever stands by itself at the top, is written as a name, and holds no word that a name would not."""
    lines = [line for line in text[:300].splitlines() if line.strip()]
    for at, line in enumerate(lines[:HEADER_LINES]):
        segments = [
            part.strip(" #*_=-–—:.") for segment in SEGMENTS.split(line) for part in re.split("[,(]", segment)
        ]
        if _IS_HAN(segments[0]):
            segments = segments[0].split() + segments[1:]
        # "Doe, Jane"
        options = [" ".join(segments[:2])] if "," in line and " " not in segments[0] and at == 0 else []
        for option in (*options, *segments[: 1 if at else 3]):
            whole = _WHOLE_NAME.fullmatch(option)
            alone = len(lines) == 1 and len(segments) == 1
            if whole and not alone and (" " in whole[1] or _IS_HAN(whole[1])) and _could_be_name(whole[1]):
                yield whole[1]
                return


def _stated(pattern: re.Pattern[str], match: re.Match[str]) -> str:
    """The name in a match, if it is one."""
    if pattern is _LABELLED:
        return match[1] if not any(map(_rules_out, match[1].split())) or match[1].istitle() else ""
    if pattern is _DESCRIBED:
        if match[1].lower() in ("he", "she", "er", "sie", "ella", "él"):
            return ""
        predicate = match[2] or match[3]
        is_person = predicate is None or any(map(is_role, terms(predicate)[: 30 if match[3] else 8]))
        return match[1] if is_person and _could_be_name(match[1]) else ""
    run = match[match.lastindex or 1]
    if (
        pattern is _ADDRESSED
        and match[1]
        and (known(match[0]) or (match[1][:3] in ("Sr.", "Sr ") and not _could_be_name(run)))
    ):
        return ""
    words = run.split()
    return " ".join(words[: next((at for at, word in enumerate(words) if _rules_out(word)), len(words))])


def _could_be_name(run: str) -> bool:
    return not any(map(_rules_out, run.split())) and not known(run)


@lru_cache(50_000)
def _rules_out(word: str) -> bool:
    """Whether the word belongs to a title, a skill or a heading, and is not known as a name."""
    folded = fold(word).strip(".,")
    if len(folded) == 1 or folded in _PARTICLES:
        return False
    if _IS_HAN(folded):
        return folded in _ordinary() or is_role(terms(word)[-1])
    return any(
        part not in _name_words()
        and (_NOUN_ENDING.search(part) or any(term in _ordinary() or is_role(term) for term in terms(part)))
        for part in _WORDS.findall(folded)
        if len(part) > 1
    )


def _parts(name: str) -> Name:
    words = [word for word in _WORDS.findall(_aligned(name[:200])) if word not in _STYLES]
    if words and all(map(_IS_HAN, words)) and "·" not in name:
        words = ["".join(words)]
    parts = [word for word in words if len(word) > 1 and word not in _PARTICLES][:MOST_PARTS]
    if len(words) == 1 and _IS_HAN(words[0]):
        # A Chinese surname alone is a common character, and counts only before an honorific.
        parts += [f"{words[0][0]}{honorific}" for honorific in ("先生", "女士", "小姐")]
    return tuple(parts)


def _aligned(text: str) -> str:
    """Folded letter by letter, so that places in it are places in the text."""
    if text.isascii():
        return text.lower()
    return re.sub(
        "[\xc0-\u024f\u0370-\u052f\u1e00-\u1eff]", lambda found: fold(found[0])[:1] or " ", text
    ).lower()


def _places(folded: str, part: str) -> Iterator[int]:
    at = folded.find(part)
    while at >= 0:
        end = at + len(part)
        if _IS_HAN(part) or not (_is_letter(folded[at - 1 : at]) or _is_letter(folded[end : end + 1])):
            yield at
        at = folded.find(part, end)


def _is_letter(character: str) -> bool:
    return character.isalpha() and not _IS_HAN(character)


def _runs(text: str, places: list[tuple[int, int]]) -> Iterator[tuple[int, int, int]]:
    """Start, end and number of different parts of each stretch of name parts."""
    start, end = places[0]
    seen = {text[start:end].lower()}
    for next_start, next_end in places[1:]:
        word = text[next_start:next_end]
        # A comma joins "Doe, Jane" at the head of a line, and nothing in a list.
        heads_line = not start or text.endswith(("\n", "ame: "), 0, start)
        joined = next_start <= end or (
            _BETWEEN.fullmatch(text, end, next_start)
            and word[0].isupper() == text[start].isupper()
            and (text[end] not in ",." or (heads_line and word.lower() not in seen and word[0].isupper()))
        )
        if not joined:
            yield start, end, len(seen)
            start, seen = next_start, set()
        end = max(end, next_end)
        seen.add(word.lower())
    yield start, end, len(seen)


def _is_mention(text: str, start: int, end: int, words: set[str]) -> bool:
    """Whether one part of the name, standing alone, means the person. `words` are also used in lower case."""
    word = text[start:end]
    if word[0].islower():
        return False
    if word.lower() not in words and fold(word) not in _name_words() and not _rules_out(word):
        return True
    before = text[max(start - 14, 0) : start]
    opens = (
        not before.strip(" ") or before.rstrip(" ")[-1] in ".!?\n:,•-" or before.endswith(("and ", "that "))
    )
    return bool(_CUE_BEFORE.search(before) or (_SUBJECT.match(text, end) and (opens or text[end] != " ")))


@cache
def _name_words() -> frozenset[str]:
    return frozenset(map(fold, listed("name_words")))


@cache
def _ordinary() -> frozenset[str]:
    words = listed("title_words") | listed("generic_words") | listed("praise")
    return skill_terms() | STOP_WORDS | frozenset(terms(" ".join(words))) | words
