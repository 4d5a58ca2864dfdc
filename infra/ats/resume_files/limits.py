"""Sizes past which a résumé file is refused."""

import time

from talentloop.schemas.errors import InvalidInput

BYTES = 50_000_000
UNPACKED_BYTES = 100_000_000
MARKUP_BYTES = 20_000_000
"""A Word file's XML."""
PACKING_RATIO = 100
"""For a Word file that unpacks to over 10 MB."""
PAGES = 200
PIECES = 3_000
"""Lines and table cells on one page."""
SCANNED_PAGES = 10
"""Later ones are not read: they are attachments, and each takes seconds."""
PIXELS = 80_000_000
SECONDS = 60


def check(size: int, limit: int, unit: str, stated: int | None = None) -> None:
    if size > limit:
        raise InvalidInput(
            f"has {size:,} {unit}, and the limit is {stated or limit:,}. Check that it is one person's résumé"
        )


def check_time(began: float) -> None:
    """`began` is a `time.thread_time()`."""
    if time.thread_time() - began > SECONDS:
        raise InvalidInput(f"takes over {SECONDS} s to read. Print it to a new PDF")
