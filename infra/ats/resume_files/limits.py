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
SCANNED_PAGES = 10
PIXELS = 80_000_000
SECONDS = 60


def check(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InvalidInput(
            f"has {size:,} {unit}, and the limit is {limit:,}. Check that it is one person's résumé"
        )


def check_time(began: float) -> None:
    """`began` is a `time.thread_time()`."""
    if time.thread_time() - began > SECONDS:
        raise InvalidInput(f"takes over {SECONDS} s to read. Print it to a new PDF")
