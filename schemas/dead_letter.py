"""A record that could not be processed, as the dead-letter topic holds it."""

from base64 import b64decode, b64encode
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from talentloop.schemas import limits

KEPT_BYTES = 1_100_000


class DeadLetter(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True)

    format: Literal[1] = 1
    id: str = Field(description="The record's topic, partition and offset.")
    topic: str
    key: str | None
    at: datetime
    reason: str
    value: str = Field(description=f"The record's first {KEPT_BYTES:,} bytes.")
    encoding: Literal["utf-8", "base64"] = "utf-8"

    @classmethod
    def of(cls, place: tuple[str, int, int], key: bytes | None, value: bytes, reason: str) -> "DeadLetter":
        letter = cls(
            id=":".join(map(str, place)),
            topic=place[0],
            key=key.decode(errors="replace")[: limits.ID_CHARACTERS] if key else None,
            at=datetime.now(UTC),
            reason=reason,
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
