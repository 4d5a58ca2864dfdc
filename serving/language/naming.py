"""Finds the names that a résumé states: in a header, after a label or an honorific, or as in "X is a ..."."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import takewhile

from ahocorasick_rs import AhoCorasick, Implementation

from talentloop.serving.language.folding import HAN, fold, is_han
from talentloop.serving.language.lists import listed
from talentloop.serving.language.skills import known, skill_terms
from talentloop.serving.language.titles import is_role, names_role, title_like
from talentloop.serving.language.words import STOP_WORDS, terms

HEADER_LINES = 3
HEADER_CHARACTERS = 300
AROUND_CUE = 70, 100

PARTICLES = listed("name_particles")
CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-Ž]"
LETTER = f"[^\\W\\d_{HAN}]"
HONORIFIC = (
    r"(?:(?:Mr|Mrs|Ms|Mx|Dr|Dra|Prof|Sr|Sra|Srta|MR|MRS|DR)\.? |(?:Miss|Herrn?|Frau|[Ss]eñora?|Don|Doña) )"
)
VERB = (
    r"(?:is|was|has|had|will|can|also|currently|then|now|who|led|leads|built|ran|runs|wrote|taught|won|holds|brings"
    r"|began|spent|made|grew|took|speaks|knows|works|manages|enjoys|loves|lives|writes|builds|teaches|specializes"
    r"|(?!based|related|certified|oriented|funded)[a-z]{2,}ed"
    r"|ist|war|hat|arbeitet|leitet|verfügt|spricht|[a-zäöü]{3,}(?:ete|erte|elte)|es|fue|tiene|ha|trabaja|[a-z]{3,}ó)\b"
)
WORDS = re.compile(rf"[{HAN}]+|{LETTER}+")

_PARTICLE = f"(?:{'|'.join(sorted(PARTICLES))})"
_PIECE = rf"(?:{CAPITAL}\.|{LETTER}++)"
_PART = rf"(?={CAPITAL}){_PIECE}(?:(?:-|['’](?!s\b)){_PIECE}){{0,3}}"
_RUN = rf"{_PART}(?: {{1,2}}(?:{_PARTICLE} ){{0,2}}{_PART}){{0,4}}(?: (?:van|von)\b)?"
_SURNAME_FIRST = rf"(?:{_PARTICLE} ){{0,2}}{_RUN}"
_CHINESE = f"(?:欧阳|司马|诸葛|上官|[{HAN}])[{HAN}]{{1,2}}"
_LABELS = (
    "full name|first name|last name|given name|family name|surname|name|candidate|applicant|vorname|nachname"
    "|nombre completo|nombre y apellidos|nombre|apellidos|apellido|姓名|名字"
)
_BREAK = r"[|•·\t;，｜]| [-–—] |   "

_FIRST_LINES = re.compile(rf"(?:\s*[^\n]*){{0,{HEADER_LINES}}}")
_HEADER = re.compile(
    rf"[\n|•·\t;，｜–—-](?<!\S[-–—])(?!(?<=[-–—])\S)[ #*_=]*{HONORIFIC}*"
    rf"(?:({_SURNAME_FIRST})(, {_RUN})?(?=[ *_=.\r]*(?:$|[,(]|{_BREAK}))"
    rf"|([{HAN}]{{1,6}}·[{HAN}·]{{1,9}}|{_CHINESE})(?=(?:先生|女士)?(?:$|[\s,，|｜(（])))",
    re.MULTILINE,
)
_OPENING = re.compile(rf"\W{{0,9}}({_RUN})( {VERB}|['’]s |[.:] |  )?")
_LABELLED = re.compile(
    rf"(?:^|(?<=[|;,.•，；。\t])|(?<=[|;,.•] )|(?<=  )|(?=姓名))[ *-]{{0,4}}(?:{_LABELS}) ?[:：]\s? *([{HAN}·]{{1,8}}"
    rf"|(?:(?!\S+[:：]){LETTER}[\w'’.-]{{0,30}}+,? ?){{1,6}}?"
    rf"(?=$|[|;•\t\r(]| ?- | {{1,2}}(?<=  )|\S+[:：]|(?<=\w{{3}}\. )))",
    re.IGNORECASE | re.MULTILINE,
)
_INTRODUCED = re.compile(
    r"(?:[Mm]y name is|I am|I['’]m|[Mm]ein Name ist|[Ii]ch heiße|[Mm]e llamo|[Mm]i nombre es"
    r"|(?:R[eé]sum[eé]|CV|Vitae|Lebenslauf) (?:of|for|von|de)|(?:[Ss]incerely|[Rr]egards|Grüßen|Atentamente),?\s{0,3})"
    rf"\s({_RUN})|(?:我叫|我的名字是)\s?({_CHINESE}|{_RUN})"
)
_ADDRESSED = re.compile(rf"(?<!\w)({HONORIFIC}{{1,3}})({_SURNAME_FIRST}|[{HAN}]{{2,3}})")
_ADDRESSED_AFTER = re.compile(rf"((?<![{HAN}])[{HAN}]{{1,3}}|[{HAN}]|{_RUN}) ?(?:先生|女士|小姐)")
_DESCRIBED = re.compile(
    rf"(?:^|(?<=[.!?:] )|(?<=。))[ \t]*({_CHINESE}|{_RUN})"
    r"(?=(?: is| was| ist| war| es| works as| arbeitet als| trabaja como|, an?) ([^.\n]{3,80})"
    r"| ?是一?[名位]([^。，\n]{2,30})| (?:has|brings|hat|tiene) [\w +]{1,25} (?:years|Jahre|años)| ?拥?有.{1,3}年)",
    re.MULTILINE,
)
_HEADINGS = frozenset(["resume", "résumé", "cv", "curriculum vitae", "lebenslauf", "summary", "profile"])
_PRONOUNS = frozenset(["he", "she", "er", "sie", "ella", "él"])
_NOUN_ENDING = re.compile(
    r"\w{3}(?:tion|cion|ology|ics|ship|ness|ware|ering|ating|schaft)$|\w{5}(?:ment|ung|ischer?|licher?)$"
    r"|\w{5}(?:ive|ous|ful|able|ual|ical|istic|ized|working)$"
)


def stated_names(text: str, title: str | None) -> list[str]:
    """Names as they are written. A header that repeats `title` is none."""
    title = (title or "").lower()
    found = [name for name in (_in_header(text, title), _in_opening(text)) if name.lower() not in title]
    before, after = AROUND_CUE
    covered: dict[re.Pattern[str], int] = {}
    for cue, start, end in _CUES.find_matches_as_indexes(
        f" {text.replace('İ', 'I').lower()}", overlapping=True
    ):
        pattern, name_in = _RULE_OF[cue]
        if end > covered.get(pattern, 0):
            covered[pattern] = end + after
            found += map(name_in, pattern.finditer(text, max(start - before, 0), end + 2 * after))
    return found


def is_word(part: str) -> bool:
    """Whether a part of a name can also mean something else."""
    return fold(part) in _name_words() or _rules_out(part)


def _in_header(text: str, title: str) -> str:
    """What stands by itself at the top, is written as a name, and holds no word that a name would not."""
    top = _FIRST_LINES.match(text, 0, HEADER_CHARACTERS)
    for found in _HEADER.finditer(f"\n{top[0] if top else ''}".replace("   ", "\t")):
        first, after_comma, chinese = found.groups()
        following = found.string[found.end(1 if first else 3) :].partition("\n")[0]
        # A text of one line is no résumé with a header, unless a role or a contact detail stands beside the name.
        if "\n" not in text.strip() and not (names_role(terms(following[:80])) or "  " in text[:100]):
            break
        # "Doe, Jane" opens a résumé; further down, or in a list, the same shape is something else.
        inverted = after_comma and not found.start() and following.count(",") == 1
        for option in (first + after_comma, first) if inverted else (first or chinese,):
            if (chinese or " " in option) and option.lower() not in title and _could_be_name(option):
                return option
    return ""


def _in_opening(text: str) -> str:
    """The name in "Jane Doe builds ...", or in a header that has lost its line break: "Jane Doe Data Engineer"."""
    found = _OPENING.match(text)
    words = found[1].split() if found else []
    name = list(takewhile(lambda word: not _rules_out(word), words))
    if not found or len(name) < 2:
        return ""
    rest = " ".join(words[len(name) :])
    set_apart = title_like(rest) or rest.lower() in _HEADINGS if rest else found[2]
    return " ".join(name) if set_apart and _could_be_name(" ".join(name)) else ""


def _labelled(match: re.Match[str]) -> str:
    return match[1] if match[1].istitle() or _could_be_name(match[1]) else ""


def _leading(match: re.Match[str]) -> str:
    """The words of the last group, up to the first that no name would hold."""
    return " ".join(takewhile(lambda word: not _rules_out(word), match[match.lastindex or 1].split()))


def _addressed(match: re.Match[str]) -> str:
    """Ms Excel is nobody, and Sr. is Señor only before a name."""
    senior = match[1].startswith(("Sr.", "Sr ")) and not _could_be_name(match[2])
    return "" if senior or known(match[0]) else _leading(match)


def _described(match: re.Match[str]) -> str:
    if match[1].lower() in _PRONOUNS or not _could_be_name(match[1]):
        return ""
    predicate = terms(match[2])[:8] if match[2] else terms(match[3] or "")
    return match[1] if not predicate or any(map(is_role, predicate)) else ""


@lru_cache(20_000)
def _could_be_name(run: str) -> bool:
    return not any(map(_rules_out, run.split())) and not (" " in run and known(run))


@lru_cache(50_000)
def _rules_out(word: str) -> bool:
    """Whether the word belongs to a title, a skill or a heading, and is not known as a name."""
    folded = fold(word).strip(".,")
    if folded in PARTICLES:
        return False
    if is_han(folded):
        return len(folded) > 1 and (folded in _ordinary() or is_role(terms(word)[-1]))
    return any(
        part not in _name_words()
        and (_NOUN_ENDING.search(part) or any(term in _ordinary() or is_role(term) for term in terms(part)))
        for part in WORDS.findall(folded)
        if len(part) > 1
    )


@cache
def _name_words() -> frozenset[str]:
    return frozenset(map(fold, listed("name_words")))


@cache
def _ordinary() -> frozenset[str]:
    words = listed("title_words") | listed("generic_words") | listed("praise")
    return skill_terms() | STOP_WORDS | frozenset(terms(" ".join(words))) | words


# One pass finds the cues, and each pattern is tried only around its own.
_RULES: list[tuple[re.Pattern[str], Callable[[re.Match[str]], str], str]] = [
    (
        _LABELLED,
        _labelled,
        "|".join(f"{label}{colon}" for label in _LABELS.split("|") for colon in (":", " :", "：")),
    ),
    (
        _INTRODUCED,
        _leading,
        "name is|i am |i'm |i’m |ich heiße|me llamo|nombre es|resume of|résumé of|resume for|cv of|vitae "
        "|lebenslauf von|cv de|sincerely|regards|grüßen|atentamente|我叫|名字是",
    ),
    (
        _ADDRESSED,
        _addressed,
        "mr |mr.|mrs |mrs.| ms |\nms | ms.|\nms.|mx |mx.|dr |dr.|dra.|prof.|sr.|sra|srta|miss |herr |herrn |frau "
        "|señor| don |doña",
    ),
    (_ADDRESSED_AFTER, _leading, "先生|女士|小姐"),
    (
        _DESCRIBED,
        _described,
        " is a| was a|, a |, an | ist | war | es |works as|arbeitet als|trabaja como"
        "|是| has | brings | hat | tiene |有",
    ),
]
_RULE_OF = [(pattern, name_in) for pattern, name_in, cues in _RULES for _ in cues.split("|")]
_CUES = AhoCorasick(
    [cue for _, _, cues in _RULES for cue in cues.split("|")], implementation=Implementation.DFA
)
