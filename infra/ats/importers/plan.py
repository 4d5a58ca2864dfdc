"""Named values, from a table's row or a JSON object, as a record."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any
from unicodedata import normalize

from pydantic_core import from_json

from talentloop.infra.ats.importers import candidates, consent, entries, values
from talentloop.infra.ats.importers.columns import LISTS, TEXTS, Columns
from talentloop.infra.ats.importers.fields import Fields
from talentloop.infra.ats.importers.kinds import Signs
from talentloop.infra.ats.importers.source import Record, Source

_NAMES = ("name", "first_name", "last_name")
_ENTRIES = {"experience": entries.JOB, "education": entries.EDUCATION, "certificates": entries.CERTIFICATE}
_SALUTATION = re.compile(r"(?:(?:mr|mrs|ms|miss|mx|dr|dra|prof|herr|frau|sr|sra|srta)\.? ?)+", re.IGNORECASE)
_FILE = re.compile(r"https?://\S+|.{1,200}\.(?:pdf|docx?|rtf|txt)|yes|no|true|false", re.IGNORECASE)
"""What many exports have under "Resume" in place of its text."""
_SPECIAL = LISTS | TEXTS | {"experience", "attributes", "filters", "title"}


class Plan:
    """What each of one set of columns fills."""

    def __init__(
        self, source: Source, names: Sequence[str], fields: Fields, noun: str, own: Collection[str] = ()
    ) -> None:
        """`noun` is what the file calls a name, and `own` are the names that are our own."""
        self._source, self._names, self._fields, self._noun = source, names, fields, noun
        columns = Columns(source.options)
        signs = Signs(names, columns, "")
        people = columns.kind == "candidates"
        vacancy = {name for name in names if people and signs.is_vacancy(name) and not columns.mapped(name)}
        fits = columns.assign(names, own, vacancy)
        self._unused = {at for at, fit in enumerate(fits) if fit is None}
        used = [(at, *fit) for at, fit in enumerate(fits) if fit and fit[0] != "skip"]
        # The address that makes an id is the one whose column fits best, wherever that stands.
        used.sort(key=lambda one: one[2] if one[1] == "email" else 0)
        self.columns = [(at, field) for at, field, _ in used]
        self._kind = columns.kind
        self._has_ids = any(field in ("id", "candidate_id") for _, field in self.columns)
        self._partial = people and bool(signs.applications or signs.stage)

    def record(self, cells: Sequence[Any]) -> Record:
        """`cells` holds a text or a JSON value for each name."""
        if self._unused:
            for at in [at for at in self._unused if cells[at] not in ("", None, [], {})]:
                self._unused.remove(at)
                self._leave_out(at)
        flat: Record = {}
        readers = self._fields.readers
        for at, field in self.columns:
            text = cells[at]
            if type(text) is not str and not (text := self._take_value(flat, field, text, at)):
                continue
            if text in values.BLANKS and not (text and _is_meant(field, text)):
                continue
            if not text.isascii() and not field.endswith("id"):
                text = normalize("NFC", text).replace("\xa0", " ")
            if field in _SPECIAL:
                self._take_text(flat, field, text, at)
            else:
                flat[field] = self._fields.read(field, text, self._names[at]) if field in readers else text
        if not self._has_ids and (identity := candidates.made_id(flat)):
            flat["candidate_id" if self._kind == "applications" else "id"] = identity
        if self._partial:
            flat[candidates.PARTIAL] = True
        return candidates.nested(flat) if self._kind != "applications" else flat

    def _take_text(self, flat: Record, field: str, text: str, at: int) -> None:
        name = self._names[at]
        if field in (*_ENTRIES, "filters") and text.startswith(("[{", "[ {", "[\n", "[]", "{")):
            with suppress(ValueError):
                self._take_value(flat, field, from_json(text), at)
                return
        if field == "attributes":
            flat.setdefault("attributes", {})[name] = text
        elif field in LISTS:
            flat[field] = flat.get(field, []) + self._fields.read(field, text, name)
        elif field == "resume" and _FILE.fullmatch(text):
            self._leave_out(at)
        elif field in TEXTS:
            # A job's "Requirements" keeps its heading, which makes them requirements.
            text = f"{name}:\n{text}" if field == "description" and field in flat else text
            flat[field] = f"{flat[field]}\n\n{text}" if field in flat else text
        elif field == "experience":  # years, or prose
            try:
                flat.setdefault("years_experience", values.years(text))
            except ValueError:
                self._take_text(flat, "summary", text, at)
        elif field == "title" and _SALUTATION.fullmatch(text):
            self._leave_out(at)
        else:
            flat[field] = text

    def _take_value(self, flat: Record, field: str, value: Any, at: int) -> str:
        """Takes a list or an object that the field can hold. Of any other value it returns the text."""
        name = self._names[at]
        listed = value if isinstance(value, list) else [value]
        if field == "attributes":
            flat.setdefault("attributes", {})[name] = _attribute(value)
        elif field == "filters" and value is not None:
            flat[field] = value
        elif field == "city" and listed and isinstance(listed[0], dict):
            flat["location"] = self.entry(listed[0], entries.PLACE, name)
        elif field in _ENTRIES and isinstance(value, list | dict):
            for number, one in enumerate(listed):
                if isinstance(one, dict):
                    flat.setdefault(field, []).append(self.entry(one, _ENTRIES[field], name, number))
                elif text := values.text_in(one):
                    self._take_text(flat, field, text, at)
        elif field in LISTS and isinstance(value, list):
            texts = [text for text in map(values.text_in, value) if text]
            flat[field] = flat.get(field, []) + texts
        else:
            return "\n".join(map(values.text_in, listed if field in TEXTS else listed[:1]))
        return ""

    def entry(self, given: Record, parts: entries.Parts, name: str, number: int | None = None) -> Record:
        entry, others = entries.renamed(given, parts)
        for other in others:
            self._source.leave_out(f'field "{name}.{other}"')
        for part, value in entry.items():
            if part in self._fields.readers and (isinstance(value, str) or value != value):
                text, column = (
                    values.text_in(value),
                    ".".join(str(p) for p in (name, number, part) if p is not None),
                )
                entry[part] = None if text in values.BLANKS else self._fields.read(part, text, column)
        if parts is entries.EDUCATION and (level := str(entry.get("level", ""))) not in ("", *entries.LEVELS):
            del entry["level"]
            entry = entries.degree(level) | entry
        return entry

    def _leave_out(self, at: int) -> None:
        name = self._names[at]
        self._source.leave_out(f'{self._noun} "{name}"' if name else f"unnamed {self._noun} {at + 1}")


def _attribute(value: Any) -> Any:
    if isinstance(value, list):
        return [values.text_in(one) if isinstance(one, dict | list) else one for one in value]
    return values.text_in(value) or None if isinstance(value, dict) or value != value else value


def _is_meant(field: str, text: str) -> bool:
    """Na and Null are names, NA is Namibia, and no consent is a no."""
    if field == "opt_in":
        return text.casefold() in consent.NONE and text != "None"  # as Python writes an empty cell
    return (field in _NAMES and text.istitle() and text.isalpha()) or (field == "country" and text == "NA")
