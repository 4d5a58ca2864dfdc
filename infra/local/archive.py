"""A home as one zip file. The services are stopped for the copy, so they agree with each other.

It holds no key or password, nothing of Redis, which is rebuilt, and of Kafka only what is nowhere else.
"""

import os
import re
import shutil
import tempfile
import tomllib
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import tomli_w
from pydantic import BaseModel, SecretStr, ValidationError

from talentloop.infra.local import kafka_logs
from talentloop.infra.local.home import Home, Progress, silent
from talentloop.infra.local.lifecycle import as_started, down, stopped, supervisor, up
from talentloop.infra.local.upkeep import prepare_backup, wait_for_agents
from talentloop.infra.local.wiring import SERVICES, Wiring
from talentloop.infra.privacy import erasures
from talentloop.infra.settings import Settings, load_settings
from talentloop.schemas.errors import InvalidInput, Unavailable

_MANIFEST = "backup.json"
_SETTINGS = "talentloop.toml"
_KAFKA = "services/kafka/data"
_COPIED = ("services/opensearch/data", "services/mlflow/data", "models", erasures.FILE)
_REPLACED = (*(f"services/{name}/data" for name in SERVICES), "models")
_URL_WITH_LOGIN = re.compile(r"://[^/\s]*@")


class _Manifest(BaseModel):
    format: Literal[1, 2] = 2
    """Format 1 also holds all of Kafka and Redis, and the admin key."""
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
    with home.locked(progress), tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as scratch:
        folder = Path(scratch)
        was_up = supervisor(settings)
        try:
            deployment = as_started(home)[0] if was_up else up(settings, progress, ["streams"])
            progress("Waiting for the agents, and for erased people to leave the disk")
            starts = prepare_backup(deployment, folder / _KAFKA)
        finally:
            if not was_up:
                down(settings)
        with stopped(settings, progress):
            progress(f"Copying {home.path}")
            pack(home, starts, folder, progress).replace(file)


def pack(home: Home, starts: Mapping[str, int], scratch: Path, progress: Progress = silent) -> Path:
    """Zips a stopped home into `scratch`. `starts` has the first offset to keep of Kafka's partitions."""
    kafka_logs.copy_from(home.path / _KAFKA, starts, scratch / _KAFKA)
    manifest = _Manifest(made=datetime.now(UTC), namespace=Wiring.read(home).namespace)
    file = scratch / "backup.zip"
    file.touch(0o600)
    with file.open("wb") as output:
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_MANIFEST, manifest.model_dump_json())
            if (home.path / _SETTINGS).exists():
                archive.writestr(_SETTINGS, _without_secrets(home, progress))
            for root, name in ((scratch, _KAFKA), *((home.path, name) for name in _COPIED)):
                if (top := root / name).exists():
                    for path in (top, *sorted(top.rglob("*"))):
                        archive.write(path, path.relative_to(root))
        output.flush()
        os.fsync(output.fileno())
    return file


def _without_secrets(home: Home, progress: Progress) -> str:
    text = (home.path / _SETTINGS).read_text(encoding="utf-8-sig")
    tables, settings = tomllib.loads(text), load_settings({"home": home.path}, {})
    secrets = [
        (table, name)
        for table, values in tables.items()
        for name in (values if isinstance(values, dict) else ())
        if isinstance(getattr(getattr(settings, table), name), SecretStr)
        or _URL_WITH_LOGIN.search(str(values[name]))
    ]
    if not secrets:
        return text
    for table, name in secrets:
        del tables[table][name]
    progress(f"Leaving out {', '.join(map('.'.join, secrets))}: set again after a restore to a new home")
    return tomli_w.dumps(tables)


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
                    wait_for_agents(settings, patience=30)
            with stopped(settings, progress):
                if erasures.any_recorded(home.path):
                    home.erasures_due.touch()
                erasures.append(home.path, erasures.recorded(fresh))
                adopted = [_SETTINGS] if adopts_settings else []
                adopted += [home.api_key.name] if manifest.format == 1 else []
                _swap(home, fresh, (*_REPLACED, *adopted))
                wiring = Wiring.read(home)
                wiring.model_copy(update={"services": list(SERVICES), "namespace": namespace}).write(home)
        finally:
            shutil.rmtree(fresh, ignore_errors=True)
    return manifest.made


def _has_data(home: Home) -> bool:
    return any(home.services.glob("*/data/*"))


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
        raise InvalidInput(
            f"{file} is not in backup format 1 or 2. Upgrade talentloop to restore it."
        ) from None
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
