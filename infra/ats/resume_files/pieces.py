"""Pieces of text with their places on a page, and the rows that they form."""

import re
from dataclasses import dataclass
from itertools import pairwise

_BULLET = re.compile("[•◦◆▪▫●○■□‣⁃∙·*–➢➤►✓✔❖\uf0a7\uf0b7\uf0d8\uf076\uf0fc-]")
_ICONS = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_DATED = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|(?i:\b(?:present|current|heute|actual(?:idad)?)\b)|至今")
_OPEN_PERIOD = re.compile(r"\d[年月]? ?(?:[-–—~]| to| bis| a| hasta)(?: [^\W\d]{3,10}\.?)?$")
_PERIOD_PART = re.compile(r"[^\W\d]{3,10}\.? \d{4}(?: [-–—](?: [^\W\d]{3,10})?)?")
LONG_CELL = 30


@dataclass(slots=True, eq=False)
class Piece:
    """Words on one line with no wide gap between them. The top of the page is 0."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    fonts: tuple[bytes, bytes] = (b"", b"")
    """Of its first and last character."""
    order: int = 0
    """In the file, which mostly draws one column before the other."""

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def dated(self) -> bool:
        return len(self.text) < 45 and _DATED.search(self.text) is not None


Row = list[Piece]


def rows_of(pieces: list[Piece]) -> list[Row]:
    """From the top, each from the left."""
    rows: list[Row] = []
    for piece in sorted(pieces, key=lambda piece: piece.top + piece.bottom):
        first = rows[-1][0] if rows else None
        if first and overlap(first, piece) > 0.55:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def overlap(one: Piece, other: Piece) -> float:
    """The share of the shorter one's height that both cover."""
    return (min(one.bottom, other.bottom) - max(one.top, other.top)) / min(one.height, other.height)


def tidied(pieces: list[Piece]) -> list[Piece]:
    """Without icons, and with bullets and parts drawn apart joined to the words beside them."""
    for order, piece in enumerate(pieces):
        piece.order = order
        if _BULLET.match(piece.text) and _ICONS.match(piece.text):
            piece.text = f"•{piece.text[1:]}"
        piece.text = _ICONS.sub("\t", piece.text).strip().replace(" \t ", "\t")
    kept: list[Piece] = []
    for row in rows_of([piece for piece in pieces if piece.text]):
        kept.append(row[0])
        for piece in row[1:]:
            before = kept[-1]
            gap = (piece.left - before.right) / max(piece.height, before.height)
            if piece.text == before.text and gap < 0:  # Drawn twice, to look bold.
                continue
            # Justified in a narrow cell, the words of a period lie far apart.
            stretched = gap < 4 and _PERIOD_PART.fullmatch(f"{before.text} {piece.text}")
            if gap < 0.5 or stretched or (gap < 2.5 and _BULLET.fullmatch(before.text)):
                piece.text = before.text + " " * (not -0.3 < gap < 0.1) + piece.text
                piece.left, piece.fonts = before.left, (before.fonts[0], piece.fonts[1])
                piece.right = max(piece.right, before.right)
                kept.pop()
            kept.append(piece)
    return kept


def unwrapped(rows: list[Row]) -> list[Row]:
    """Joins a table cell that runs over several lines, whose halves its neighbours would otherwise part."""
    edge = max(row[-1].right for row in rows)
    for row, below in reversed(list(pairwise(rows))):
        beside = list(below)
        for at, piece in enumerate(row if len(row) > 1 else ()):
            rest = next((one for one in below if one.left < piece.right and piece.left < one.right), None)
            if (
                rest
                and rest.top - piece.bottom < 0.6 * piece.height
                and _goes_on(row, at, beside, rest, edge)
            ):
                piece.text += f"\n{rest.text}"
                piece.bottom = rest.bottom
                below.remove(rest)
    return [row for row in rows if row]


def _goes_on(row: Row, at: int, below: Row, rest: Piece, edge: float) -> bool:
    piece, after = row[at], row[at + 1] if at + 1 < len(row) else None
    if piece.dated and rest.text.strip("\n 0123456789") in ("月", "年", "年 月", "今"):
        return True
    if piece.dated and rest.dated:
        return _OPEN_PERIOD.search(piece.text) is not None or rest.text[0] in "-–—"
    if after and piece.text[-1] == "-" and piece.text[-2:-1].isalpha() and rest.text[0].islower():
        return True
    limit = after.left if after else edge
    first_word = (rest.right - rest.left) * (len(rest.text.split()[0]) + 1) / len(rest.text.split("\n")[0])
    if (
        piece.fonts[1] != rest.fonts[0]
        or abs(piece.left - rest.left) > 3
        or rest.right > limit + 1
        or piece.right + first_word < limit - 2 * piece.height
        or piece.dated
        or _BULLET.match(rest.text)
    ):
        return False
    if len(row) > 2 and len(below) < len(row):
        return True
    new_entry = any(one.dated for one in row) and any(one.dated for one in below)
    return after is not None and not new_entry and (len(below) == 1 or len(piece.text) > LONG_CELL)
