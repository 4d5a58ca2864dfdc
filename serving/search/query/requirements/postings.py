"""A job description as statements, each with the need that its section gives it."""

import re
from collections.abc import Iterator

from talentloop.schemas.requirements import Need
from talentloop.serving.language.cues import lowered
from talentloop.serving.language.description import BOASTS

HEADING_CHARACTERS = 60
PARAGRAPH_CHARACTERS = 450
_SECTIONS = {
    "nice": r"prefer|desir|nice.to|good.to|bonus|plus|even better|ideal|stand out|extra credit"
    "|additional (?:skill|qualif)"
    r"|von vorteil|wunschenswert|valora|deseable|加分|优先",
    "other": r"benefit|perks|we offer|what we (?:can )?offer|about (?!you|the (?:role|job|position))"
    "|who we are|compensation|physical"
    r"|wir bieten|uber uns|ofrecemos|sobre nosotros|福利|待遇|公司介绍",
    "must": r"require|qualifications|must.have|essential (?:skill|crit)|you(?:.ll| will)? (?:need|bring"
    "|have)|about you|who you are"
    r"|looking for|skills|^experience|^education|your profile|anforderung|profil|voraussetzung"
    r"|qualifikation|bringst|bringen"
    r"|requisitos|perfil|imprescindible|que buscamos|任职|要求|资格",
    "duties": r"responsibilit|duties|the role|the job|you.ll do|you will do|functions|summary|overview"
    "|description|aufgaben"
    r"|funciones|responsabilidades|职责|工作内容",
}
_SECTION = {name: re.compile(words) for name, words in _SECTIONS.items()}
_SENTENCES = re.compile(r"(?<=[a-z)]{2}[.!])(?<!\be\.g\.)(?<!etc\.) +(?=[A-ZÄÖÜ])|[。；]| [•·] ")
_ASKS = re.compile(
    r"\b(?:must|required|requires?|you (?:have|hold|need|bring)|(?:looking for|seeking"
    r"|need) an? .{0,60}\b(?:with|who)"
    r"|at least|minimum|suchen .{0,60}\bmit|mindestens|buscamos .{0,60}\bcon|se requiere|minimo)\b"
    r"|\d\+? years|要求|必须|以上"
)
_RESUME = re.compile(
    r"(?:19|20)\d\d ?(?:[-–—]|to|bis) ?(?:\w{3,9}\.? |\d\d?[/.])?(?:(?:19|20)\d\d|present|current|heute)"
)


def statements(description: str) -> Iterator[tuple[str, Need]]:
    """What stands under "Requirements" is a must, as is a sentence that says so. Duties and benefits ask nothing."""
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
            lower = lowered(sentence)
            if within == "nice":
                yield sentence, "nice"
            elif not BOASTS.search(lower) and (
                _ASKS.search(lower) or (within == "must" and not _is_pitch(line, lower))
            ):
                yield sentence, "must"
            elif within == "duties" and _SECTION["nice"].search(lower):
                yield sentence, "nice"


def is_resume(description: str) -> bool:
    """A résumé pasted in a description's place tells what one person has, and asks nothing."""
    return len(_RESUME.findall(lowered(description))) > 1


def _is_pitch(line: str, sentence: str) -> bool:
    """The paragraph about the employer that often follows the last list, with no heading of its own."""
    return (
        len(line) > PARAGRAPH_CHARACTERS
        or re.search(r"\b(?:we|applicants?|employment|wir)\b", sentence) is not None
    )


def _section(heading: str) -> str | None:
    return next((name for name, words in _SECTION.items() if words.search(lowered(heading))), None)


def _is_heading(line: str) -> bool:
    """ "Nice to have" is one, and "SAP preferred" is not: a heading has no word but a heading's."""
    words = re.findall(r"[^\W\d_]+", lowered(line))
    return len(words) <= 6 and not re.search(r"\d", line) and all(map(_HEADING_WORD.fullmatch, words))


_HEADING_WORD = re.compile(
    r"prefer\w*|desir\w+|nice|good|haves?|bonus|points|plus\w*|even|better|ideal\w*|additional|benefits?"
    r"|perks|offer|about"
    r"|compensation|physical|require\w+|qualifications?|must|essential|needs?|bring|looking|skills?"
    r"|experience|education"
    r"|profile?|responsibilities|duties|role|job|position|functions|summary|overview|description|basic"
    r"|minimum|key|core"
    r"|technical|primary|knowledge|abilities|candidate|other|company|team|what|who|we|you|your|our|us|ll|re"
    r"|are|will|do|can"
    r"|the|to|and|or|for|of|this|ihre?|deine?|das|was|wir|sie|du|mit|von|vorteil|wunschenswert|bieten|uber"
    r"|uns|aufgaben"
    r"|anforderungen|voraussetzungen|qualifikation(?:en)?|bringen|bringst|se|valora\w*|deseables?|ofrecemos"
    r"|requisitos"
    r"|minimos|perfil|tu|imprescindibles?|que|buscamos|funciones|responsabilidades|[\u3400-\u9fff]{2,4}"
)
