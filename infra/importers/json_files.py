"""JSON Lines."""

from collections.abc import Iterator

from pydantic_core import from_json

from talentloop.infra.importers import limits
from talentloop.infra.importers.rows import Row, Source, decoded, lines
from talentloop.schemas.errors import InvalidInput


def read_lines(source: Source) -> Iterator[Row]:
    with source.text() as text:
        for number, line in enumerate(lines(text, limits.ROW_CHARACTERS), 1):
            try:
                if line is None:
                    raise InvalidInput(f"has over {limits.ROW_CHARACTERS:,} characters")
                if line.strip():
                    record = from_json(decoded(line))
                    if not isinstance(record, dict):
                        raise InvalidInput("is not a JSON object")
                    yield Row(f"line {number}", record)
            except (InvalidInput, ValueError) as error:
                yield Row(f"line {number}", InvalidInput(str(error)))
