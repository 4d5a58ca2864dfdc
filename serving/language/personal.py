"""Takes contact details and statements of protected attributes out of a text."""

import re
from collections.abc import Iterable

from ahocorasick_rs import AhoCorasick, Implementation

from talentloop.schemas.reading import Span

_LABELS = (
    "date of birth|birth date|birthdate|birthday|place of birth|year of birth|dob|d.o.b.|d.o.b|born|age|gender|sex"
    "|marital status|family status|civil status|children|dependents|nationality|religion|ethnicity|race|caste"
    "|pronouns|disability|veteran status|sexual orientation|father's name|mother's name|maiden name|address"
    "|geburtsdatum|geburtsort|geburtstag|geburtsname|geboren|alter|geschlecht|familienstand|kinder|konfession"
    "|staatsangehörigkeit|nationalität|anschrift|adresse|anrede"
    "|fecha de nacimiento|lugar de nacimiento|edad|sexo|género|estado civil|hijos|nacionalidad|religión|dirección"
    "|domicilio|dni|出生日期|出生年月|生日|年龄|性别|民族|婚姻状况|婚否|籍贯|户籍|政治面貌|国籍|住址|地址|微信"
    "|phone|telephone|telefon|teléfono|skype|twitter|telegram"
)
_LABEL = "|".join(map(re.escape, _LABELS.split("|")))
_UNMISTAKABLE = "date of birth|marital status|geburtsdatum|familienstand|fecha de nacimiento|estado civil"
_STATUS = "married|unmarried|divorced|widowed|verheiratet|ledig|geschieden|verwitwet|casad[oa]|solter[oa]|divorciad[oa]"
_DATE = r"(?:[\w.,/-]{1,10} ){0,4}?[\d./-]{0,6}(?:19|20)\d\d(?:[./-]\d\d?){0,2}"
# A value ends with its line, its sentence or the next label.
_VALUE = (
    r"[^\n|;•，；。]{0,80}?(?=[\n|;•，；。]|(?<=[^\W\d]{4}|\d{4})\. |\s[^\s:：]{2,20}[:：]|$)[|;•，；。.]?"
)

_RULES = [
    (
        [f"{label}{colon}" for label in _LABELS.split("|") for colon in (":", " :", "：", "\t")],
        rf"(?:^|(?<=[|;,.•，；。\t])|(?<=[|;,.•\d] )|(?<=  )|(?=[\u3400-\u9fff]))[ *-]{{0,4}}(?:{_LABEL})"
        rf" ?[:：\t]{_VALUE}",
    ),
    (_UNMISTAKABLE.split("|"), rf"\b(?:{_UNMISTAKABLE})\b:?{_VALUE}"),
    (
        ["born ", "geboren", "geb.", "nacid"],
        rf"\b(?:born|geboren|geb\.|nacid[oa]) {_DATE}(?: (?:in|en) \w+)?",
    ),
    (
        [
            "married",
            "divorc",
            "widowed",
            "verheiratet",
            "ledig",
            "geschieden",
            "verwitwet",
            "casad",
            "solter",
        ],
        rf"\b(?:{_STATUS})\b(?:(?:,| with| mit| con) \w+ (?:child(?:ren)?|kids?|kind(?:ern?)?|hij[oa]s?)\b)?",
    ),
    (["single"], r"(?:^|(?<=[,|] )|(?<=\bam ))single(?= *(?:[,|.]|$))"),
    (
        ["year old", "years old", "year-old", "jahre alt", "años de edad", "岁", "婚", "年生", "出生"],
        r"\b\d\d[ -](?:years?[ -]old|jahre alt|años de edad)\b|\d\d岁|[已未]婚"
        r"|\d{4}年(?:\d\d?月)?(?:\d\d?日)?出?生(?!产|物)|出生于\d{4}年(?:\d\d?月)?",
    ),
    (["he/h", "they/them"], r"\(?\b(?:she/her|he/him|they/them)(?:/\w+)?\)?"),
    (["@"], r"(?<![\w.+'-])[\w.+'-]{1,64}@[\w-]{1,63}\.[a-z.-]{2,60}\b|(?<!\w)@[a-z_]\w{2,30}"),
    (
        ["http", "www.", ".com/", ".io/", ".me/", ".de/"],
        r"(?:https?://|www\.|(?<![\w.-])[a-z0-9.-]{1,60}\.(?:com|io|me|de)/)[^\s,;|，。)]*",
    ),
    (
        [
            " street",
            " st.",
            " st,",
            " ave",
            " road",
            " rd",
            " lane",
            " blvd",
            "straße",
            "strasse",
            "str.",
            "calle ",
        ],
        r"\b\d{1,5} (?-i:[A-Z]\w+ ){1,3}(?:street|st|avenue|ave|road|rd|lane|blvd)\b\.?"
        r"|\b[\w-]{2,30} ?(?:straße|strasse|str\.) \d{1,4}\w?\b|\bcalle (?:\w+,? ){1,4}?\d{1,4}\b",
    ),
]
_PATTERNS = [re.compile(pattern, re.IGNORECASE | re.MULTILINE) for _, pattern in _RULES]
_RULE_OF = [rule for rule, (cues, _) in enumerate(_RULES) for _ in cues]
# One pass for the cues spares most texts every pattern.
_CUES = AhoCorasick([cue for cues, _ in _RULES for cue in cues], implementation=Implementation.DFA)
_PHONE = re.compile(
    r"[+(\d](?<![\d$€.,].)(?<!ISO .)(?:[ ()./-]{0,2}\d){8,14}(?: ?(?:x|ext\.? ?)\d{1,6})?(?!\d)"
)
_AS_DIGITS = bytes.maketrans(b"123456789?", b"0" * 10)
_DATES = re.compile(r"\(?(?:(?:\d\d?[./-]){0,2}(?:19|20)\d\d(?:[./-]\d\d?(?!\d))?[ ()-]*)+")


def details(text: str) -> list[Span]:
    """Where addresses, phone numbers, links, birth dates, ages, marital status and the like stand."""
    spans: list[Span] = []
    cues = _CUES.find_matches_as_indexes(text.lower(), overlapping=True)
    for rule in sorted({_RULE_OF[cue] for cue, _, _ in cues}):
        if found := [match.span() for match in _PATTERNS[rule].finditer(text)]:
            spans += found
            text = blanked(text, found)
    return sorted(spans + phones(text))


def phones(text: str) -> list[Span]:
    # Looking for eight digits in a row is ten times as fast as the pattern. Whatever is not ASCII may be one.
    if b"0" * 8 not in text.encode("ascii", "replace").translate(_AS_DIGITS, b" ()./-"):
        return []
    return [found.span() for found in _PHONE.finditer(text) if not _DATES.fullmatch(found[0])]


def blanked(text: str, spans: Iterable[Span]) -> str:
    """The text with spaces in place of the spans, which come in order. Its length stays."""
    kept, reached = [], 0
    for start, end in spans:
        if end > reached:
            kept += [text[reached:start], " " * (end - max(start, reached))]
            reached = end
    return "".join([*kept, text[reached:]])


def without_details(text: str) -> str:
    return blanked(text, details(text))
