import asyncio
from contextlib import suppress
from functools import partial
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.consumer import Chunk, ConsumerLoop, consume
from talentloop.infra.kafka.publisher import Publisher


@given(st.lists(st.integers(0, 9), max_size=30), st.integers(1, 4), st.integers(1, 4), st.integers(0, 40))
def test_records_are_acknowledged_in_order_and_none_before_it_is_written(turns, batch, at_once, failing):
    written, acknowledged, running = set(), [], []

    async def process(records):
        running.append(records)
        assert len(running) <= at_once
        for record in records:
            for _ in range(turns[record.offset]):
                await asyncio.sleep(0)
            if record.offset == failing:
                raise LookupError
            written.add(record.offset)
        running.remove(records)

    def acknowledge(offset):
        assert offset in written
        acknowledged.append(offset)

    async def main():
        loop = ConsumerLoop(process, batch, at_once)
        for offset in range(len(turns)):
            loop.put(Chunk([SimpleNamespace(offset=offset, value=b"x")], partial(acknowledge, offset)))
        task = asyncio.create_task(loop.run())
        while loop.busy and not task.done():
            await asyncio.sleep(0)
        task.cancel()
        with suppress(asyncio.CancelledError, LookupError):
            await task

    asyncio.run(main())
    assert acknowledged == list(range(len(turns) if failing >= len(turns) else failing - failing % batch))


async def test_a_record_that_failed_is_the_first_that_the_next_consumer_gets(settings):
    kafka.ensure_topics(settings)
    topic, handled = settings.topics.queries, []
    async with Publisher(settings) as publisher:
        await publisher.publish([(topic, "key", b"%d" % n, [("n", b"%d" % n)]) for n in range(6)])
        assert await publisher.has_topic(topic)
        assert not await publisher.has_topic(f"{topic}-absent")

    async def handle(failing, record):
        handled.append(dict(record.headers)["n"])
        if record.value == failing:
            raise LookupError

    for failing in (b"2", b"5"):
        with pytest.raises(LookupError):
            await consume(settings, f"{settings.namespace}.test", topic, partial(handle, failing), at_once=1)
    assert b"".join(handled) == b"0122345"
