"""A home as one zip file. The services are stopped for the copy, so they agree with each other."""

import os
import shutil
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from talentloop.infra.local.home import Home, Progress, silent
from talentloop.infra.local.lifecycle import stopped, supervisor
from talentloop.infra.local.upkeep import wait_for_agents
from talentloop.infra.local.wiring import SERVICES, Wiring
from talentloop.infra.privacy import erasures
from talentloop.infra.settings import Settings, load_settings
from talentloop.schemas.errors import InvalidInput, Unavailable

_MANIFEST = "backup.json"
_SETTINGS = "talentloop.toml"
_DATA = (*(f"services/{name}/data" for name in SERVICES), "models", "api_key")
"""What a restore replaces."""


class _Manifest(BaseModel):
    format: Literal[1] = 1
    made: datetime
    namespace: str


def backup(settings: Settings, file: Path, progress: Progress = silent) -> None:
    """The file appears whole or not at all, readable by its owner alone."""
    home = Home(settings.home)
    if file.exists():
        raise InvalidInput(f"{file} exists. Name a new file, such as backup-{datetime.now(UTC):%F}.zip.")
    if not file.absolute().parent.is_dir():
        raise InvalidInput(f"There is no folder {file.absolute().parent}. Create it, or name another.")
    if not _has_data(home):
        raise InvalidInput(f"{home.path} holds no local deployment. Name one with `--home`.")
    wiring = Wiring.read(home)
    if elsewhere := [name for name in SERVICES if name not in wiring.services]:
        raise InvalidInput(
            f"This deployment uses your own {' and '.join(elsewhere)}, so a copy of its home would be "
            "incomplete. Back it up as a cluster: see docs/operations.md."
        )
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as scratch:
        partial = Path(scratch) / file.name
        partial.touch(0o600)
        with stopped(settings, progress), partial.open("wb") as output:
            progress(f"Copying {home.path}")
            manifest = _Manifest(made=datetime.now(UTC), namespace=wiring.namespace)
            with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr(_MANIFEST, manifest.model_dump_json())
                for path in _contents(home):
                    archive.write(path, path.relative_to(home.path))
            output.flush()
            os.fsync(output.fileno())
            partial.replace(file)


def restore(
    settings: Settings, file: Path, *, replace: bool = False, progress: Progress = silent
) -> datetime:
    """Returns the backup's date. The home is untouched until the whole file has been read and checked."""
    home = Home(settings.home)
    with home.locked(progress):
        if _has_data(home) and not replace:
            raise InvalidInput(
                f"{home.path} already holds a deployment. Restore into an empty home with `--home`, "
                "or pass `--replace` to discard this one's data."
            )
        fresh = home.run / "restoring"
        shutil.rmtree(fresh, ignore_errors=True)
        try:
            progress(f"Reading {file}")
            manifest = _unpack(file, fresh)
            adopts_settings = (fresh / _SETTINGS).exists() and not (home.path / _SETTINGS).exists()
            namespace = settings.namespace
            if adopts_settings and "namespace" not in settings.model_fields_set:
                namespace = load_settings({"home": fresh}, {}).namespace
            if namespace != manifest.namespace:
                raise InvalidInput(
                    f"The backup is of the namespace `{manifest.namespace}`, and this home uses "
                    f"`{namespace}`. Set TALENTLOOP_NAMESPACE={manifest.namespace}, here and for `up`."
                )
            if supervisor(settings):
                with suppress(Unavailable):  # A broken deployment is the usual reason for a restore.
                    wait_for_agents(settings, deadline=time.monotonic() + 60)
            with stopped(settings, progress):
                if erasures.recorded(home.path) or erasures.revoked_keys(home.path):
                    home.erasures_due.touch()
                erasures.append(home.path, erasures.recorded(fresh))
                _swap(home, fresh, (*_DATA, _SETTINGS) if adopts_settings else _DATA)
                wiring = Wiring.read(home)
                wiring.model_copy(update={"services": list(SERVICES), "namespace": namespace}).write(home)
        finally:
            shutil.rmtree(fresh, ignore_errors=True)
    return manifest.made


def _has_data(home: Home) -> bool:
    return any(home.services.glob("*/data/*"))


def _contents(home: Home) -> Iterator[Path]:
    for name in (*_DATA, _SETTINGS, erasures.FILE):
        if (path := home.path / name).exists():
            yield from (path, *sorted(path.rglob("*")))


def _unpack(file: Path, folder: Path) -> _Manifest:
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = _Manifest.model_validate_json(archive.read(_MANIFEST))
            needed = sum(member.file_size for member in archive.infolist())
            if needed > (free := shutil.disk_usage(folder.parent).free):
                raise InvalidInput(f"{file} unpacks to {needed >> 20} MB, and {free >> 20} MB are free.")
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError) as error:
        raise InvalidInput(f"{file} is damaged, or not made by `talentloop backup`: {error}") from None
    except ValidationError:
        raise InvalidInput(f"{file} is not in backup format 1. Upgrade talentloop to restore it.") from None
    for path in folder.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    return manifest


def _swap(home: Home, fresh: Path, names: tuple[str, ...]) -> None:
    """Renames only, which keeps the moment short in which the home is half of each."""
    for number, name in enumerate(names):
        target = home.path / name
        target.parent.mkdir(mode=0o700, exist_ok=True)
        if target.exists():
            shutil.move(target, fresh / f"discarded-{number}")
        if (fresh / name).exists():
            shutil.move(fresh / name, target)
