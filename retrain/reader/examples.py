"""A generated résumé as arrays: what the tagger is given, and what it should answer."""

from bisect import bisect
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from talentloop.retrain.reader.resumes import Resume
from talentloop.serving.profiles.resume.tagger import Encoder
from talentloop.serving.profiles.resume.tokens import LABELS, SECTIONS, Line


class Example(NamedTuple):
    rows: NDArray[np.int32]
    counts: NDArray[np.int64]
    of_lines: NDArray[np.int8]
    """Section, whether it has fields, and whether it opens an entry."""
    of_tokens: NDArray[np.int8]
    """Label (-1 for a line's own token), and whether it begins a field."""


def example(resume: Resume, lines: list[Line], encode: Encoder) -> Example:
    rows, counts = encode(lines)
    labels = np.zeros(len(resume.text) + 1, np.int8)
    owner = np.full(len(resume.text) + 1, -1)
    for at, (label, start, end) in enumerate(resume.fields):
        labels[start:end], owner[start:end] = LABELS.index(label), at
    # A token takes the label of its last character.
    ends = np.array(
        [end - 1 for line in lines for end in accumulate(map(len, line.tokens), initial=line.start)]
    )
    firsts = np.cumsum(counts) - counts
    words = np.delete(np.arange(len(ends)), firsts)
    of_tokens = np.zeros((len(ends), 2), np.int8)
    of_tokens[words, 0] = labels[ends[words]]
    of_tokens[words, 1] = np.diff(owner[ends[words]], prepend=-1) != 0
    has_fields = np.maximum.reduceat(of_tokens[:, 0], firsts) > 0
    of_tokens[firsts, 0] = -1
    begins, line_ends = [start for start, _ in resume.sections], [line.end for line in lines]
    sections = [SECTIONS.index(resume.sections[bisect(begins, line.start) - 1][1]) for line in lines]
    opens = np.isin(np.arange(len(lines)), [bisect(line_ends, start) for start in resume.opens])
    return Example(rows, counts, np.stack([sections, has_fields, opens], axis=1).astype(np.int8), of_tokens)
