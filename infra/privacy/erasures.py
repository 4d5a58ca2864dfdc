"""A local deployment's erasures, deleted tenants and revoked keys, in files that outlast a restore."""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from talentloop.infra.settings import ADDRESSES_FILE, Settings
from talentloop.infra.stores.ids import split
from talentloop.infra.stores.state.order import NEVER, moment
from talentloop.infra.stores.state.person import PersonState
from talentloop.schemas.events import CandidateErased, CandidateRestored

FILE = "erasures.jsonl"
KEYS_FILE = "revoked_keys.txt"
TENANTS_FILE = "deleted_tenants.txt"
Erasure = CandidateErased | CandidateRestored
_ERASURE: TypeAdapter[Erasure] = TypeAdapter(Erasure)


def record(settings: Settings, events: Iterable[object]) -> None:
    """Returns once the erasures and restorations among `events` are on disk. Does nothing on a cluster."""
    erasures = [event for event in events if isinstance(event, Erasure)]
    if erasures and _is_local(settings):
        append(settings.home, erasures)


def record_spread(settings: Settings, joined: Iterable[PersonState]) -> None:
    """Erasures that came through a merge, which a backup from before the merge knows nothing of."""
    erased = ((*split(person.id), moment(person.erased[0])) for person in joined if person.erased != NEVER)
    events = (
        CandidateErased(type="candidate.erased", id="merged", at=at, tenant=tenant, candidate_id=person)
        for tenant, person, at in erased
    )
    record(settings, events)


def append(home: Path, erasures: Iterable[Erasure]) -> None:
    _append(home / FILE, (erasure.model_dump_json() for erasure in erasures))


def recorded(home: Path) -> list[Erasure]:
    erasures = []
    for line in _lines(home / FILE):
        with suppress(ValidationError):  # Cut short, so its event was delivered and recorded again.
            erasures.append(_ERASURE.validate_json(line))
    # A deleted tenant's must not reach a namesake.
    deleted = deleted_tenants(home)
    return [one for one in erasures if one.tenant not in deleted or one.at > deleted[one.tenant]]


def record_deleted_tenant(settings: Settings) -> None:
    if _is_local(settings):
        _append(settings.home / TENANTS_FILE, [f"{settings.tenant} {datetime.now(UTC).isoformat()}"])


def deleted_tenants(home: Path) -> dict[str, datetime]:
    """When each was last deleted."""
    deleted = {}
    for line in _lines(home / TENANTS_FILE):
        with suppress(ValueError):  # Cut short, so the deletion failed and was run again.
            name, at = line.decode().split()
            deleted[name] = datetime.fromisoformat(at).replace(tzinfo=UTC)
    return deleted


def any_recorded(home: Path) -> bool:
    return any(_lines(home / name) for name in (FILE, KEYS_FILE, TENANTS_FILE))


def record_revoked_key(settings: Settings, key_id: str) -> None:
    if _is_local(settings):
        _append(settings.home / KEYS_FILE, [key_id])


def revoked_keys(home: Path) -> set[str]:
    return {line.decode() for line in _lines(home / KEYS_FILE)}


def _is_local(settings: Settings) -> bool:
    return (settings.home / ADDRESSES_FILE).exists()


def _append(path: Path, lines: Iterable[str]) -> None:
    # Each record opens its own line, so one that a crash cut short cannot spoil the next.
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write("".join(f"\n{line}" for line in lines).encode())
        file.flush()
        os.fsync(file.fileno())


def _lines(path: Path) -> list[bytes]:
    return list(filter(None, dict.fromkeys(path.read_bytes().split(b"\n")))) if path.exists() else []
