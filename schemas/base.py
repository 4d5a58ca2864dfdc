"""The two kinds of record, and the field types that they share."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints
from pydantic_core import PydanticUseDefault

from talentloop.schemas import limits


class Lenient(BaseModel):
    """Ignores unknown fields, so that a producer may be newer than we are."""

    model_config = ConfigDict(
        extra="ignore",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        hide_input_in_errors=True,
    )


class Strict(Lenient):
    """Refuses unknown fields, so that a misspelt filter never widens a search."""

    model_config = ConfigDict(extra="forbid")


def _listed(value: Any) -> Any:
    """Null is an empty list, a lone string is a list of one, and blank items say nothing."""
    items = [value] if value is None or isinstance(value, str) else value
    if not isinstance(items, list):
        return items
    return [item for item in items if (item.strip() if isinstance(item, str) else item is not None)]


def _given(value: Any) -> Any:
    if value is None or value == "":
        raise PydanticUseDefault
    return value


OrDefault = BeforeValidator(_given)
"""Many serialisers write null or "" for a field that was never set."""
Listed = BeforeValidator(_listed)
Id = Annotated[str, StringConstraints(min_length=1, max_length=limits.ID_CHARACTERS)]
Name = Annotated[str, StringConstraints(max_length=limits.NAME_CHARACTERS)]
Text = Annotated[str, StringConstraints(max_length=limits.TEXT_CHARACTERS)]
Names = Annotated[list[Name], Field(max_length=limits.LIST_ITEMS), Listed]
Years = Annotated[float, Field(ge=0, le=80)]
Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Scalar = bool | int | float | Name
