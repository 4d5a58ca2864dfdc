"""JSON Lines, and JSON files of any size that hold one object or an array of them."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from pydantic_core import from_json

from talentloop.infra.ats.importers import limits
from talentloop.infra.ats.importers.json_records import Records
from talentloop.infra.ats.importers.source import Row, Source, decoded, too_long
from talentloop.schemas.errors import InvalidInput

WRAPPERS = ("candidates", "people", "profiles", "data", "results", "items", "records")
"""Keys under which an API's answer holds its list."""
_ARRAY = re.compile(rf'(\{{\s*"(?:{"|".join(WRAPPERS)})"\s*:\s*)?\[')
_BETWEEN = re.compile(r"[\s,\ufeff\x1a]*")
_SPREAD_OUT = re.compile(r'[\s\ufeff]*(?:\[\s*\{|\[\s*\]\s*$|\{[ \t]*\n\s*")')
_DECODER = json.JSONDecoder(strict=False)
_CHUNK = 1 << 18


def read_lines(source: Source) -> Iterator[Row]:
    with source.text() as text:
        if _SPREAD_OUT.match(text.read(1000)):
            yield from read_document(source)
            return
    records = Records(source)
    for number, line in enumerate(source.lines(), 1):
        try:
            if line is None:
                raise too_long()
            if line := line.strip().removesuffix(","):
                yield Row(f"line {number}", records.read(_parsed(line)), len(line))
        except InvalidInput as error:
            yield Row(f"line {number}", error)


def _parsed(line: str) -> Any:
    try:
        return from_json(line if line.isascii() else decoded(line), cache_strings="keys")
    except ValueError as error:
        raise InvalidInput(f"is not JSON: {str(error).replace('line 1 ', '')}") from None


def read_document(source: Source) -> Iterator[Row]:
    records = Records(source)
    with source.text() as text:
        for line, item, value, raw in _Scanner(text):
            wrapped = [] if item or not isinstance(value, dict) or "id" in value else map(value.get, WRAPPERS)
            listed = next((inner for inner in wrapped if isinstance(inner, list)), None)
            for number, one in enumerate(listed, 1) if listed is not None else [(item, value)]:
                place = (
                    f"line {line}" if not number else f"item {number}" + (f" (line {line})" if item else "")
                )
                try:
                    decoded(raw if listed is None else json.dumps(one, ensure_ascii=False))
                    yield Row(place, records.read(one, alone=not number), len(raw))
                except InvalidInput as error:
                    yield Row(place, error)


class _Scanner:
    """Yields the line, the number within its array (or 0), the value and the text of one value at a time."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._buffer, self._at, self._line = "", 0, 1

    def __iter__(self) -> Iterator[tuple[int, int, Any, str]]:
        while self._next_character():
            if not (array := _ARRAY.match(self._buffer, self._at)):
                yield self._line, 0, *self._value()
                continue
            self._move(array.end())
            item = 0
            while (character := self._next_character()) != "]":
                if not character:
                    raise InvalidInput(f"ends at line {self._line}, inside its array. It may be cut short")
                item += 1
                yield self._line, item, *self._value()
            if array[1]:
                return
            self._move(self._at + 1)

    def _move(self, to: int) -> None:
        self._line += self._buffer.count("\n", self._at, to)
        self._at = to

    def _fill(self) -> bool:
        more = self._text.read(_CHUNK)
        self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _next_character(self) -> str:
        while True:
            between = _BETWEEN.match(self._buffer, self._at)
            self._move(between.end() if between else self._at)
            if self._at < len(self._buffer) or not self._fill():
                return self._buffer[self._at : self._at + 1]

    def _value(self) -> tuple[Any, str]:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                line = self._line + self._buffer.count("\n", self._at, error.pos)
                cut_off = error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < 20
                if cut_off and len(self._buffer) - self._at > limits.ROW_CHARACTERS:
                    raise InvalidInput(f"the value at line {self._line} {too_long()}") from None
                if not (cut_off and self._fill()):
                    message = f"is not JSON at line {line}: {error.msg.removesuffix(' at')}"
                    raise InvalidInput(f"{message}. Nothing after that was read") from None
            except (RecursionError, ValueError):
                raise InvalidInput(
                    f"the value at line {self._line} is too deeply nested or too long"
                ) from None
            else:
                raw = self._buffer[self._at : end]
                self._move(end)
                return value, raw
