"""A job description as statements, each with the need that its section gives it."""

import re
from collections.abc import Iterator

from talentloop.schemas.requirements import Need
from talentloop.serving.language.cues import lowered
from talentloop.serving.language.description import BOASTS

HEADING_CHARACTERS = 60
HEADING_WORDS = 7
PARAGRAPH_CHARACTERS = 450
ITEM_WORDS = 14
"""Under "Requirements", a longer sentence asks for something only if it is worded so."""
_SECTIONS = {
    "nice": r"prefer|desir|nice.to|good.to|bonus|plus|even better|ideal(?! candidate)|stand out|extra credit"
    r"|additional (?:skill|qualif)|von vorteil|wunschenswert|valora|deseable|加分|优先",
    "other": r"benefit|perks|we (?:can )?(?:offer|bring|provide)|about (?!you|the (?:role|job|position))|who we are"
    r"|compensation|physical|in it for you|you(?:.ll| will)? get|^why |working conditions|work environment|how to apply"
    r"|wir bieten|bieten wir|uber uns|ofrecemos|sobre nosotros|福利|待遇|公司介绍",
    "must": r"require|qualifications|must|essential (?:skill|crit)|you(?:.ll| will| should)? (?:need|bring|have)"
    r"|about you|who you are|ideal candidate|what it takes|looking for|skills|^experience|^education|^knowledge"
    r"|^licen|^certif|competenc|your (?:profile|background|experience)|anforderung|profil|voraussetzung"
    r"|qualifikation|bringst|bringen|erwarten wir|wir erwarten|requisitos|perfil|imprescindible|que buscamos"
    r"|se requiere|任职|要求|资格",
    "duties": r"responsibilit|duties|the role|the job|you.ll do|you will do|functions|summary|overview|description"
    r"|aufgaben|funciones|responsabilidades|职责|工作内容",
}
_SECTION = {name: re.compile(words) for name, words in _SECTIONS.items()}
_SENTENCES = re.compile(
    r"(?<=[a-z)]{2}[.!])(?<!\be\.g\.)(?<!etc\.) +(?=[A-ZÄÖÜ])|[。；]| [•·] |(?:^| )\d\d?[.)] ?(?=[A-Z][a-z])"
)
_ASKS = re.compile(
    r"\b(?:must|(?<!as )required|requires?|is (?:essential|mandatory|necessary)|should (?:have|hold|know)"
    r"|you(?:.ll| will)? (?:have|hold|need|bring|know)(?! (?:the|an) (?:chance|opportunity))"
    r"|candidates? (?:has|have|holds?|will have)|(?:looking for|seeking|need) (?:an?|someone) .{0,60}\b(?:with|who)"
    r"|at least|minimum|suchen .{0,60}\bmit|mindestens|voraussetzung|erforderlich|zwingend|verfug(?:en sie|st) uber"
    r"|(?:sie|du) (?:haben|hast|verfug\w+|bring\w+)|buscamos .{0,60}\bcon|se requiere|minimo|imprescindible)\b"
    r"|\d\+? years|要求|必须|以上"
)
_WORDED = (
    r"experience|knowledge|proficien|skill|degree|bachelor|master|familiar|understanding|expert|fluen|certif|licen"
    r"|background in|erfahrung|kenntnis|experiencia|conocimiento"
)
_OF_A_PERSON = re.compile(rf"{_WORDED}|abilit|\bable\b|track record|comfortable|hands.on")
_OPENS_AS_ONE = re.compile(
    rf"(?:(?:strong|solid|proven|extensive|prior|previous|working|advanced|an?) )*(?:{_WORDED})"
)
_TERMS = re.compile(
    r"background (?:check|screen|investigation)|drug (?:test|screen)|\blift\b.{0,30}(?:lbs|pounds|files|kg)|\bposter\b"
    r"|unsolicited|agenc(?:y|ies)\b.{0,60}(?:resum|submi|approv|fee)|submit resumes|\bpto\b|tuition|to apply\b[,:]"
)
_RESUME = re.compile(
    r"(?:19|20)\d\d(?:[./年]\d\d?月?)?\s*(?:[-–—~～－至]|\s(?:to|bis|a|hasta|until|\w?[^\w\s,&/][^\s,]?|i\S{1,2})\s)\s*"
    r"(?:\w{3,10}\.?\s|\d\d?[/.])?(?:(?:19|20)\d\d|present|current|now|heute|actual|hoy|至?今)"
)
"""A span of dates, also one that runs over lines or whose dash was wrongly decoded."""
_TURNS_AWAY = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\bnot (?:suitable|open|intended|a (?:role|job|position)) (?:for|to) (?P<who>.+)",
        r"\b(?:(?:will|do|can|are) ?not|won.t|don.t) (?:be )?(?:consider|accept|hir)\w* (?P<who>.+)",
        r"^(?P<who>.{3,120}?) (?:(?:will|can) ?not be (?:considered|accepted)|(?:are|is) (?:not |in)eligible"
        r"|(?:need|should) not apply|werden nicht berücksichtigt|no serán considerad[oa]s)",
        r"\bmust not (?:currently |have |be )*(?P<who>.+)",
        r"^(?:please,? )?(?:no|keine|sin) (?!recruiter|head.?hunter)(?P<who>[^,.]{3,40})(?:,? (?:please|bitte))?\W*$",
        r"\b(?:no se (?:aceptan|admiten)|abstenerse) (?P<who>.+)",
        r"不(?:招|考虑|接受)(?P<who>[^，。]+)",
    )
]
_NO_INTERNSHIP = re.compile(r"\bnot an internship|kein praktikum|no es un puesto de practicas|非实习")
_DENIES = re.compile(r"\b(?:no|not|cannot|[dw]on.t|ineligible|nicht|keine?|sin|abstenerse)\b|[不非]")
_PEOPLE = re.compile(
    r"^(?:(?:any|applications from|candidates?|applicants?|people|anyone|those|bewerber|candidatos|who|are|is) )*",
    re.IGNORECASE,
)
_LACKING = re.compile(r"(?:without|lacking|(?:do|does) not (?:have|hold)|ohne|sin) |没有", re.IGNORECASE)


def statements(description: str) -> Iterator[tuple[str, Need]]:
    """What stands under "Requirements" is a must, as is a sentence that says so. Duties and benefits ask nothing.

    An exclusion comes as the words for those whom the posting turns away.
    """
    section = "duties"
    for line in re.sub(r"(?<=[a-z,])\n(?=[a-z])", " ", description).splitlines():
        line = line.strip(" \t-–—•·*#")
        heading, colon, rest = line.replace("：", ":").partition(":")
        named = _section(heading) if len(heading) <= HEADING_CHARACTERS else None
        if named and (colon or _is_heading(heading)) and not rest.strip(" *"):
            section = named
            continue
        within = named if named and colon else section
        for sentence in _SENTENCES.split(rest if named and colon else line):
            lower = lowered(sentence).strip()
            if not lower or _TERMS.search(lower):
                continue
            if _DENIES.search(lower) and (refusal := _turned_away(sentence.strip(), lower)):
                yield refusal
            elif need := _need(lower, within, line):
                yield sentence, need


def is_resume(description: str) -> bool:
    """A résumé pasted in a description's place tells what one person has, and asks nothing."""
    return len(_RESUME.findall(lowered(description))) > 1


def _need(sentence: str, section: str, line: str) -> Need | None:
    if section == "nice":
        return "nice"
    listed = section == "must" and not _is_pitch(line, sentence)
    asks = listed or _ASKS.search(sentence) or (section == "duties" and _OPENS_AS_ONE.match(sentence))
    if asks and not BOASTS.search(sentence):
        return "must"
    return "nice" if section == "duties" and _SECTION["nice"].search(sentence) else None


def _turned_away(sentence: str, lower: str) -> tuple[str, Need] | None:
    """To turn away those without a thing is to require it."""
    if _NO_INTERNSHIP.search(lower):
        return "interns", "exclude"
    for pattern in _TURNS_AWAY:
        if found := pattern.search(sentence):
            who = _PEOPLE.sub("", found["who"])
            return (who[lacking.end() :], "must") if (lacking := _LACKING.match(who)) else (who, "exclude")
    return None


def _is_pitch(line: str, sentence: str) -> bool:
    """The paragraph about the employer that often follows the last list, with no heading of its own."""
    if re.search(r"\b(?:we|applicants?|employment|wir)\b", sentence):
        return True
    long = len(line) > PARAGRAPH_CHARACTERS or len(sentence.split()) > ITEM_WORDS
    return long and not _OF_A_PERSON.search(sentence)


def _section(heading: str) -> str | None:
    lower = lowered(heading)
    return next((name for name, words in _SECTION.items() if words.search(lower)), None)


def _is_heading(line: str) -> bool:
    """ "Nice to have" is one, and "SAP preferred" is not: a heading has no word but a heading's, or an employer's."""
    lower = lowered(line)
    words = re.findall(r"[^\W\d_]+", lower)
    if len(words) > HEADING_WORDS or re.search(r"\d", line):
        return False
    return lower.startswith(("about ", "why ")) or all(map(_HEADING_WORD.fullmatch, words))


_HEADING_WORD = re.compile(
    r"prefer\w*|desir\w+|nice|good|haves?|bonus|points|plus\w*|even|better|ideal\w*|additional|benefits?|perks|offer"
    r"|about|compensation|physical|demands|working|work|conditions|environment|require\w+|qualifications?|must"
    r"|essential|needs?|bring|looking|skills?|experience|education|profile?|background|responsibilities|duties|role"
    r"|job|position|functions|summary|overview|description|basic|minimum|key|core|technical|primary|knowledge"
    r"|abilities|competencies|licen\w+|certifications?|candidate|other|company|team|what|who|how|we|you|your|our|us"
    r"|it|s|ll|re|are|will|do|can|should|get|provide|takes|apply|the|a|to|and|or|for|of|in|if|this"
    r"|ihre?|deine?|das|was|wir|sie|du|mit|von|vorteil|wunschenswert|bieten|erwarten|uber|uns|aufgaben|anforderungen"
    r"|voraussetzungen|qualifikation(?:en)?|(?:mit)?bring(?:en|st)|se|valora\w*|deseables?|ofrecemos|requisitos"
    r"|requiere|minimos|perfil|tu|lo|imprescindibles?|que|buscamos|funciones|responsabilidades|sobre|nosotros"
    r"|[\u3400-\u9fff]{2,4}"
)
