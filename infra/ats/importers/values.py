"""A cell's text, as the value of a field. Each function raises `ValueError` for what it cannot read."""

import re
import unicodedata
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from hashlib import blake2b
from typing import Any
from urllib.parse import unquote

from talentloop.schemas.dates import Order, read_moment, read_month

BLANKS = frozenset(
    spelt
    for word in (
        "n/a",
        "#n/a",
        "na",
        "null",
        "none",
        "nan",
        "nat",
        "unknown",
        "k.a.",
        "keine",
        "ninguno",
        "\\N",
    )
    for spelt in (word, word.upper(), word.capitalize())
) | {
    "",
    "-",
    "--",
    "–",
    "—",
    "?",
    "NaN",
    "NaT",
    "无",
    "暂无",
    "未知",
    "#REF!",
    "#VALUE!",
    "#DIV/0!",
    "#NAME?",
}
YES = frozenset(["true", "yes", "y", "1", "x", "✓", "wahr", "ja", "j", "verdadero", "sí", "si", "是"])
NO = frozenset(["false", "no", "n", "0", "falsch", "nein", "falso", "否"])
AT_ONCE = frozenset(
    [
        "now",
        "immediate",
        "immediately",
        "asap",
        "sofort",
        "ab sofort",
        "inmediata",
        "inmediato",
        "随时",
        "立即",
    ]
)

_ITEM = re.compile(r"(?:\([^()\n]{0,200}\)|（[^（）\n]{0,200}）|[^,;|\n，；、•])+")
_NUMBER = r"([0-9]*[.,]?[0-9]+(?:e[+-]?[0-9]{1,2})?)"
_YEARS = re.compile(
    rf"(?:(?:over|about|ca\.?|über|más de|[>~≥]) ?)?(?:{_NUMBER}\+?(?: ?(?:-|–|~|to|bis|a) ?[0-9]+)? ?"
    r"(?:(?:years?|yrs?|y|jahren?|jahr|años?|年)\.?\+?(?:以上)?(?:经验| of experience)?|$))?"
    r"(?:,? ?(?:and |und |y )?([0-9]+) ?(?:months?|mos?|monate?|mes|meses|个月))?"
)
_NO_YEARS = re.compile(
    r"(?:<|less than|under|unter|menos de) ?1(?: ?(?:year|jahr|año))?|1年以[下内]|应届.*|无经验|fresher"
)
_ROUNDED = re.compile(r"[0-9][.,][0-9]+[eE]\+[0-9]+")
EMAIL = re.compile(r"(?<![\w.+-])\w[\w.+'-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_LINK = re.compile(r"(?:https?://)?(?:www\.)?([\w-]+(?:\.[\w-]+)+)(/[^?#]*)?(\?[^#]*)?(?:#.*)?")
_OTHER_PHONE = re.compile(r" ?/ ?(?=\+)| ::: ")
_WORDING = ("value", "name", "title", "text", "label", "language", "email", "number")
_EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def identifier(text: str) -> str:
    if _ROUNDED.fullmatch(text):
        raise ValueError("a spreadsheet has rounded this id; export the column as text")
    if text.startswith('="') and text.endswith('"'):  # how exports keep leading zeros from Excel
        return text[2:-1]
    # A whole number that went through a column of floats.
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def email_id(address: str) -> str:
    """An id for someone who has none. It stays the same from file to file, and does not show the address."""
    return "email-" + blake2b(address.strip().casefold().encode(), digest_size=10).hexdigest()


def link_id(link: str) -> str | None:
    """The same for each way to write one profile's address. None for a site's front page, which many share."""
    if not (found := _LINK.fullmatch(unquote(link).strip().casefold())):
        return None
    host, path, query = found.groups("")
    if host.endswith((".linkedin.com", ".xing.com")) or host in ("linkedin.com", "xing.com"):
        host, query = ".".join(host.split(".")[-2:]), ""
    if not (page := path.rstrip("/") + query):
        return None
    return "link-" + blake2b((host + page).encode(), digest_size=10).hexdigest()


def text_in(value: Any) -> str:
    """What a JSON value says as one text. Many APIs write {"id": 7, "name": "SQL"} for "SQL"."""
    if isinstance(value, dict):
        value = next((value[name] for name in _WORDING if isinstance(value.get(name), str | int)), None)
    if value is None or isinstance(value, list) or value != value:  # NaN is how pandas writes a missing value
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return str(value).strip()


def addresses(text: str) -> list[str]:
    return EMAIL.findall(text)


def phones(text: str) -> list[str]:
    """A number that a spreadsheet has rounded, as in 4.16E+09, is nobody's."""
    text = text.removeprefix('="').strip("'\"")
    parts = [] if _ROUNDED.fullmatch(text) else (p for item in items(text) for p in _OTHER_PHONE.split(item))
    return [identifier(part) for part in parts if sum(map(str.isdigit, part)) >= 5]


def items(text: str) -> list[str]:
    """Split at commas and their like, but not within brackets. Also reads a list as JSON or Python prints it."""
    if text.startswith(("[", "{")) and text.endswith(("]", "}")):
        parts = [part.strip(" \"'") for part in _ITEM.findall(text[1:-1])]
    else:
        parts = [part.strip() for part in _ITEM.findall(text)]
    return [part for part in parts if part not in BLANKS]


def holdings(text: str) -> list[str]:
    """Countries or clearances. A bare yes would be stored as if it were one."""
    if text.casefold() in YES - {"si"}:
        raise ValueError("expected which ones; keep a yes-or-no column with --map COLUMN=attributes")
    return [] if text.casefold() in NO and text != "NO" else items(text)  # NO is Norway


@lru_cache(5_000)
def years(text: str) -> float:
    """A range counts as its lower end. Nobody has a thousand years, so a comma or a point is decimal."""
    words = " ".join(unicodedata.normalize("NFKC", text[:60]).casefold().split())
    if _NO_YEARS.fullmatch(words):
        return 0
    found = _YEARS.fullmatch(words)
    if not found or not any(found.groups()):
        raise ValueError('expected a number of years, such as "5" or "5.5"')
    return round(float((found[1] or "0").replace(",", ".")) + int(found[2] or 0) / 12, 4)


def degrees(text: str) -> float:
    try:
        return float(text.replace(",", ".").replace("−", "-").rstrip("°"))
    except ValueError:
        raise ValueError('expected degrees, such as "52.52"') from None


def flag(text: str) -> bool:
    word = text.casefold()
    if word not in YES and word not in NO:
        raise ValueError("expected yes or no")
    return word in YES


def moment(text: str, order: Order | None) -> datetime:
    """Also reads Unix seconds or milliseconds, and the day numbers of a cell that lost its date format."""
    if text[4:5] == "-" and text[10:11] == "T":
        try:
            parsed = datetime.fromisoformat(text)
            return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
        except ValueError:
            return read_moment(text, order)
    if number := re.fullmatch(r"([0-9]{5}|[0-9]{10}|[0-9]{13})(?:[.,][0-9]+)?", text):
        value = float(text.replace(",", "."))
        if len(number[1]) == 5:
            return _EXCEL_EPOCH + timedelta(seconds=round(value * 86_400))
        return datetime.fromtimestamp(value / (1000 if len(number[1]) == 13 else 1), UTC)
    return read_moment(text, order)


@lru_cache(20_000)
def day(text: str, order: Order | None) -> date | None:
    return moment(text, order).date() if len(text) == 5 and text.isdigit() else read_month(text, order)
