"""The text of a résumé in PDF, Word or plain text."""

import logging
import re
import time
import unicodedata
from typing import Any

from talentloop.infra.ats.importers import limits
from talentloop.infra.ats.importers.source import Source, decoded
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.limits import TEXT_CHARACTERS

_REMEDY = "Check that it is one person's résumé"
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")
# Ligatures, and the look-alike radicals that PDF fonts give for Chinese characters.
_GLYPHS = re.compile("[\xa0\ufb00-\ufb06\u2e80-\u2fdf]")
_WORD_TEXT = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def text_of(source: Source) -> str:
    limits.check(source.path.stat().st_size, limits.DOCUMENT_BYTES, "bytes", _REMEDY)
    suffix = source.path.suffix.lower()
    text = _pdf(source) if suffix == ".pdf" else _docx(source) if suffix == ".docx" else _plain(source)
    text = _GLYPHS.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), _INVISIBLE.sub("", text))
    text = "\n".join(line.rstrip() for line in unicodedata.normalize("NFC", text).splitlines())
    text = re.sub("\n{3,}", "\n\n", text).strip()
    if not any(map(str.isalpha, text)):
        raise InvalidInput(
            "has no text." + (" If it is a scan, run OCR on it first" if suffix == ".pdf" else "")
        )
    limits.check(len(text), TEXT_CHARACTERS, "characters or more", _REMEDY)
    return text


def _plain(source: Source) -> str:
    with source.text() as file:
        text = decoded(file.read(limits.ROW_CHARACTERS))
    if text.count("\x00") > 10 + len(text) // 1000:
        raise InvalidInput("is not a text file. Give it the extension of its real format")
    return text


def _pdf(source: Source) -> str:
    # PDFium is ten times faster, but runs words together in résumés printed from web pages.
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It logs each flaw that it gets past.
    deadline = time.process_time() + limits.DOCUMENT_SECONDS

    def watch(*_: object) -> None:
        if time.process_time() > deadline:
            raise InvalidInput(f"takes over {limits.DOCUMENT_SECONDS} s to read. Print it to a new PDF")

    with pypdf.PdfReader(source.path) as reader:
        if reader.is_encrypted and not reader.decrypt(""):
            raise InvalidInput("needs a password. Save a copy without one")
        limits.check(len(reader.pages), limits.DOCUMENT_PAGES, "pages", _REMEDY)
        pages, markup = [], 0
        for page in reader.pages:
            contents = page.get_contents()
            markup += 0 if contents is None else len(contents.get_data())
            limits.check(markup, limits.DOCUMENT_MARKUP_BYTES, "bytes of drawing instructions", _REMEDY)
            pages.append(page.extract_text(visitor_operand_before=watch))
            watch()
    return "\n".join(pages)


def _docx(source: Source) -> str:
    """With page headers, tables and text boxes, where templates keep much of a résumé."""
    import docx

    limits.check_archive(source.path, limits.DOCUMENT_UNPACKED_BYTES, _REMEDY)
    limits.check_archive(source.path, limits.DOCUMENT_MARKUP_BYTES, _REMEDY, ".xml")
    document = docx.Document(str(source.path))
    related = (link.target_part for link in document.part.rels.values() if link.reltype.endswith("/header"))
    headers = dict.fromkeys(_word_text(part.element) for part in related)
    return "\n".join([*headers, _word_text(document.element)])


def _word_text(element: Any) -> str:
    tag = str(element.tag).rpartition("}")[2]
    if tag == "t":
        return element.text or ""
    # A fallback repeats its text box, and the others hold formatting or a tracked change's old text.
    if tag in ("Fallback", "pPr", "rPr", "del", "moveFrom"):
        return ""
    inner = _WORD_TEXT.get(tag) or "".join(map(_word_text, element))
    if tag == "tc":
        return inner.rstrip("\n") + "\t"
    return f"{inner}\n" if tag in ("p", "tr") else inner
