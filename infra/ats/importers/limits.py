"""Sizes past which a file or a row is refused. JSON and CSV are streamed, so their files may be any size."""

from pathlib import Path
from zipfile import ZipFile

from talentloop.schemas.errors import InvalidInput

ROW_CHARACTERS = 4_000_000
COLUMNS = 2_000
ROWS_ABOVE_HEADER = 50
SHEET_ROWS = 1_048_576
WORKBOOK_BYTES = 200_000_000
WORKBOOK_UNPACKED_BYTES = 1_000_000_000
PACKING_RATIO = 100
"""For an archive that unpacks to over 10 MB."""
LISTED = 1_000
"""Problems, and things left out, in a report. Each problem is still told as it is found."""


def check(size: int, limit: int, unit: str, remedy: str) -> None:
    if size > limit:
        raise InvalidInput(f"has {size:,} {unit}, and the limit is {limit:,}. {remedy}")


def check_archive(path: Path, limit: int, remedy: str) -> None:
    """Refuse a zip bomb by the sizes that it states, past which `zipfile` never reads."""
    with ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    check(size, min(limit, max(10_000_000, path.stat().st_size * PACKING_RATIO)), "bytes unpacked", remedy)
