"""Sizes past which a file or a row is refused. Formats that stream have no limit on the file."""

ROW_CHARACTERS = 4_000_000
COLUMNS = 2_000
WORKBOOK_BYTES = 100_000_000
WORKBOOK_UNPACKED_BYTES = 1_000_000_000
WORKBOOK_CELLS = 30_000_000
DOCUMENT_BYTES = 50_000_000
DOCUMENT_XML_BYTES = 20_000_000
DOCUMENT_PAGES = 200
PROBLEMS_KEPT = 1_000
"""In a report. Each problem is still told as it is found."""
