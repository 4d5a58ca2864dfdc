"""Events and searches in Avro, which cannot leave a field out: null stands for a field that is not given."""

from typing import Any

from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import InvalidInput

PATCH = "candidate.patched"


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
