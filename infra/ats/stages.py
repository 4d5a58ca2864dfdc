"""An ATS's stages and rejection reasons, as our actions, in English, German, Spanish and Chinese."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from talentloop.schemas.events import Action

Step = Action | Literal["none"]

_WITHDREW = (
    r"they rejected us|withdr[ae]w|not interested|no longer interested|accepted (?:an)?other|dropped out"
    r"|(?:offer|candidate|applicant) (?:was )?(?:declined|rejected offer|refused)|offer rejected"
    r"|(?:declined|rejected|refused) (?:the |our )?offer|(?:declined|rejected) by (?:the )?(?:candidate|applicant)"
    r"|zurückgezogen|rückzug|kein interesse|angebot abgelehnt|absage (?:durch|vom) (?:bewerber|kandidat)"
    r"|retirad[oa]|se retiró|desisti|renunci|no interesad|oferta rechazada|rechazó la oferta|放弃|撤回|拒绝 ?offer"
)
_FILLED = (
    r"filled|(?:position|role|job|req\w*) (?:was )?(?:closed|cancel|on hold)|hiring freeze|hired (?:an)?other"
    r"|stelle (?:\w+ )?(?:besetzt|gestrichen)|anderweitig besetzt|einstellungsstopp"
    r"|(?:puesto|vacante|plaza|posición) (?:cubiert|cerrad|cancelad)|招满|职位(?:已)?(?:关闭|取消)"
)
# The first that fits counts, so "Rejected after interview" is a rejection and "Hiring manager review" no hire.
_STAGES: dict[Step, str] = {
    "none": r"\b(?:hold|(?:not|un) ?(?:yet )?(?:contacted|reviewed|screened))\b|duplicate|spam"
    r"|zurückgestellt|en espera|待定",
    "reject": rf"{_WITHDREW}|{_FILLED}|reject|declin|disqualif|unqualified|unsuccessful|archived|turned down|regret"
    r"|fail|no show|knock(?:ed)? ?out|\b(?:not?|un) ?(?:a |be )?(?:hired?|selected|suitable|qualified|fit|offer"
    r"|shortlisted|moving|proceed|considered|retained|successful|progress)|abgelehnt|ablehnung|absage|abgesagt"
    r"|nicht (?:geeignet|eingestellt)|ungeeignet|rechaz|descart|no (?:seleccionad|apt|contratad)"
    r"|淘汰|拒绝|不合适|[未不]通过|[未不]录用",
    "hire": r"\b(?:hired?|placed|placement|joined|started|onboard\w*|offer (?:accepted|signed)|accepted offer)\b"
    r"|^accepted$|eingestellt|einstellung$|angebot angenommen|vertrag unterschrieben|contratad[oa]|contratación"
    r"|incorporad[oa]|oferta aceptada|录用|入职|接受 ?offer",
    "apply": r"(?:application|applicant|resume|résumé|cv|initial) (?:review|screen)|\bappl(?:y|ied)\b|^new\b|pool"
    r"|^(?:application|applicant|lead|prospect|sourced|inbox|active|open|pending|converted|in pro(?:gress|cess)"
    r"|(?:in |under |pending )?review(?:ed|ing)?|(?:application )?(?:received|submitted))$|eingang|eingegangen"
    r"|sichtung|beworben|^(?:neu|offen|aktiv)$|in (?:prüfung|bearbeitung)|revisión|recibid[oa]|inscrit[oa]|postulad[oa]"
    r"|^(?:nuev[oa]|activ[oa]|pendiente|en proceso|solicitud)$|简历筛选|初筛|投递|已申请|新简历|待处理|待筛选|进行中",
    "contact": r"reached out|contact(?:ed)?$|outreach|kontaktiert|angeschrieben|contactad[oa]|已联系|已沟通",
    "reply": r"repl(?:y|ied)|responded|in discussion|geantwortet|respondi|已回复",
    "interview": r"interview|face.to.face|on.?site|panel|final|reference|background check|offer|\bround\b|gespräch"
    r"|angebot|zusage|probe(?:tag|arbeit)|entrevist|oferta|面试|[初复终]试|[一二三终]面",
    "shortlist": r"short.?list|long.?list|screen|assess|\btest|take.home|challenge|exercise|\bcall\b|qualified|manager"
    r"|submitted to|presented|vorauswahl|engere (?:aus)?wahl|preselec|prueba|evaluación|入围|笔试|测评|筛选通过",
    "click": r"^(?:click(?:ed)?|view(?:ed)?)$",
}
_PATTERNS = {step: re.compile(pattern) for step, pattern in _STAGES.items()}


def action_of(stage: str, named: Mapping[str, Step]) -> Step | None:
    """None for a name that says nothing. `named` holds the user's own."""
    words = _words(stage)
    return next((step for name, step in named.items() if _words(name) == words), None) or _usual(words)


@lru_cache(5_000)
def no_fault(reason: str) -> str | None:
    """Our word for a rejection that says nothing against the person."""
    words = _words(reason)
    return (
        "withdrew"
        if re.search(_WITHDREW, words)
        else "position_filled"
        if re.search(_FILLED, words)
        else None
    )


@lru_cache(5_000)
def is_no_verdict(reason: str) -> bool:
    return bool(re.search(r"duplicate|spam|duplikat|dublette|duplicad|重复", _words(reason)))


@lru_cache(5_000)
def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", name[:300])
    return " ".join(spaced.casefold().split())


@lru_cache(5_000)
def _usual(words: str) -> Step | None:
    return next((step for step, pattern in _PATTERNS.items() if pattern.search(words)), None)
