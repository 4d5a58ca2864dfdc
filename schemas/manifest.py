"""What one model version holds."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

COLD_START = "0"
"""The version that ships with the build, and is in no registry."""
MANIFEST_FILE = "manifest.json"
L1_FILE = "l1.onnx"

# No path can leave the version's folder.
File = Annotated[str, StringConstraints(pattern=r"^((encoder|l2)/)?\w[\w.-]*$")]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Blend(Part):
    """The final score is `l1 + l2_weight * l2`, squeezed into [0, 1] about `centre`."""

    l2_weight: float = Field(ge=0)
    centre: float
    spread: float = Field(gt=0)


class Manifest(Part):
    format: Literal[1] = 1
    trained: datetime | None = None
    features: dict[str, float]
    """L1's inputs in order, each with the typical value that contributions are measured from."""
    attributes: list[str] = []
    """The attributes that those features read, case-folded."""
    fusion: dict[str, float] | None = None
    """A weight for each of fusion's terms; None is reciprocal rank fusion."""
    orders_the_rest: bool = False
    """Whether the model alone orders those who miss a must. If not, they are served by how far they miss."""
    blend: Blend
    encoder: str
    l2: str
    files: dict[File, str] = {}
    """The SHA-256 of every other file. Without `encoder/` or `l2/` files, the deployment's model serves."""

    def holds(self, part: Literal["encoder", "l2"]) -> bool:
        return any(name.startswith(f"{part}/") for name in self.files)
