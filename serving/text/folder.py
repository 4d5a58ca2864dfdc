"""Folders of model files: their versioned description, and the digest that names their contents."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

WEIGHTS = Path(__file__).parent / "weights"
FORMAT = 1


def description(path: Path) -> dict[str, Any]:
    """Read a model's JSON description, refusing a format that this build does not know."""
    if not path.is_file():
        raise FileNotFoundError(
            f"{path.parent} holds no {path.name}, so it is not a model of this kind. "
            "Name a folder that talentloop's training wrote, or leave the setting out to use the shipped model."
        )
    found: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    if found.get("format") != FORMAT:
        raise ValueError(
            f"{path} has format {found.get('format')}, and this build reads format {FORMAT}. "
            "Upgrade talentloop, or train the model again."
        )
    return found


def digest(files: Iterable[Path]) -> str:
    """Twelve hex digits that change whenever the contents of any of the files do."""
    total = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:12]
