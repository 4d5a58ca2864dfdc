"""A stopped Kafka's data, less the records that a backup must not hold. Every offset stays as it was.

A partition is a folder of segments, each named after its first offset and holding batches of records. Kafka
rebuilds the indexes beside them.
"""

import shutil
import struct
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

from kafka.record.default_records import DefaultRecordBatchBuilder

_BATCH = struct.Struct(">qi11xi")
"""A batch's first offset, its length after those twelve bytes, and its last offset's distance from the first."""
_SEGMENT_BYTES = 2**29


def write_records(records: Iterable[Any], folder: Path) -> None:
    """Segments that hold just these consumed records, under `folder`."""
    segments: dict[Path, Path] = {}
    for record in records:
        partition = folder / f"{record.topic}-{record.partition}"
        if partition not in segments or segments[partition].stat().st_size > _SEGMENT_BYTES:
            partition.mkdir(parents=True, exist_ok=True)
            segments[partition] = partition / _segment_name(record.offset)
        batch = DefaultRecordBatchBuilder(2, 0, False, -1, -1, -1, batch_size=0)
        batch.append(0, record.timestamp, record.key, record.value, [])
        with segments[partition].open("ab") as segment:
            segment.write(struct.pack(">q", record.offset) + batch.build()[8:])


def copy_from(data: Path, starts: Mapping[str, int], folder: Path) -> None:
    """Copies `data` to `folder`, and of each partition in `starts` only the batches that reach its offset."""
    for source in data.iterdir():
        target = folder / source.name
        if source.name in starts:
            target.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / "partition.metadata", target / "partition.metadata")
            _copy_tail(source, starts[source.name], target)
        elif source.is_file():
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        elif not source.name.endswith("-delete"):  # A topic that was deleted a moment ago.
            shutil.copytree(source, target)


def _copy_tail(source: Path, start: int, target: Path) -> None:
    copied = False
    for path in sorted(source.glob("*.log")):
        with path.open("rb") as segment:
            if (
                first := next((first for first, last in _batches(segment) if last >= start), None)
            ) is not None:
                with (target / _segment_name(first)).open("wb") as tail:
                    shutil.copyfileobj(segment, tail)
                copied = True
    if not copied:
        (target / _segment_name(start)).touch()


def _batches(segment: BinaryIO) -> Iterator[tuple[int, int]]:
    """Each batch's first and last offset, with the file placed at that batch."""
    position = 0
    while len(header := segment.read(_BATCH.size)) == _BATCH.size:
        first, length, distance = _BATCH.unpack(header)
        if length <= 0:  # What a hard kill left of a write.
            return
        segment.seek(position)
        yield first, first + distance
        position = segment.seek(position + 12 + length)


def _segment_name(offset: int) -> str:
    return f"{offset:020}.log"
