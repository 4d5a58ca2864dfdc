"""Which part of the logs a training run reads. Each run records it, so that it can be repeated."""

from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, model_validator

from talentloop.schemas.errors import InvalidInput


class Selection(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None
    """Searches, applications and feedback from this moment on are all left out."""
    without_searches: frozenset[str] = frozenset()
    without_jobs: frozenset[str] = frozenset()

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.since and self.until and self.since >= self.until:
            raise InvalidInput(f"--since is {self.since:%Y-%m-%d}, and must be before --until.")
        return self
