"""The tagger: a small network that gives each line a section, and labels the words of some.

It reads twice. Lines come first, each as a summary of its tokens. Then only the lines that seem to hold fields are
read token by token, which spares most of a résumé.
"""

import json
from array import array
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from talentloop.serving.language.folding import Memo
from talentloop.serving.profiles.resume import tokens
from talentloop.serving.profiles.resume.decoding import Scores, Tag
from talentloop.serving.profiles.resume.tokens import FEATURES, SECTIONS, Line
from talentloop.serving.text.runtime import session

HAS_FIELDS, OPENS = len(SECTIONS), len(SECTIONS) + 1
"""A line's outputs, after its sections."""
WORTH_READING = -2.5
"""The log-odds of holding fields from which a line's tokens are labelled."""


class Tagged(NamedTuple):
    text: str
    lines: list[Line]
    sections: list[str]
    opens: list[bool]
    """Whether a job or a course of study begins on the line."""
    tags: list[Tag]
    scores: Scores | None = None


class Encoder:
    """Lines to rows of feature numbers. An unknown feature is 0."""

    def __init__(self, features: Sequence[str], classes: Mapping[str, int]) -> None:
        numbers = {feature: at for at, feature in enumerate(features)}

        def packed(named: Sequence[str]) -> bytes:
            return array("i", [numbers.get(feature, 0) for feature in named]).tobytes()

        self._line = lru_cache(20_000)(lambda look: packed(tokens.features_of_line(look)))
        self._token = Memo(lambda token: packed(tokens.features_of(token, classes))).__getitem__

    def __call__(self, lines: Sequence[Line]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The rows, and how many of them each line has."""
        parts = []
        for line in lines:
            parts.append(self._line(line.look))
            parts += map(self._token, line.tokens)
        rows = np.frombuffer(b"".join(parts), np.int32).reshape(-1, FEATURES)
        return rows, np.array([len(line.tokens) + 1 for line in lines], np.int64)


class Tagger:
    def __init__(self, folder: Path) -> None:
        vocabulary = json.loads((folder / "vocabulary.json").read_bytes())
        classes = {word: int(bits) for bits, words in vocabulary["classes"].items() for word in words.split()}
        self._encode = Encoder(vocabulary["features"], classes)
        self._session = session(folder / "model.onnx", 1)

    def __call__(self, text: str) -> Tagged:
        if not (lines := tokens.lines_of(text)):
            return Tagged(text, [], [], [], [])
        rows, counts = self._encode(lines)
        owners = np.repeat(np.arange(len(lines)), counts)
        of_lines, chosen, of_tokens = self._session.run(
            None, {"rows": rows, "counts": counts, "owners": owners}
        )
        sections = [SECTIONS[at] for at in of_lines[:, :HAS_FIELDS].argmax(axis=1).tolist()]
        scores = Scores(text, lines, np.flatnonzero(chosen).tolist(), of_tokens)
        return Tagged(text, lines, sections, (of_lines[:, OPENS] > 0).tolist(), scores.tags(), scores)


@cache
def shipped() -> Tagger:
    return Tagger(Path(__file__).parent / "weights")
