"""What lies where in a home."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from talentloop.infra.settings import ADDRESSES_FILE

Progress = Callable[[str], None]


def silent(message: str) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def addresses(self) -> Path:
        """Absent while the deployment is down, when its ports may be someone else's."""
        return self.path / ADDRESSES_FILE

    @property
    def wiring(self) -> Path:
        return self.path / "wiring.json"

    @property
    def api_key(self) -> Path:
        return self.path / "api_key"

    @property
    def kafka_properties(self) -> Path:
        """For Kafka's own command-line tools."""
        return self.path / "kafka.properties"

    @property
    def run(self) -> Path:
        return self.path / "run"

    @property
    def erasures_due(self) -> Path:
        """Present from a restore until the home's erasures have been applied to the restored data."""
        return self.path / "erasures.due"

    @property
    def services(self) -> Path:
        """One folder for each service, which holds its configuration and, in `data`, its data."""
        return self.path / "services"

    def log(self, name: str) -> Path:
        return self.path / "logs" / f"{name}.log"

    def create(self) -> None:
        for folder in (self.path, self.services, self.run, self.path / "logs"):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    @contextmanager
    def locked(self, progress: Progress) -> Iterator[None]:
        """One command at a time starts, stops or copies a home. The holder may lock it again."""
        self.create()
        with exclusive(self.run / "command.lock", progress):
            yield


@contextmanager
def exclusive(path: Path, progress: Progress) -> Iterator[None]:
    lock = FileLock(path, is_singleton=True)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        progress(f"Waiting for another talentloop command, which holds {path}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def write_private(path: Path, text: str) -> None:
    """Mode 0600 from the first byte, and a reader sees the old file or the new one, whole."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


def write_lines(path: Path, values: Mapping[str, object], separator: str) -> None:
    write_private(path, "".join(f"{key}{separator}{value}\n" for key, value in values.items()))
