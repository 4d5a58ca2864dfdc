"""Finds and blanks what ranking may not read. Blanked text keeps its length, so spans hold in both."""

from collections.abc import Iterable

from talentloop.schemas.reading import Span
from talentloop.serving.language.names import mentions, names_in
from talentloop.serving.language.personal import blanked, details


def private_spans(text: str, name: str | None, known: Iterable[Span] = ()) -> list[Span]:
    """Names, contact details and protected attributes, merged with the spans already `known`."""
    spans = details(text)
    plain = blanked(text, spans)
    return merged([*spans, *mentions(plain, names_in(name, plain)), *known])


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, and without overlaps."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
