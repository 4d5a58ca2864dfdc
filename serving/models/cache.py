"""The model versions that this machine holds on disk."""

import asyncio
import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from talentloop.infra.mlflow.registry import Registry, Version
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import NotFound, Unavailable
from talentloop.schemas.manifest import COLD_START, MANIFEST_FILE
from talentloop.schemas.scope import DEFAULT_TENANT
from talentloop.serving.models.version import Model, Refused, corrupt, read_manifest

MANIFEST_TAG = "manifest_sha256"
KEPT = 8


class ModelCache:
    """Processes may share it: a folder appears whole or not at all, and is named after its contents."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._root = _root(settings)
        self._last_good = self._root / "serving"

    async def get(self, registry: Registry, number: str) -> Model:
        """Fetch, verify and load a version, whatever the gate said of it."""
        if number == COLD_START and self._settings.tenant != DEFAULT_TENANT:
            deployment = ModelCache(self._settings.for_tenant(DEFAULT_TENANT))
            return (await deployment.serving(registry.of(DEFAULT_TENANT))).inherited()
        if number == COLD_START:
            return await asyncio.to_thread(Model.cold_start, self._settings)
        version = await registry.version(number)
        digest = version.tags.get(MANIFEST_TAG, "")
        if not digest.isalnum():
            raise Refused(f"Model {number} was not registered by talentloop. Promote one that was.")
        folder = self._root / f"{version.version}-{digest[:16]}"
        if folder.exists():
            with suppress(Refused):  # our copy may be what is damaged
                return await asyncio.to_thread(Model.load, version.version, folder, self._settings)
        await self._download(registry, version, digest, folder)
        return await asyncio.to_thread(Model.load, version.version, folder, self._settings)

    async def serving(self, registry: Registry) -> Model:
        """The version that workers serve, which is an earlier one if they refuse the champion."""
        async for version in registry.servable(await registry.state(), refused=True):
            if version is None:
                break
            with suppress(Refused, NotFound):
                return await self.get(registry, version.version)
        return await self.get(registry, COLD_START)

    def kept(self, version: str) -> Model | None:
        folders = sorted(self._root.glob(f"{version}-*"), key=os.path.getmtime)
        return Model.load(version, folders[-1], self._settings) if folders else None

    def last_good(self) -> Model | None:
        """What was serving when this machine last looked. Raises Refused if it no longer loads."""
        name = self._last_good.read_text() if self._last_good.exists() else ""
        return Model.load(name.partition("-")[0], self._root / name, self._settings) if name else None

    def remember(self, model: Model | None) -> None:
        """None is version 0."""
        folder = model.folder if model else None
        self._root.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=self._root, prefix=".", delete=False) as file:
            file.write(folder.name if folder else "")
            file.flush()
            os.fsync(file.fileno())
        os.replace(file.name, self._last_good)
        with suppress(FileNotFoundError):  # another process is tidying too
            for old in sorted(self._root.glob("[0-9]*"), key=os.path.getmtime)[:-KEPT]:
                if old != folder:
                    shutil.rmtree(old, ignore_errors=True)

    def clear(self) -> None:
        shutil.rmtree(self._root, ignore_errors=True)

    async def _download(self, registry: Registry, version: Version, digest: str, folder: Path) -> None:
        self._root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._root, prefix=".") as scratch:
            fresh = Path(scratch) / "fresh"

            async def fetch(name: str, expected: str) -> None:
                try:
                    content = await registry.mlflow.download(version.source, name)
                except NotFound:
                    raise corrupt(version.version, name) from None
                if hashlib.sha256(content).hexdigest() != expected:
                    raise corrupt(version.version, name)
                (fresh / name).parent.mkdir(parents=True, exist_ok=True)
                (fresh / name).write_bytes(content)

            await fetch(MANIFEST_FILE, digest)
            for name, expected in read_manifest(version.version, fresh).files.items():
                await fetch(name, expected)
            _install(fresh, folder)


def cached_tenants(settings: Settings) -> list[str]:
    """The tenants besides `default` of which this machine holds a version."""
    prefix = f"{settings.namespace}."
    return [folder.name.removeprefix(prefix) for folder in (settings.home / "models").glob(f"{prefix}*")]


def load_version(settings: Settings, version: str) -> Model:
    """Any version, whatever the gate said; from disk while MLflow is down. Blocks, so call it in a thread."""

    async def fetch() -> Model:
        async with Registry(settings) as registry:
            return await cache.get(registry, version)

    cache = ModelCache(settings)
    try:
        return asyncio.run(fetch())
    except Unavailable:
        if kept := cache.kept(version):
            return kept
        raise


def _root(settings: Settings) -> Path:
    own = "" if settings.tenant == DEFAULT_TENANT else f".{settings.tenant}"
    return settings.home / "models" / f"{settings.namespace}{own}"


def _install(fresh: Path, folder: Path) -> None:
    try:
        fresh.rename(folder)
    except OSError:
        # It is there already, and may be in use: mend it a file at a time.
        for path in [path for path in fresh.rglob("*") if path.is_file()]:
            target = folder / path.relative_to(fresh)
            target.parent.mkdir(exist_ok=True)
            path.replace(target)
