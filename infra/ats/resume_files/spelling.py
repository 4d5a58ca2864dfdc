"""Undoes what typesetting does to words: hyphens at line ends, accents set apart and letter-spacing."""

import re
import unicodedata

_ACCENTS = {
    "´": "\u0301",
    "`": "\u0300",
    "¨": "\u0308",
    "˜": "\u0303",
    "ˆ": "\u0302",
    "ˇ": "\u030c",
    "˚": "\u030a",
}
_SET_APART = re.compile(r"([´¨˜ˆˇ˚]|(?<=[^\W\d])`) ?([aeiouyıncszrAEIOUYNCSZR])|([cC]) ?¸|¸ ?([cC])")
_BROKEN = re.compile(r"(?<=[^\W\d]{2})-\n([^\W\d]+)([^\s]*)[ ]?")
_IN_A_DOUBLE_NAME = re.compile(r"(?<=[^\W\d]-)\n(?=[A-ZÀ-Þ])")
_LAST_WORD = re.compile(r"[^\W\d]+$")
_SPACED = re.compile(r"(?<!\S)(?:[^\W\d_\u3400-\u9fff] ){3,}(?: {1,2}(?:[^\W\d_] )+)*[^\W\d_](?!\S)")
# Parts that English joins with a hyphen of their own.
_HEADS = re.compile("self|cross|full|high|well|non|multi|end|long|short|part|real|third|hands|fast|day|on")
_TAILS = re.compile(
    "based|driven|oriented|facing|time|level|wide|end|paced|scale|term|source|party|functional|related|focused"
    "|owned|free|up|off|to|of|site|house|stack|quality|making|solving"
)
_ELISIONS = frozenset(["und", "oder", "bzw", "sowie", "and"])


def repaired(text: str) -> str:
    """A word that was hyphenated moves up, whole, to the line where it began."""
    text = _SET_APART.sub(_accented, text)
    if "-\n" not in text:
        return text
    words = set(re.findall(r"[^\W\d]+", _BROKEN.sub("_", text).lower()))

    def joined(found: re.Match[str]) -> str:
        head = _LAST_WORD.search(text, max(found.start() - 40, 0), found.start())
        ends_line = text[found.end() : found.end() + 1] in ("\n", "")
        return _joint(head[0] if head else "", found[1], words) + found[1] + found[2] + "\n" * (not ends_line)

    return _BROKEN.sub(joined, text)


def one_line(cell: str) -> str:
    """A double name that was wrapped at its hyphen gets no space."""
    return _IN_A_DOUBLE_NAME.sub("", repaired(cell)).replace("\n", " ") if "\n" in cell else cell


def unspaced(text: str) -> str:
    """ "W O R K  H I S T O R Y" as "WORK HISTORY"."""
    return _SPACED.sub(lambda found: " ".join(w.replace(" ", "") for w in re.split("  +", found[0])), text)


def _joint(head: str, tail: str, words: set[str]) -> str:
    if tail in _ELISIONS:  # "Gesundheits- und Krankenpfleger"
        return "- "
    if (head + tail).lower() in words:
        return ""
    own = (
        _HEADS.fullmatch(head.lower())
        or _TAILS.fullmatch(tail)
        or (len(tail) > 3 and {head.lower(), tail} <= words)
    )
    return "-" if own or tail[0].isupper() != head.isupper() else ""


def _accented(found: re.Match[str]) -> str:
    letter = (
        found[2].replace("ı", "i") + _ACCENTS[found[1]] if found[1] else (found[3] or found[4]) + "\u0327"
    )
    # An acute accent also stands in for an apostrophe, as in "Master´s".
    apostrophe = found[1] in ("´", "`") and found[2] in "sS"
    composed = unicodedata.normalize("NFC", letter)
    return f"'{found[2]}" if apostrophe else composed if len(composed) == 1 else found[0]
