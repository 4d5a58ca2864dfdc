from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st
from kafka.record import MemoryRecords

from talentloop.infra.local import kafka_logs


def write(folder, offsets):
    records = (
        SimpleNamespace(topic="t", partition=0, offset=n, timestamp=1000 + n, key=b"k", value=b"text %d" % n)
        for n in offsets
    )
    kafka_logs.write_records(records, folder)


def held(partition):
    segments = [MemoryRecords(path.read_bytes()) for path in sorted(partition.glob("*.log"))]
    batches = [batch for segment in segments for batch in iter(segment.next_batch, None)]
    assert all(batch.validate_crc() for batch in batches)
    return [(record.offset, record.timestamp, record.value) for batch in batches for record in batch]


@given(st.integers(0, 12), st.sampled_from([b"", b"\0" * 40]))
def test_a_copy_holds_just_the_records_from_its_start_and_goes_on_from_the_same_offset(
    tmp_path_factory, start, torn
):
    data, copy = tmp_path_factory.mktemp("data"), tmp_path_factory.mktemp("copy")
    write(data, range(5))
    write(data, range(5, 12))
    (data / "t-0/partition.metadata").write_text("topic_id: x")
    if start == 12:
        with max(data.glob("t-0/*.log")).open("ab") as last:
            last.write(torn)
    kafka_logs.copy_from(data, {"t-0": start}, copy)
    assert held(copy / "t-0") == [(n, 1000 + n, b"text %d" % n) for n in range(start, 12)]
    assert int(min(copy.glob("t-0/*.log")).stem) == start
