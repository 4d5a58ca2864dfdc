"""From a text's terms back to their places in the text as it was written."""

import re

from talentloop.schemas.reading import Span
from talentloop.serving.language.cues import HAS_HAN
from talentloop.serving.language.words import PAUSE, TOKEN, chunk_terms, marked_short


def traced(text: str, *, short: bool) -> tuple[str, dict[int, Span]]:
    """The marked text, and for the place of each term in it, the place of its word in `text`."""
    marked, spans = "", {}
    for chunk in re.finditer(r"\S+", text):
        for token in TOKEN.finditer(chunk[0]):
            start, end = chunk.start() + token.start(), chunk.start() + token.end()
            words = (marked_short(token[0]) if short else chunk_terms([token[0]])[0]).split()
            for at, word in enumerate(words):
                spans[len(marked)] = (start + at, min(start + at + 2, end)) if HAS_HAN(word) else (start, end)
                marked += f" {word}"
    return marked, spans


def located(text: str, phrase: list[str]) -> list[Span]:
    """The start and end of each run of these terms."""
    marked, spans = traced(text, short=True)
    words = [(word, span) for word, span in zip(marked.split(), spans.values(), strict=True) if word != PAUSE]
    runs = (words[at : at + len(phrase)] for at in range(len(words) if phrase else 0))
    return [(run[0][1][0], run[-1][1][1]) for run in runs if [word for word, _ in run] == phrase]
