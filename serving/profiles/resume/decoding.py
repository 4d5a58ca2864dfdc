"""From the scores of tokens to tags: stretches of text, each with a label."""

import re
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from talentloop.schemas.dates import PRESENT
from talentloop.serving.profiles.resume.periods import MONTH
from talentloop.serving.profiles.resume.tokens import LABELS, Line

BEGINS = len(LABELS)
"""A token's output after its labels: whether a field begins with it."""
MOST_TOKENS = 80
"""In the lines of one entry, for the search for its best pair of fields."""

LINE_ENDS = 7.0
"""Log-odds, added to the tagger's, that a field ends with a line that was not wrapped."""

_GOES_ON = re.compile(r"(?:[,&/–-]|\b(?:of|and|for|und|für|de|del|y))\Z")
_DATE = LABELS.index("date")
_DATED = re.compile(rf"(?i)\d|\b(?:{MONTH}|{PRESENT}|to|bis)\b|[今至–-]")
_NAMES = ("name", "certificate", "school", "degree")
_WORD_BEFORE = re.compile(r"[A-Za-z]+-\Z")
_WORD_AFTER = re.compile(r"(?:-(?:[A-Za-z]+|\d{1,2}\b))+")
_MARK = re.compile(r"[\s,;:|·•–—()，：｜（）-]*")


class Tag(NamedTuple):
    label: str
    start: int
    end: int
    line: int
    score: float
    """Its tokens' mean margin over having no label, in log-odds."""


class Scores:
    """Of the tokens of the chosen lines. Each line has a row of its own first."""

    def __init__(self, text: str, lines: list[Line], chosen: list[int], scores: NDArray[np.float32]) -> None:
        self._text, self._lines, self._scores = text, lines, scores
        self._rows = dict(
            zip(chosen, accumulate([len(lines[at].tokens) + 1 for at in chosen], initial=1), strict=False)
        )
        ends = [
            row
            for number, row in self._rows.items()
            if number and not _wraps(text, lines[number - 1], lines[number])
        ]
        scores[ends, BEGINS] += LINE_ENDS

    def tags(self, *, again: bool = False) -> list[Tag]:
        """A run of labelled tokens is cut only where one begins, and takes the label that fits all of it best.

        A run that is labelled a date and holds none loses that label, and all is decoded `again`, once.
        """
        margins = self._scores[:, 1:BEGINS] - self._scores[:, :1]
        labels = np.where(np.exp(np.minimum(margins, 1)).sum(axis=1) > 1, margins.argmax(axis=1), -1).tolist()
        begins = self._scores[:, BEGINS].tolist()
        # Each is its first row, the row after its last, its start and end in the text, and its line.
        runs: list[list[int]] = []
        last = before = -1
        for number, row in self._rows.items():
            line = self._lines[number]
            last, before, start = last if number == before + 1 else -1, number, line.start
            for at, token in enumerate(line.tokens, row):
                label, end = labels[at], start + len(token)
                if label >= 0:
                    if last < 0 or begins[at] > (0 if label == last else -2):
                        runs.append([at, 0, start, 0, number])
                    runs[-1][1], runs[-1][3] = at + 1, end
                last, start = label, end
        if not runs:
            return []
        margins[[row - 1 for row in self._rows.values()]] = 0
        totals = np.cumsum(margins, axis=0)
        firsts, afters, *_ = np.array(runs).T
        means = (totals[afters - 1] - totals[firsts - 1]) / (afters - firsts)[:, None]
        fitting = means.argmax(axis=1).tolist()
        dateless = [
            run
            for run, label in zip(runs, fitting, strict=True)
            if label + 1 == _DATE and not _DATED.search(self._text, run[2], run[3])
        ]
        if dateless and not again:
            for first, after, *_ in dateless:
                self._scores[first:after, _DATE] = -30
            return self.tags(again=True)
        best = zip(runs, fitting, means.max(axis=1).tolist(), strict=True)
        tags = [
            self._tag(LABELS[label + 1], start, end, line, score)
            for (*_, start, end, line), label, score in best
        ]
        return [tag for tag in tags if tag.start < tag.end]

    def best_pair(self, numbers: range, labels: tuple[str, ...], bonus: float) -> list[Tag] | None:
        """The likeliest reading of some lines in which each of two labels is used at most once.

        `bonus` is the log-odds in favour of using both. None where the lines are too long to search.
        """
        places = [
            (row, start, end, number)
            for number in numbers
            if number in self._rows
            for row, (start, end) in enumerate(
                pairwise(accumulate(map(len, self._lines[number].tokens), initial=self._lines[number].start)),
                self._rows[number],
            )
        ]
        if len(places) > MOST_TOKENS:
            return None
        scores = self._scores[[row for row, *_ in places]]
        wanted = [LABELS.index(label) for label in labels]
        others = np.logaddexp.reduce(np.delete(scores[:, :BEGINS], wanted, axis=1), axis=1)
        margins = scores[:, wanted] - others[:, None]
        totals = np.concatenate([margins[:1] * 0, margins.cumsum(axis=0)])
        begins, odds = scores[:, BEGINS], margins.max(axis=1)
        marks = [_MARK.fullmatch(self._text, start, end) is not None for _, start, end, _ in places]
        edges = [True, *(one[3] != other[3] for one, other in pairwise(places)), True]
        firsts = [
            at
            for at in range(len(places))
            if not marks[at] and odds[at] > -6 and (edges[at] or marks[at - 1] or begins[at] > -4)
        ]
        afters = [
            at + 1
            for at in range(len(places))
            if not marks[at]
            and odds[at] > -6
            and (edges[at + 1] or marks[at + 1] or begins[at + 1] > -4 or odds[at + 1] < 0)
        ]
        spans = np.array([(first, after) for first in firsts for after in afters if first < after][:400])
        if not len(spans):
            return None
        first, after = spans.T
        # A field pays for not beginning where it does, and for each likely beginning inside it.
        inside = np.logaddexp(0, begins).cumsum()
        costs = np.logaddexp(0, -begins[first]) + inside[after - 1] - inside[first]
        gains = totals[after] - totals[first] - costs[:, None]
        apart = (after[:, None] <= first) | (first[:, None] >= after)
        pairs = np.where(apart, gains[:, :1] + gains[:, 1] + bonus, -np.inf)
        chosen = list(enumerate(divmod(int(pairs.argmax()), len(spans))))
        if pairs.max() < gains.max():
            span, label = divmod(int(gains.argmax()), 2)
            chosen = [(label, span)]
        return [
            self._tag(
                labels[label],
                places[first[at]][1],
                places[after[at] - 1][2],
                places[first[at]][3],
                float(gains[at, label]),
            )
            for label, at in chosen
        ]

    def _tag(self, label: str, start: int, end: int, line: int, score: float) -> Tag:
        """A name is not cut inside a word such as "ISO-9606" or "Full-Stack"."""
        start = end - len(self._text[start:end].lstrip())
        if label in _NAMES and start < end:
            before = _WORD_BEFORE.search(self._text, max(start - 20, 0), start)
            after = _WORD_AFTER.match(self._text, end)
            start, end = before.start() if before else start, after.end() if after else end
        return Tag(label, start, end, line, score)


def _wraps(text: str, line: Line, after: Line) -> bool:
    """Whether the next line's first word may have been too long for this one."""
    if text[after.start].islower() or _GOES_ON.search(text, max(line.end - 4, 0), line.end):
        return True
    length = line.end - line.start
    if length < 30 or after.look.line_ends > 1:
        return False
    widest = max(map(len, text[after.start : after.start + 400].split("\n")))
    return length + len(after.tokens[0]) + 1 >= 0.8 * min(widest, 100)
