"""The text of a PDF."""

from threading import Lock

import pypdfium2

from talentloop.infra.ats.resume_files import limits

_PDFIUM = Lock()


def text_of(data: bytes) -> str:
    with _PDFIUM, pypdfium2.PdfDocument(data) as document:
        limits.check(len(document), limits.PAGES, "pages")
        return "\n".join(page.get_textpage().get_text_bounded() for page in document)
