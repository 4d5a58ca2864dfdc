"""Whether a text says that its writer has a thing, or only names it.

"No SAP", "studying for the CPA" and "reports to the RN" name a thing that the writer does not have. A cue such as
"no" puts the noun phrase after it in doubt; a word such as "expired" does the same for the name before it.
"""

import re
from bisect import bisect_right
from functools import cache, lru_cache
from typing import Literal, NamedTuple, cast

from talentloop.serving.language.cues import HAS_HAN, TEXTS_KEPT, Cues, lowered
from talentloop.serving.language.lists import lines
from talentloop.serving.language.titles import is_role
from talentloop.serving.language.words import terms

Status = Literal["held", "pending", "expired", "negated", "other"]
"""`other` is someone else's, or no holding at all, as in "CPA firm"."""

REACH_CHARACTERS = 160
PHRASE_WORDS = 5

_ARTICLES = r"a|an|the|my|any|our|their|other|der|die|das|den|dem|einen?|einem|einer|el|la|los|las|una?|mi"
_LEAD_IN = re.compile(
    rf"""(?:[\s:]*(?:{_ARTICLES}|yet|currently|prior|previous|direct|formal|professional|practical|real|much|longer
      |hands.on|have|has|had|hold|held|been|be|get|take|obtain(?:ed)?|earn(?:ed)?|pass(?:ed)?|complete|become|learn|gain
      |used?|using|know|touched|praktische|tengo|he|usado|gerade|derzeit
      |(?:experienced?|knowledge|background|exposure|familiar(?:ity)?|skills?|training|worked|work|proficient|certified
         |licensed|erfahrung(?:en)?|kenntnisse|vertraut|experiencia|conocimientos?|trabajado)
       (?:\s+(?:previa|laboral|professionally))?\s+(?:with|in|of|on|to|as|using|mit|im|en|con|de))\b)*[\s:]*""",
    re.VERBOSE,
)
_ARTICLE = re.compile(rf"(?:\s*(?:{_ARTICLES}|\d+|team of|staff of)\b)*\s*")
_ENDS_PHRASE = (
    r"in|on|at|to|for|from|with|without|by|of|as|but|while|when|using|through|via|during|since|that|which|who|is|are"
    r"|was|were|i|though|although|however|only|just|and|or|nor|und|oder|noch|aber|sondern|dafur|bei|beim"
    r"|mit|fur|im|zur"
    r"|zum|auf|y|o|ni|pero|sino|con|para|por|en|including|regarding|into|after|before|across"
)
_WORD = rf"(?!(?:{_ENDS_PHRASE})\b)[\w.]*[\w+#&](?:[/&'’.-][\w+#]+)*"
_PHRASE = rf"(?>{_WORD}(?:[ \xa0]{{1,2}}{_WORD}){{0,{PHRASE_WORDS - 1}}})(?: ?\([\w&+-]{{2,9}}\))?"
_SHORT = rf"(?>{_WORD}(?: {_WORD}){{0,2}})"


def _listing(joins: str) -> re.Pattern[str]:
    return re.compile(rf"{_PHRASE}(?:(?:, {_SHORT}){{0,6}},? (?:{joins}) (?:(?:{_ARTICLES}) )?{_PHRASE})?")


_ANY_OF, _ALL_OF = _listing("or|nor|oder|noch|o|ni"), _listing("and|or|und|oder|y|o")
_CHINESE = re.compile(r"[^，。；;,\n（(但]{1,24}")
_CHINESE_PEOPLE = re.compile(r"[\w+#. ]{0,16}?(?:[师员]|团队|部门|经理|护士|医生)")
_GROUPS = frozenset(
    terms("team teams staff department firm personnel talent candidate professional vendor equipo abteilung")
)

_FILLER = (
    r"licen[sc]e|licensure|certification|certificate|certified|credential|designation|status|clearance|card|charter"
    r"|currently|now|is|has|was|since|lizenz|zertifi\w+|prufung|certificacion|licencia|seit|证书|资格证?"
    r"|认证|执照|考试"
)
_GAP = (
    rf"(?:[ \t,:(（)）*®™\xa0–—-]|\([\w&+-]{{2,9}}\)|{_FILLER}"
    r"|(?:level|part) (?:i+|\d)\b|(?:\d\d?/)?\d{4}){0,12}?"
)
_PENDING = r"""(?:candidate|candidacy|eligible|eligibility|pending|in.progress|in.process|expected|anticipated|planned
    |scheduled|aspirant|ongoing|underway|not\ yet|to\ be\ (?:completed|obtained|taken)|in\ training|in\ view
    |(?:in\ )?vorbereitung|laufend|geplant|angestrebt|voraussichtlich|in\ ausbildung|anwarter\w*|kandidat\w*|ausstehend
    |en\ curso|en\ proceso|en\ tramite|(?:en\ )?preparacion|pendiente|previst[oa]|candidat[oa])\b
    |备考|在考|在读|准备中|进行中|待考"""
EXPIRED = re.compile(
    r"""(?:expired|lapsed|inactive|revoked|suspended|not\ (?:current|active|renewed)|no\ longer|abgelaufen\w*|erloschen
      |ruhend|caducad[oa]|vencid[oa]|expirad[oa])\b|已?过期|已?失效""",
    re.VERBOSE,
)
PENDING_ENTRY = re.compile(
    rf"""{_PENDING}|studying|preparing|pursuing|working\ toward|enrolled|exam\ (?:in|on|booked|date)|\d\ of\ \d
      |prufung\ [ia]m|preparando|cursando|examen\ e[nl]|准备|通过.科""",
    re.VERBOSE,
)
"""An entry in a list of certificates is about one thing, so more words tell than in prose: "RN, pursuing a BSN"."""
_AFTERWARDS = re.compile(
    rf"""{_GAP}(?:
      (?P<pending>{_PENDING})
     |(?P<expired>{EXPIRED.pattern})
     |(?P<negated>(?:none|not\ held|keine|nicht\ vorhanden|nein|ningun[oa]?|no)(?=\s*(?:[).,;\n]|$))|无(?=[，。\n）]|$))
    )""",
    re.VERBOSE,
)
UNTIL = (
    r"(?:expir\w+|\bexp\b|(?:valid|good) (?:until|through|thru|to)"
    r"|gultig bis|(?:valid[oa]|vigente) hasta|vence|有效期至)"
)
_UNTIL = re.compile(rf"{UNTIL}[^\n;]{{0,20}}?((?:19|20)\d\d)")
_ADDRESS = re.compile(r"(?: (?:profile?|id|url))?(?:\.com|[:：\n] ?(?: {8}|@|https?:|[\w.]+\.\w{2,3}/)| @)")
"""Eight spaces are what is left of an address, which ranking may not read."""
_FIND_ME = re.compile(r"\b(?:me on|mich auf|me en) $")


class Doubt(NamedTuple):
    start: int
    end: int
    status: Status


@lru_cache(TEXTS_KEPT)
def doubts(text: str) -> tuple[Doubt, ...]:
    """The stretches of a text that name what its writer does not have."""
    lower = lowered(text)
    found = []
    for start, end, status in _cues().find(text):
        if status == "link":
            if _is_link(lower, start, end):
                found.append(Doubt(start, end, "other"))
        elif status != "held" and (
            reach := _reach(lower, end, status, chinese=HAS_HAN(lower[start]) is not None)
        ):
            found.append(Doubt(*reach, status))
    return tuple(found)


def status(text: str, start: int, end: int) -> Status:
    """Of the thing that `text[start:end]` names."""
    lower = lowered(text)
    if stated := _AFTERWARDS.match(lower, end, end + REACH_CHARACTERS):
        return cast(Status, stated.lastgroup)
    return doubted(text, start) or ("expired" if _ran_out(lower, end) else "held")


def doubted(text: str, at: int) -> Status | None:
    """The status of the stretch that holds this place, if there is one."""
    found = doubts(text)
    last = bisect_right(found, at, key=lambda doubt: doubt.start)
    return next((doubt.status for doubt in found[max(last - 3, 0) : last] if at < doubt.end), None)


def tells_of_others(opening: str) -> bool:
    """Whether the sentence that has begun is about working with or for other people."""
    return any(status == "other" for *_, status in _cues().find(re.split(r"[a-z][.;] ", opening)[-1]))


def disowns(item: str) -> bool:
    """Whether an item of a list ends by taking itself back, as "SAP (none)" and "CPA - in progress" do."""
    lower = lowered(item)
    return any(_AFTERWARDS.match(lower, word.end()) for word in re.finditer(r"\w[\w+#]*", lower[:100]))


def _is_link(lower: str, start: int, end: int) -> bool:
    """Whether a network's name says where to find the writer, as in "LinkedIn: …", and not what they can do."""
    return bool(_ADDRESS.match(lower, end) or _FIND_ME.search(lower, max(start - 12, 0), start))


def _reach(lower: str, at: int, status: Status, *, chinese: bool) -> tuple[int, int] | None:
    limit = at + REACH_CHARACTERS
    if chinese:
        found = (_CHINESE_PEOPLE if status == "other" else _CHINESE).match(lower, at, limit)
        return found.span() if found else None
    if lower[at : at + 1] not in (" ", "\xa0", ":", "\n") or (lower[at] == "\n" and status != "pending"):
        return None
    lead_in = (_ARTICLE if status == "other" else _LEAD_IN).match(lower, at, limit)
    assert lead_in
    found = (_ANY_OF if status in ("negated", "expired") else _ALL_OF).match(lower, lead_in.end(), limit)
    if not found or status != "other":
        return (at, found.end()) if found else None
    # "Worked with SAP" is the writer's own, and "worked with SAP consultants" is not.
    people = [word for word in re.finditer(r"\w+", found[0]) if _names_people(word[0])]
    return (found.start(), found.start() + people[-1].end()) if people else None


@lru_cache(20_000)
def _names_people(word: str) -> bool:
    last = (terms(word) or [""])[-1]
    return last in _GROUPS or (is_role(last) and last not in ("server", "driver", "controller", "processor"))


def _ran_out(lower: str, end: int) -> bool:
    """Whether it was valid until a year that had passed when the text was written."""
    until = _UNTIL.search(lower[end : end + 70].partition("\n")[0])
    return until is not None and until[1] < _latest_year(lower)


@lru_cache(4)
def _latest_year(lower: str) -> str:
    return max(re.findall(r"\b20[0-4]\d\b", _UNTIL.sub("", lower)), default="")


@cache
def _cues() -> Cues[Status | Literal["link"]]:
    rows = (line.split(": ", 1) for line in lines("having"))
    return Cues((cue, cast(Status, status)) for status, cues in rows for cue in cues.split("; "))
