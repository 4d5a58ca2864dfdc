"""Security clearances and the right to work, where a résumé states them."""

import re
from collections.abc import Iterator
from functools import cache

from talentloop.schemas.reading import Quote
from talentloop.serving.language import credentials, having, places
from talentloop.serving.language.cues import Cues, lowered
from talentloop.serving.profiles.resume.licences import MOST

_CLEARANCE = re.compile(
    r"(?:(?:ts|top.secret)\s?[/ -]\s?sci|top.secret|\bts\b|secret"
    r"|confidential|public trust|nato secret|\b(?:dv|sc|ctc|bpss|[ql])\b"
    r"|developed vetting|\bue?[123]\b)(?:\W{1,3}(?:with |w/ ?)?(?:an? )?(?:ci |full.scope |fs )?poly(?:graph)?)?"
)
_CUES = {
    "clearance": "clearance, clearances, cleared, ts sci, sicherheitsüberprüfung",
    "right": "citizen, citizenship, green card, permanent resident, to work, work permit, work authorization,"
    " work authorisation, arbeitserlaubnis, arbeitsgenehmigung, permiso de trabajo",
}
_DENIED = re.compile(r"\b(?:not|non|no|keine|sin|needs?|requires?|applying for)\b[^.\n]{0,15}$")
_NAMED = r"(?:(?:[A-ZÄÖÜ][\w.]*)(?: [A-Z][\w.]*)?)"
_COUNTRY = re.compile(
    rf"({_NAMED})[ -](?i:citizen(?:ship)?|permanent resident|work (?:permit|authori[sz]ation))\b"
    r"|(?i:(?:authori[sz](?:ed|ation)|eligible|entitled|permitted|right) to work(?: for any employer)? in|citizen of"
    r"|(?:citizenship|work authori[sz]ation|work permit)(?::| for)|arbeits(?:erlaubnis|genehmigung)(?: für| in|:)"
    rf"|permiso de trabajo(?: en| para|:))\s(?:the |die |la )?({_NAMED})(?:(?:,| and| und| y) (?:the )?({_NAMED}))?"
    r"|(?i:(green.card))"
)
_PEOPLES = {
    "american": "US",
    "canadian": "CA",
    "british": "GB",
    "irish": "IE",
    "australian": "AU",
    "indian": "IN",
}
_PEOPLES |= {"german": "DE", "spanish": "ES", "mexican": "MX", "french": "FR", "swiss": "CH", "chinese": "CN"}


def permits_in(text: str) -> tuple[list[Quote], list[Quote]]:
    """Clearances as written, and the codes of countries. A nationality alone is protected, and is not read."""
    found: dict[str, dict[str, Quote]] = {kind: {} for kind in _CUES}
    for start, end, kind in _cues().find(text)[:MOST]:
        for key, quote in (_clearances if kind == "clearance" else _countries)(text, start, end):
            found[kind].setdefault(key, quote)
    return list(found["clearance"].values()), list(found["right"].values())


def _clearances(text: str, cue_start: int, cue_end: int) -> Iterator[tuple[str, Quote]]:
    lower = lowered(text)
    for one in _CLEARANCE.finditer(lower, max(cue_start - 40, 0), cue_end + 40):
        start, end = one.span()
        between = lower[min(end, cue_end) : max(start, cue_start)]
        around = lower[max(start - 25, 0) : max(end, cue_end) + 25].split("\n")
        doubted = any(one[0] in part and (having.EXPIRED.search(part) or "eligib" in part) for part in around)
        if len(between.split()) < 5 and not doubted and having.status(text, start, end) in ("held", "other"):
            written = " ".join(text[start:end].split())
            yield credentials.clearance(written), Quote(text=written, span=(start, end))


def _countries(text: str, cue_start: int, cue_end: int) -> Iterator[tuple[str, Quote]]:
    for one in _COUNTRY.finditer(text, max(cue_start - 40, 0), cue_end + 70):
        if _DENIED.search(lowered(text)[max(one.start() - 30, 0) : one.start()]):
            continue
        for written in filter(None, (one[1], one[2], one[3], one[4] and "US")):
            words = written.rstrip(".").split()
            names = (
                _PEOPLES.get(name.lower(), name) for name in (" ".join(words), words[-1 if one[1] else 0])
            )
            if name := next((name for name in names if name == "EU" or places.is_country(name)), None):
                code = credentials.authorization(name)
                yield code, Quote(text=code, span=one.span())


@cache
def _cues() -> Cues[str]:
    return Cues((cue, kind) for kind, cues in _CUES.items() for cue in cues.split(", "))
