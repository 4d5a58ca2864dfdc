"""What every table of settings shares."""

import json
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Section(BaseModel):
    """A table of the settings file. A misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


def _listed(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return (
        json.loads(value)
        if value.lstrip().startswith("[")
        else list(filter(None, map(str.strip, value.split(","))))
    )


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
"""In a variable or a flag, a JSON list or names between commas."""
