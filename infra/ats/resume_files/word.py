"""The text of a Word file, with the headers, footers, tables and text boxes where templates keep much of it."""

import re
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from talentloop.infra.ats.resume_files import limits

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A fallback repeats its text box, and the others hold formatting or a tracked change's old text.
_SKIPPED = frozenset(["Fallback", "pPr", "rPr", "del", "moveFrom", "tblPr", "tcPr", "sectPr"])
# A longer number on a line of its own is a phone number.
_PAGE_NUMBER = re.compile(r"(?im)(?:^|\t)(?:page|seite|página)? ?\d{0,4} ?(?:(?:of|von|de|/) ?\d{0,4})?$")
RAIL_LINES = 3
"""A table cell with no more lines than this labels its neighbour, as dates do, and is no column of its own."""


def text_of(data: bytes) -> str:
    with ZipFile(BytesIO(data)) as archive:
        # `zipfile` never reads past the sizes that an archive states.
        most = max(10_000_000, len(data) * limits.PACKING_RATIO)
        for suffix, limit in (("", limits.UNPACKED_BYTES), (".xml", limits.MARKUP_BYTES)):
            size = sum(part.file_size for part in archive.infolist() if part.filename.endswith(suffix))
            limits.check(size, min(limit, most), "bytes unpacked")

        def parts(kind: str) -> list[etree._Element]:
            names = sorted(name for name in archive.namelist() if re.fullmatch(rf"word/{kind}\d*\.xml", name))
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
            return [etree.fromstring(archive.read(name), parser) for name in names]

        def margins(kind: str) -> list[str]:
            return list(dict.fromkeys(_PAGE_NUMBER.sub("", _text(part)) for part in parts(kind)))

        body = parts("document")[0]
        return "\n".join([*margins("header"), _name_first(body), *margins("footer")])


def _name_first(body: etree._Element) -> str:
    """Moves up a paragraph in larger type than any other, which a sidebar may precede."""
    sized = [
        (int(size), paragraph)
        for paragraph in body.iter(f"{_W}p")
        if (mark := paragraph.find(f"{_W}r/{_W}rPr/{_W}sz")) is not None
        and (size := mark.get(f"{_W}val", "")).isdigit()
    ]
    largest = max((size for size, _ in sized), default=0)
    lines = {_text(paragraph).strip() for size, paragraph in sized if size == largest} - {""}
    text = _text(body)
    if len(lines) != 1 or largest < 32:  # Half points.
        return text
    before, line, after = f"\n{text}".partition(f"\n{lines.pop()}\n")
    return f"{line}{before[1:]}\n{after}" if line and before.strip() else text


def _text(element: etree._Element) -> str:
    tag = str(element.tag).rpartition("}")[2]
    if tag == "t":
        return element.text or ""
    if tag in _SKIPPED:
        return ""
    if tag == "tr":
        return _row([cell for cell in (_text(child).strip() for child in element) if cell])
    inner = _MARKS.get(tag) or "".join(map(_text, element))
    if tag == "p":
        listed = element.find(f"{_W}pPr/{_W}numPr") is not None
        style = element.find(f"{_W}pPr/{_W}pStyle")
        bullet = listed or (style is not None and "Bullet" in style.get(f"{_W}val", ""))
        return ("• " if bullet and inner.strip() else "") + inner.rstrip("\n") + "\n"
    return inner


def _row(cells: list[str]) -> str:
    """Short cells share a line with the start of a long one. Long cells are columns, and follow one another."""
    long = [cell for cell in cells if cell.count("\n") >= RAIL_LINES]
    if len(long) > 1:
        return "\n\n".join(cells) + "\n"
    main = long[0] if long else max(cells, key=len, default="")
    first, _, rest = main.partition("\n")
    line = "\t".join(first if cell is main else cell.replace("\n", " ") for cell in cells)
    return f"{line}\n{rest}\n" if rest else f"{line}\n"
