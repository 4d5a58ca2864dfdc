"""The text of scans and photos, through RapidOCR, whose models come inside its package."""

from functools import cache
from importlib.util import find_spec
from io import BytesIO
from itertools import islice
from statistics import median
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from talentloop.infra.ats.resume_files import layout, limits
from talentloop.infra.ats.resume_files.pieces import Piece
from talentloop.schemas.errors import InvalidInput

LONGEST_SIDE = 1800
"""Pixels: about 150 to the inch."""
POINTS = 842 / LONGEST_SIDE
_BUSY = Lock()


def installed() -> bool:
    return find_spec("rapidocr") is not None


def text_of(data: bytes) -> str:
    _require()
    from PIL import Image, ImageOps, ImageSequence

    pages = []
    with Image.open(BytesIO(data)) as image:
        for frame in islice(ImageSequence.Iterator(image), limits.SCANNED_PAGES):
            limits.check(frame.width * frame.height, limits.PIXELS, "pixels")
            upright = ImageOps.contain(ImageOps.exif_transpose(frame), (LONGEST_SIDE, LONGEST_SIDE)).convert(
                "RGBA"
            )
            paper = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
            pages.append(pieces(np.array(paper)[..., 2::-1]))
    return layout.text_of(pages)


def pieces(picture: NDArray[np.uint8]) -> list[Piece]:
    """The lines in a picture, whose channels are blue, green and red, as if it lay straight."""
    _require()
    with _BUSY:
        found = _engine()(np.ascontiguousarray(picture))
    if not found.txts:
        return []
    corners = np.asarray(found.boxes, float) * POINTS
    along = corners[:, 1] - corners[:, 0]
    long = along[along[:, 0] >= np.quantile(along[:, 0], 0.7)]
    slope = median(long[:, 1] / np.maximum(long[:, 0], 1))
    x, y = corners[..., 0] + slope * corners[..., 1], corners[..., 1] - slope * corners[..., 0]
    # A box is wider than its ink on every side.
    margin = 0.15 * (y.max(1) - y.min(1))
    boxes = zip(x.min(1) + margin, x.max(1) - margin, y.min(1) + margin, y.max(1) - margin + 1, strict=True)
    return [Piece(text, *map(float, box)) for text, box in zip(found.txts, boxes, strict=True)]  # type: ignore[arg-type]


def _require() -> None:
    if not installed():
        raise InvalidInput("is a scan or a photo. To read it, install talentloop with its `ocr` extra")


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False})
