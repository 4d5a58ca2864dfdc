"""The text of a job post or of a résumé builder's field."""

import re
from html import unescape
from html.parser import HTMLParser

_BLOCKS = frozenset(["p", "br", "ul", "li", "div", "tr", "td", "h1", "h2", "h3", "h4", "h5", "h6"])
_TAG = rf"/?(?:{'|'.join(_BLOCKS)}|b|i|a|em|strong|span)"
_MARKUP = re.compile(rf"<{_TAG}[ />]", re.IGNORECASE)
_ESCAPED = re.compile(rf"&lt;{_TAG}(?:[ /]|&gt;)", re.IGNORECASE)


def text_of(markup: str) -> str:
    """Plain text stays as it is."""
    if not _MARKUP.search(markup):
        if not _ESCAPED.search(markup):
            return markup
        markup = unescape(markup)  # as job boards' APIs give it
    parser = _Text()
    parser.feed(markup)
    parser.close()
    lines = (" ".join(line.split()) for line in "".join(parser.parts).splitlines())
    return "\n".join(filter(None, lines))


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        self.parts.append(data)
