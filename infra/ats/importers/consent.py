"""Cells that say whether a person may be contacted. What cannot be read is an error, never a permission."""

import re

from talentloop.infra.ats.importers import values

NO_END = frozenset(
    [
        "never",
        "indefinite",
        "indefinitely",
        "unlimited",
        "unbefristet",
        "nie",
        "indefinido",
        "nunca",
        "永久",
        "长期",
    ]
)
NONE = frozenset(["none", "keine", "ninguno", "无"])
"""Empty in other columns, and a no under "Consent"."""
# These say the same under either heading.
_REFUSED = re.compile(
    r"opt(?:ed)?.?out|dnc|do.not.\w+|unsubscribed|withdrawn|revoked|declined|denied|refused|expired|blocked"
    r"|not given|no consent|widerrufen|abgelehnt|abgemeldet|abgelaufen|gesperrt|nicht \w+|revocado|denegado"
    r"|rechazado|caducado|baja|no contactar|已退订|已撤回|已过期|拒绝|不同意|请勿联系"
)
_AGREED = re.compile(
    r"opt(?:ed)?.?in|subscribed|given|granted|consented|accepted|agreed|allowed|erteilt|eingewilligt|erlaubt"
    r"|otorgado|aceptado|concedido|同意|已同意|已授权"
)
_UNANSWERED = re.compile(r"pending|requested|not requested|ausstehend|angefragt|offen|pendiente|待确认")
_DATE = re.compile(
    r"\d{1,4}[-./年]\d{1,2}[-./月]\d{1,4}|\d{1,2} \w{3,10}\.? \d{4}|\w{3,10}\.? \d{1,2}, \d{4}"
)


def refuses(text: str) -> bool | None:
    """Under a heading such as "Opted out". A date is the day on which they did."""
    return _answer(text, yes_refuses=True)


def agrees(text: str) -> bool | None:
    """Under a heading such as "Opted in"."""
    refused = text.casefold() in NONE or _answer(text, yes_refuses=False)
    return None if refused is None else not refused


def _answer(text: str, yes_refuses: bool) -> bool | None:
    word = text.casefold().removesuffix(".0")
    if _REFUSED.fullmatch(word) or _AGREED.fullmatch(word):
        return not _AGREED.fullmatch(word)
    if _UNANSWERED.fullmatch(word):
        return None
    return (bool(_DATE.match(word)) or values.flag(word)) == yes_refuses
