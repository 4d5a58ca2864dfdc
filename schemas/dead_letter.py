"""A record that could not be processed, as the dead-letter topic holds it."""

import re
from base64 import b64decode, b64encode
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json

from talentloop.schemas import limits
from talentloop.schemas.scope import DEFAULT_TENANT

KEPT_BYTES = 1_100_000
_TENANT = re.compile(rb'"tenant"\s*:\s*"([a-z0-9][a-z0-9_-]{0,62})"')


class DeadLetter(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True)

    format: Literal[1] = 1
    id: str = Field(description="The record's topic, partition and offset.")
    topic: str
    key: str | None
    tenant: str = Field(DEFAULT_TENANT, description="The one that the record names.")
    at: datetime = Field(description="When the record reached Kafka.")
    reason: str
    value: str = Field(description=f"The record's first {KEPT_BYTES:,} bytes.")
    encoding: Literal["utf-8", "base64"] = "utf-8"
    cut: bool = Field(False, description="The record was longer than `value`.")
    hidden: bool = Field(False, description="`value` is withheld, as it is for someone who was erased.")

    @classmethod
    def of(
        cls,
        place: tuple[str, int, int],
        key: bytes | None,
        value: bytes,
        reason: str,
        at: datetime | None = None,
    ) -> "DeadLetter":
        letter = cls(
            id=":".join(map(str, place)),
            topic=place[0],
            key=key.decode(errors="replace")[: limits.ID_CHARACTERS] if key else None,
            tenant=_tenant(value),
            at=at or datetime.now(UTC),
            reason=reason,
            cut=len(value) > KEPT_BYTES,
            value="",
        )
        try:
            letter.value = value[:KEPT_BYTES].decode()
        except UnicodeDecodeError:
            letter.value, letter.encoding = b64encode(value[:KEPT_BYTES]).decode(), "base64"
        return letter

    @property
    def original(self) -> bytes:
        return b64decode(self.value) if self.encoding == "base64" else self.value.encode()

    def shorten(self) -> None:
        """To a quarter, in whole groups of base64."""
        self.value, self.reason, self.cut = self.value[: len(self.value) // 16 * 4], self.reason[:500], True

    def without_value(self) -> "DeadLetter":
        return self.model_copy(update={"value": "", "hidden": True})


def _tenant(value: bytes) -> str:
    """An attribute may be called `tenant` too, so the text is searched only where it is no JSON object."""
    try:
        named = from_json(value).get("tenant")
    except (ValueError, AttributeError):
        named = (found := _TENANT.search(value)) and found[1].decode()
    return str(named).strip()[: limits.ID_CHARACTERS] if named else DEFAULT_TENANT
