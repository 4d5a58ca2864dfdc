"""A local deployment's record of erasures, kept apart from its services so that it outlasts a restore."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from talentloop.infra.settings import ADDRESSES_FILE, Settings
from talentloop.schemas.events import CandidateErased, CandidateRestored

FILE = "erasures.jsonl"
Erasure = CandidateErased | CandidateRestored
_ERASURE: TypeAdapter[Erasure] = TypeAdapter(Erasure)


def record(settings: Settings, events: Iterable[object]) -> None:
    """Returns once the erasures and restorations among `events` are on disk. Does nothing on a cluster."""
    erasures = [event for event in events if isinstance(event, Erasure)]
    if erasures and (settings.home / ADDRESSES_FILE).exists():
        append(settings.home, erasures)


def append(home: Path, erasures: Iterable[Erasure]) -> None:
    # Each record opens its own line, so one that a crash cut short cannot spoil the next.
    lines = "".join(f"\n{erasure.model_dump_json()}" for erasure in erasures).encode()
    with open(home / FILE, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(lines)
        file.flush()
        os.fsync(file.fileno())


def recorded(home: Path) -> list[Erasure]:
    path = home / FILE
    erasures = []
    for line in dict.fromkeys(path.read_bytes().split(b"\n") if path.exists() else ()):
        with suppress(ValidationError):  # Cut short, so its event was delivered and recorded again.
            erasures.append(_ERASURE.validate_json(line))
    return erasures
