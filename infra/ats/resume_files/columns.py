"""Tells columns, which are read one after the other, from dates and labels beside the text that they belong to."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from talentloop.infra.ats.resume_files.pieces import Piece, Row, overlap, rows_of

FEWEST_PIECES = 3
FEW_TURNS = 4
"""A file that turns from one side to the other no more often than this draws them as two flows."""
MOST_GUTTERS = 60


class Columns(NamedTuple):
    above: list[Piece]
    left: list[Piece]
    right: list[Piece]
    below: list[Piece]


def split(pieces: list[Piece]) -> Columns | None:
    """The largest stretch of the page that is set in two columns, if there is one."""
    rows = rows_of(pieces)
    best, most = None, 0.0
    seen = set()
    for gutter in sorted({int(piece.left) for row in rows for piece in row[1:]} | _indents(rows))[
        :MOST_GUTTERS
    ]:
        for start, end in _stretches(rows, gutter):
            inside = [piece for row in rows[start:end] for piece in row]
            left = [piece for piece in inside if piece.left < gutter]
            if (
                min(len(left), len(inside) - len(left)) >= FEWEST_PIECES
                and (start, end, len(left)) not in seen
            ):
                seen.add((start, end, len(left)))
                columns = _trimmed(rows, start, end, gutter)
                if (weight := _weight(columns.left, columns.right)) > most:
                    best, most = columns, weight
    return best


def _indents(rows: list[Row]) -> set[int]:
    margin = min(row[0].left for row in rows)
    return {int(row[0].left) for row in rows if row[0].left > margin + 60}


def _stretches(rows: list[Row], gutter: float) -> Iterator[tuple[int, int]]:
    """Each run of rows in which nothing crosses the gutter."""
    crossed = [at for at, row in enumerate(rows) for one in row if one.left < gutter < one.right + 3]
    return ((a + 1, b) for a, b in pairwise([-1, *crossed, len(rows)]) if b - a > FEWEST_PIECES)


def _trimmed(rows: list[Row], start: int, end: int, gutter: float) -> Columns:
    """Less the short lines before and after the columns, which the order of drawing gives away."""
    right = [piece.order for row in rows[start:end] for piece in row if piece.left >= gutter]
    while end < len(rows) and rows[end - 1][-1].left < gutter and rows[end - 1][0].order > max(right):
        if rows[end - 1][0].order > rows[end][0].order or rows[end][0].order - rows[end - 1][0].order > 5:
            break
        end -= 1
    inside = [piece for row in rows[start:end] for piece in row]
    return Columns(
        [piece for row in rows[:start] for piece in row],
        [piece for piece in inside if piece.left < gutter],
        [piece for piece in inside if piece.left >= gutter],
        [piece for row in rows[end:] for piece in row],
    )


def _weight(left: list[Piece], right: list[Piece]) -> float:
    """Zero unless the two sides are columns."""
    if min(len(left), len(right)) < FEWEST_PIECES:
        return 0
    side, main = sorted((left, right), key=lambda pieces: sum(len(piece.text) for piece in pieces))
    drawn = sorted([(piece.order, True) for piece in side] + [(piece.order, False) for piece in main])
    turns = sum(one[1] != other[1] for one, other in pairwise(drawn))
    dated = sum(piece.dated for piece in side) / len(side)
    # Only the first line of a block needs to be level with what it labels.
    heads = [
        side[0],
        *(piece for before, piece in pairwise(side) if piece.top - before.bottom > piece.height),
    ]
    level, heads_level = _level(side, main), _level(heads, main)
    if dated >= 0.45 or (dated >= 0.25 and heads_level >= 0.75 and len(side) <= 4 * len(heads)):
        return 0
    if heads_level >= 0.75 and len(side) <= 1.5 * len(heads) and len(side) < len(main) / 2:
        return 0
    scattered = len(heads) > 0.6 * len(side)
    if turns > FEW_TURNS and (
        scattered or level >= 0.75 or dated >= 0.25 or (heads_level >= 0.9 and dated >= 0.15)
    ):
        return 0
    return (len(side) + len(main)) * (1 if turns <= FEW_TURNS else 0.6 - 0.2 * level)


def _level(pieces: list[Piece], others: list[Piece]) -> float:
    """The share of the pieces that stand on a line with one of the others."""
    return sum(
        any(
            other.top < piece.bottom and piece.top < other.bottom and overlap(piece, other) > 0.75
            for other in others
        )
        for piece in pieces
    ) / len(pieces)
