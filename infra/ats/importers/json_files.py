"""JSON Lines, and JSON files of any size that hold one object or an array of them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from pydantic_core import from_json

from talentloop.infra.ats.importers import limits
from talentloop.infra.ats.importers.columns import Columns
from talentloop.infra.ats.importers.json_records import Item, Records
from talentloop.infra.ats.importers.source import Row, Source, decoded, too_long
from talentloop.schemas.errors import InvalidInput

_LISTS = (
    *("candidates", "people", "profiles", "applicants", "opportunities", "jobs", "postings", "applications"),
    *("data", "results", "items", "records"),
)
"""Keys under which an API's answer holds its list."""
_WRAPPERS = (*_LISTS, "candidate", "person", "profile", "applicant", "job", "application", "result", "record")
_OF_A_RECORD = ("id", "email", "link", "name", "title", "job_id", "candidate_id", "stage")
_ARRAY = re.compile(rf'(?:\{{\s*"({"|".join(_LISTS)})"\s*:\s*)?\[')
_BETWEEN = re.compile(r"[\s,\ufeff\x1a]*")
_SPREAD_OUT = re.compile(r'[\s\ufeff]*(?:\[\s*\{|\[\s*\]\s*$|\{[ \t]*\n\s*")')
_DECODER = json.JSONDecoder(strict=False)
_CHUNK = 1 << 18


def read_lines(source: Source) -> Iterator[Row]:
    with source.text() as text:
        spread_out = _SPREAD_OUT.match(text.read(1000))
    return Records(source).rows(_values(source) if spread_out else _lines(source))


def read_document(source: Source) -> Iterator[Row]:
    return Records(source).rows(_values(source))


def _lines(source: Source) -> Iterator[Item]:
    columns = Columns(source.options)
    for number, line in enumerate(source.lines(), 1):
        try:
            if line is None:
                raise too_long()
            if line := line.strip().removesuffix(","):
                yield from _unwrapped(Item(f"line {number}", _parsed(line), len(line)), columns)
        except InvalidInput as error:
            yield Item(f"line {number}", error)


def _parsed(line: str) -> Any:
    try:
        return from_json(decoded(line), cache_strings="keys")
    except ValueError as error:
        raise InvalidInput(f"is not JSON: {str(error).replace('line 1 ', '')}") from None


def _values(source: Source) -> Iterator[Item]:
    columns = Columns(source.options)
    with source.text() as text:
        scanner = _Scanner(text)
        try:
            for line, number, value, raw in scanner:
                place = f"item {number} (line {line})" if number else f"line {line}"
                for item in _unwrapped(Item(place, value, len(raw), not number, scanner.wrapper), columns):
                    try:
                        decoded(raw if item.value is value else json.dumps(item.value, ensure_ascii=False))
                        yield item
                    except InvalidInput as error:
                        yield Item(item.place, error)
        except InvalidInput as error:
            yield Item("", error)


def _unwrapped(item: Item, columns: Columns) -> list[Item]:
    """What an answer such as {"success": true, "results": ...} holds, be it one record or a list."""
    value = item.value
    if not isinstance(value, dict) or "id" in value or "basics" in value:
        return [item]
    name = next((name for name in _WRAPPERS if isinstance(value.get(name), list | dict)), None)
    beside = {fit[0] for fit in map(columns.field, value.keys() - {name}) if fit} if name else set()
    if name is None or not beside.isdisjoint(_OF_A_RECORD) or {"candidate", "job"} <= value.keys():
        return [item]
    if isinstance(inner := value[name], dict):
        return _unwrapped(item._replace(value=inner, wrapper=name), columns)
    above = "" if item.alone else f"{item.place}, "
    return [Item(f"{above}item {at}", one, item.characters, False, name) for at, one in enumerate(inner, 1)]


class _Scanner:
    """Yields the line, the number within its array (or 0), the value and the text of one value at a time."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._buffer, self._at, self._line = "", 0, 1
        self.wrapper = ""

    def __iter__(self) -> Iterator[tuple[int, int, Any, str]]:
        while self._next_character():
            if not (array := _ARRAY.match(self._buffer, self._at)):
                yield self._line, 0, *self._value()
                continue
            self._move(array.end())
            item, self.wrapper = 0, array[1] or ""
            while (character := self._next_character()) != "]":
                if not character:
                    raise InvalidInput(f"ends at line {self._line}, inside its array. It may be cut short")
                item += 1
                yield self._line, item, *self._value()
            self._move(self._at + 1)
            if self.wrapper and not self._leave_wrapper():
                return

    def _leave_wrapper(self) -> bool:
        """Skips the keys after an answer's list, such as "next", and says whether the answer's end was found."""
        self.wrapper = ""
        with suppress(InvalidInput):  # They hold no records, so one that is huge or cut short is no fault.
            while (character := self._next_character()) != "}":
                if character == ":":
                    self._move(self._at + 1)
                else:
                    self._value()
            self._move(self._at + 1)
            return True
        return False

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
