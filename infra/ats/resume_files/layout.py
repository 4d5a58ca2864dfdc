"""Pages of placed text to plain text in reading order."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median

from talentloop.infra.ats.resume_files import columns, limits, spelling
from talentloop.infra.ats.resume_files.pieces import Piece, rows_of, tidied, unwrapped

DEEPEST = 4
"""Columns within columns."""
_PAGE_NUMBER = re.compile(
    r"(?i)(?:.{0,60}\W)?(?:(?:page|seite|p[áa]gina|第) ?\d\d?(?: ?(?:of|von|de|/) ?\d\d?)?(?: ?页.*)?"
    r"|(?<![\d/])\d ?(?:of|von|de|/) ?\d)|\W*\d\W*"
)


def text_of(pages: list[list[Piece]]) -> str:
    limits.check(max(map(len, pages), default=0), limits.PIECES, "separate pieces of text on a page")
    pages = [pieces for page in pages if (pieces := tidied(page))]
    if not pages:
        return ""
    footers = _take_margins(pages)
    flow = [_take_largest(pages[0])]
    # A sidebar is kept in one piece, so that it does not cut a job that runs over the end of a page.
    before: list[str] | None = None
    after: list[str] = []
    for number, page in enumerate(pages):
        found = columns.split(page) if page else None
        if not found or len(pages) == 1 or (found.below and (found.above or not number)):
            flow += _blocks(page, found)
            continue
        side, main = sorted((found.left, found.right), key=_width)
        flow += _ordered(found.above)
        if side is found.left and before is None and not number:
            before, flow = flow + _ordered(side), []
        else:
            (before if side is found.left and before is not None else after).extend(_ordered(side))
        flow += _ordered(main) + _ordered(found.below)
    return spelling.repaired("\n\n".join(filter(None, [*(before or []), *flow, *after, *footers])))


def _ordered(pieces: list[Piece], depth: int = 1) -> list[str]:
    return _blocks(pieces, columns.split(pieces) if pieces and depth < DEEPEST else None, depth)


def _blocks(pieces: list[Piece], found: columns.Columns | None, depth: int = 0) -> list[str]:
    if found:
        return [block for part in found for block in _ordered(part, depth + 1)]
    if not pieces:
        return []
    rows = rows_of(pieces)
    height = median(piece.height for piece in pieces)
    gaps = sorted(below[0].top - row[0].bottom for row, below in pairwise(rows))
    usual = min(gaps[len(gaps) // 4], 0.6 * height) if gaps else 0
    lines, bottom = [], None
    for row in unwrapped(rows):
        if bottom is not None and min(piece.top for piece in row) - bottom > usual + 0.45 * height:
            lines.append("")
        lines.append("\t".join([spelling.one_line(piece.text) for piece in row]))
        bottom = max(piece.bottom for piece in row)
    return ["\n".join(lines)]


def _width(pieces: list[Piece]) -> float:
    return max(piece.right for piece in pieces) - min(piece.left for piece in pieces)


def _take_margins(pages: list[list[Piece]]) -> list[str]:
    """Removes page numbers, and the headers and footers that pages repeat. Returns each footer once."""
    margins = [(rows[0], rows[-1]) for rows in map(rows_of, pages)]
    repeats = Counter((piece.text, round(piece.top / 6)) for top, end in margins for piece in {*top, *end})
    footers: dict[str, None] = {}
    for number, (page, (top, end)) in enumerate(zip(pages, margins, strict=True)):
        for piece in dict.fromkeys([*top, *end]):
            repeated = repeats[piece.text, round(piece.top / 6)] > 1 and top is not end
            if _PAGE_NUMBER.fullmatch(piece.text) or (repeated and (number or piece in end)):
                page.remove(piece)
                footers |= {piece.text: None} if repeated and piece in end else {}
    return list(footers)


def _take_largest(page: list[Piece]) -> str:
    """Removes and returns what stands out in the largest type, which is mostly the name, on one line."""
    worded = [piece for piece in page if sum(map(str.isalpha, piece.text)) > 1]
    tallest = max((piece.height for piece in worded), default=0)
    largest = [
        piece for row in rows_of([one for one in worded if one.height > 0.9 * tallest]) for piece in row
    ]
    if not largest or len(largest) > 3 or tallest < 1.3 * median(piece.height for piece in worded):
        return ""
    if largest[-1].top - largest[0].top > 3 * tallest:
        return ""
    for piece in largest:
        page.remove(piece)
    return spelling.one_line("\n".join(piece.text for piece in largest))
