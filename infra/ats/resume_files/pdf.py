"""The text of a PDF, from the box of each character. PDFium's own text loses spaces and ignores columns."""

import ctypes
import time
from collections.abc import Iterator
from itertools import pairwise, repeat
from statistics import median_low
from threading import Lock

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw

from talentloop.infra.ats.resume_files import layout, limits, ocr
from talentloop.infra.ats.resume_files.pieces import Piece
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.limits import TEXT_CHARACTERS

# Gaps between characters, in heights of their type, beyond the usual gap in their run.
SPACE = 0.13
SPACE_IN_SPACED_TYPE = 0.17
WIDE = 0.75
FAR = 1.6
FEWEST_CHARACTERS = 40
"""A page with a picture and less text than this is a scan, perhaps with a stamp."""

_PDFIUM = Lock()
"""PDFium is not thread-safe, even across documents."""
# Taking plain addresses makes a call several times cheaper, and there is one for each character.
_box = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(
    ctypes.cast(raw.FPDFText_GetLooseCharBox, ctypes.c_void_p).value or 0
)
_BLANK = np.array([0, 9, 10, 13, 32, 0xA0, 0x2002, 0x2003, 0x2009, 0x200A, 0x200B, 0x202F, 0x3000])
_HYPHENS = str.maketrans("\x02\ufffe\xad\u2010\u2011", "-----")


def text_of(data: bytes) -> str:
    began = time.thread_time()
    pages: list[list[Piece]] = []
    scans = {}
    with _PDFIUM, _opened(data) as document:
        limits.check(len(document), limits.PAGES, "pages")
        characters = 0
        for number in range(len(document)):
            page = document[number]
            text = page.get_textpage()
            characters += text.count_chars()
            limits.check(characters, 2 * TEXT_CHARACTERS, "characters or more", TEXT_CHARACTERS)
            pages.append(list(_pieces(text, page.get_height())))
            if text.count_chars() < FEWEST_CHARACTERS and _is_picture(page):
                scans[number] = page
            limits.check_time(began)
        if scans and not ocr.installed() and characters >= FEWEST_CHARACTERS * len(pages):
            scans = {}  # Pictures attached to a résumé in text, such as diplomas.
        pictures = {number: _picture(page) for number, page in list(scans.items())[: limits.SCANNED_PAGES]}
    for number, picture in pictures.items():
        pages[number] = ocr.pieces(picture)
    return layout.text_of(pages)


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise InvalidInput("needs a password. Save a copy without one") from None
        raise


def _is_picture(page: pypdfium2.PdfPage) -> bool:
    """Whether it holds an image, or the many paths of text that was turned into outlines."""
    images = page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])
    return next(images, None) is not None or raw.FPDFPage_CountObjects(page) > FEWEST_CHARACTERS


def _picture(page: pypdfium2.PdfPage) -> NDArray[np.uint8]:
    return np.array(page.render(scale=ocr.LONGEST_SIDE / max(page.get_size())).to_numpy()[..., :3])


def _pieces(page: pypdfium2.PdfTextPage, page_height: float) -> Iterator[Piece]:
    count = page.count_chars()
    text = page.get_text_range()
    if len(text) != count:
        text = "".join([chr(min(raw.FPDFText_GetUnicode(page, at), 0x10FFFF)) for at in range(count)])
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    inked = np.flatnonzero(~np.isin(codes, _BLANK))
    if not len(inked):
        return
    boxes = np.zeros((len(inked), 4), np.float32)
    places = range(boxes.ctypes.data, boxes.ctypes.data + boxes.nbytes, boxes.strides[0])
    list(map(_box, repeat(ctypes.cast(page.raw, ctypes.c_void_p).value), inked.tolist(), places))
    left, top, right, bottom = boxes.T
    height = np.maximum(top - bottom, 1)
    taller, shorter = np.maximum(height[1:], height[:-1]), np.minimum(height[1:], height[:-1])
    gaps = (left[1:] - right[:-1]) / taller
    overlap = np.minimum(top[1:], top[:-1]) - np.maximum(bottom[1:], bottom[:-1])
    apart = (overlap < 0.4 * shorter) | (gaps > FAR) | (left[1:] < left[:-1] - 1.5 * taller)
    spaced = np.diff(inked) > 1
    letters = codes[inked].tobytes().decode("utf-32-le").translate(_HYPHENS)

    runs = [0, *(np.flatnonzero(apart) + 1).tolist(), len(inked)]
    usual, least = np.zeros(len(gaps)), np.full(len(gaps), SPACE)
    listed, hooked = gaps.tolist(), codes[inked] == ord("f")
    for start, end in pairwise(runs):
        if end - start > 3:
            usual[start : end - 1] = gap = median_low(listed[start : end - 1])
            if gap > 0.08 and sum(map(str.isalpha, letters[start:end])) > 0.7 * (end - start):
                spaced[start : end - 1], least[start : end - 1] = False, SPACE_IN_SPACED_TYPE
            elif gap < -0.01:
                # Set this tightly, the hook of an f covers most of the space after it.
                least[start : end - 1][hooked[start : end - 1]] = SPACE / 2
            else:
                usual[start : end - 1] = 0
    excess = gaps - usual
    marked = np.zeros((len(inked), 2), np.uint32)
    marked[:, 0] = np.frombuffer(letters.encode("utf-32-le"), np.uint32)
    marked[:-1, 1] = np.where(spaced | (excess > least), 32, 0)
    written = marked.tobytes().decode("utf-32-le")

    name = ctypes.create_string_buffer(100)

    def font(at: int) -> bytes:
        raw.FPDFText_GetFontInfo(page, int(inked[at]), name, len(name), None)
        return name.value

    for start, end in pairwise([0, *(np.flatnonzero(apart | (excess > WIDE)) + 1).tolist(), len(inked)]):
        middle = (start + end) // 2
        yield Piece(
            written[2 * start : 2 * end - 1].replace("\0", ""),
            float(left[start]),
            float(right[end - 1]),
            page_height - float(top[middle]),
            page_height - float(top[middle] - height[middle]),
            (font(start), font(end - 1)),
        )
