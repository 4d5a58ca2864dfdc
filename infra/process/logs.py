"""Logs: one JSON object a line on standard error. They carry ids, never a secret or a profile's text."""

import logging
from contextvars import ContextVar

from pythonjsonlogger.orjson import OrjsonFormatter

search_id: ContextVar[str | None] = ContextVar("search_id", default=None)
"""Set for the length of a search, so that every line logged on its behalf names it."""


def _name_the_search(record: logging.LogRecord) -> bool:
    if current := search_id.get():
        record.search_id = current
    return True


def configure() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_name_the_search)
    handler.setFormatter(
        OrjsonFormatter(
            ["levelname", "name", "message"], rename_fields={"levelname": "level"}, timestamp=True
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("talentloop").setLevel(logging.INFO)
    # This client logs the body of a failed request, which may be a profile.
    logging.getLogger("opensearch").setLevel(logging.CRITICAL)
