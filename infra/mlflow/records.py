"""What the registry holds of one tenant: versions, and the changes of champion."""

from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from talentloop.infra.mlflow.client import mapped
from talentloop.schemas.manifest import COLD_START

OVERRIDE = "override_reason"
"""The tag that lets a version which failed the gate serve. It is removed when the version stops being champion."""
ENCODER_TAG = "tuned_encoder"
"""The id of the encoder that a version carries. Absent where it uses the deployment's own."""
REFUSED = "refused"
"""The tag in which a worker says why it will not serve a version."""
MOVE_TAG = "move."


class Version(BaseModel):
    version: str
    created: datetime
    passed: bool
    verdict: str
    aliases: list[str]
    tags: dict[str, str]
    run_id: str
    source: str = Field(exclude=True)

    @classmethod
    def of(cls, found: dict[str, Any]) -> Self:
        tags = mapped(found.get("tags"))
        return cls(
            version=found["version"],
            created=datetime.fromtimestamp(int(found["creation_timestamp"]) / 1000, UTC),
            passed=tags.get("passed") == "true",
            verdict=found.get("description", ""),
            aliases=found.get("aliases", []),
            tags=tags,
            run_id=found.get("run_id", ""),
            source=found.get("source", ""),
        )

    @property
    def objection(self) -> str | None:
        """Why the gate forbids serving it, unless somebody has overridden that."""
        if self.passed or self.tags.get(OVERRIDE, "").strip():
            return None
        return (
            f"Model {self.version} failed the gate and has no `{OVERRIDE}` tag. {self.verdict} To serve it "
            f"anyway, run `talentloop models promote {self.version} --reason WHY`, or add the tag in MLflow."
        )


class Move(BaseModel):
    """One change of champion."""

    format: Literal[1] = 1
    at: datetime
    action: Literal["promote", "rollback"]
    version: str
    previous: str
    by: str
    reason: str | None = None


class State(BaseModel):
    champion: str = COLD_START
    challenger: str | None = None
    moves: list[Move] = []
    """Oldest first."""
    deleted: bool = False
    """Whether the champion's version was deleted in MLflow."""

    @classmethod
    def of(cls, model: dict[str, Any]) -> Self:
        aliases = {alias["alias"]: alias["version"] for alias in model.get("aliases", [])}
        tags = sorted(mapped(model.get("tags")).items())
        return cls(
            champion=aliases.get("champion", COLD_START),
            challenger=aliases.get("challenger"),
            moves=[Move.model_validate_json(value) for key, value in tags if key.startswith(MOVE_TAG)],
        )

    @property
    def recorded(self) -> str:
        """The champion according to the last move on record."""
        return self.moves[-1].version if self.moves else COLD_START

    @property
    def unrecorded(self) -> bool:
        """Whether the alias was moved in MLflow itself since the last move on record."""
        return self.champion != self.recorded

    @property
    def lineage(self) -> list[str]:
        """The champion last, and before it the versions to which rollbacks would return."""
        line = [COLD_START]
        for move in self.moves:
            if move.action == "rollback" and move.version in line:
                while line[-1] != move.version:
                    line.pop()
            elif line[-1] != move.version:
                line.append(move.version)
        return line if line[-1] == self.champion else [*line, self.champion]

    def reason_for(self, version: str) -> str | None:
        """The reason that was given when this version was last promoted."""
        promotions = (m for m in reversed(self.moves) if m.version == version and m.action == "promote")
        return next((move.reason for move in promotions), None)
