"""Reading a stored record back, even if today's rules for new input would refuse a part of it."""

from typing import Any, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)


def read_stored(model: type[Model], text: str, *, essential: str | None = None) -> Model:
    """A field that is refused is left out, unless it lies under `essential`. The stored text keeps it."""
    while True:
        try:
            return model.model_validate_json(text)
        except ValidationError as error:
            record, place = orjson.loads(text), error.errors()[0]["loc"]
            if not place or place[0] == essential or not _remove(record, place):
                raise
            text = orjson.dumps(record).decode()


def _remove(value: Any, place: tuple[int | str, ...]) -> bool:
    """The deepest part of the place that exists."""
    step = place[0]
    held = step in value if isinstance(value, dict) else isinstance(value, list) and step in range(len(value))
    if held and not (place[1:] and _remove(value[step], place[1:])):
        del value[step]
    return held
