"""Events and searches in Avro, which cannot leave a field out: null stands for a field that is not given."""

from collections.abc import Iterator
from datetime import date, datetime
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.events import Event
from talentloop.schemas.search import Search

PATCH = "candidate.patched"
Schema = dict[str, Any]
_PLAIN: dict[Any, list[Any]] = {
    NoneType: ["null"],
    bool: ["boolean"],
    int: ["long"],
    float: ["double"],
    str: ["string"],
    date: ["string"],
    datetime: ["string", {"type": "long", "logicalType": "timestamp-micros"}],
}


def events() -> Schema:
    """One record for every event, so that a topic needs one subject. `type` says which fields count."""
    kinds = get_args(get_args(Event)[0])
    fields = {name: field for kind in kinds for name, field in kind.model_fields.items()}
    types = ", ".join(get_args(kind.model_fields["type"].annotation)[0] for kind in kinds)
    fields["type"] = FieldInfo(annotation=str, description=f"One of {types}.")
    fields["clear"] = FieldInfo(
        annotation=list[str], description="In a patch, the candidate's fields to clear."
    )
    return {"namespace": "talentloop", **_record("Event", fields, {"id", "at", "type"}, set())}


def search() -> Schema:
    return {"namespace": "talentloop", **_record("Search", Search.model_fields, set(), set())}


def _record(name: str, fields: dict[str, FieldInfo], required: set[str], defined: set[str]) -> Schema:
    defined.add(name)
    written = []
    for key, field in fields.items():
        branches = _union(field.annotation, defined)
        entry: Schema = {"name": field.alias or key}
        if key in required:
            entry["type"] = branches[0] if len(branches) == 1 else branches
        else:
            entry |= {"type": ["null", *(branch for branch in branches if branch != "null")], "default": None}
        written.append(entry | ({"doc": field.description} if field.description else {}))
    return {"type": "record", "name": name, "fields": written}


def _union(annotation: Any, defined: set[str]) -> list[Any]:
    branches: list[Any] = []
    for member in _members(annotation):
        origin, arguments = get_origin(member), get_args(member)
        if origin in (list, dict):
            inner = _union(arguments[-1], defined)
            kind, key = ("array", "items") if origin is list else ("map", "values")
            branches.append({"type": kind, key: inner[0] if len(inner) == 1 else inner})
        elif isinstance(member, type) and issubclass(member, BaseModel):
            name, fields = member.__name__, member.model_fields
            required = {key for key, field in fields.items() if field.is_required()}
            branches.append(name if name in defined else _record(name, fields, required, defined))
        else:
            branches += [branch for branch in _PLAIN[member] if branch not in branches]
    return branches


def _members(annotation: Any) -> Iterator[Any]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:  # No enum: a symbol added to one breaks every older reader.
        yield type(arguments[0])
    elif origin in (Annotated, Union, UnionType):
        for argument in arguments[:1] if origin is Annotated else arguments:
            yield from _members(argument)
    else:
        yield annotation


def as_sent(datum: Any) -> Any:
    """An Avro record as the JSON that means the same.

    A patch changes no field that is null or empty, as a schema's defaults are. `clear` names those to clear.
    """
    record = _given(datum)
    if not (isinstance(record, dict) and record.get("type") == PATCH):
        return record
    cleared = record.pop("clear", [])
    if unknown := [name for name in cleared if name == "id" or name not in Candidate.model_fields]:
        raise InvalidInput(f"clear: `{str(unknown[0])[:40]}` is no field of a candidate that can be cleared.")
    if isinstance(candidate := record.get("candidate"), dict):
        changed = {name: value for name, value in candidate.items() if value not in ("", [], {})}
        record["candidate"] = dict.fromkeys(cleared) | changed
    return record


def _given(datum: Any) -> Any:
    if isinstance(datum, list):
        return [_given(item) for item in datum]
    if not isinstance(datum, dict):
        return datum
    return {
        # A map can leave a key out, so a null in it is meant.
        name: {key: _given(item) for key, item in value.items()}
        if name == "attributes" and isinstance(value, dict)
        else _given(value)
        for name, value in datum.items()
        if value is not None
    }
