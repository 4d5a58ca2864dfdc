"""The runner and Faust together, on a real broker, with handlers that misbehave."""

import asyncio
import json
import random
from contextlib import closing

import pytest
from kafka import KafkaProducer
from kafka.admin import ConfigResource, ConfigResourceType

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.connection import client_config, connection
from talentloop.schemas import limits
from talentloop.schemas.dead_letter import DeadLetter
from talentloop.schemas.errors import Unavailable
from talentloop.schemas.events import encode
from talentloop.streams.app import consume
from talentloop.streams.runtime import faust_app
from talentloop.streams.runtime.runner import Broken, Runner
from talentloop.streams.runtime.tenancy import Tenancy


class Sink:
    def __init__(self, world, fails=lambda person: False):
        self.world, self.fails = world, fails
        self.written, self.calls, self.down = [], 0, False

    async def __call__(self, batch):
        self.calls += 1
        if self.down:
            raise Unavailable("down")
        people = [event.candidate.id for event, _ in batch]
        if any(map(self.fails, people)):
            raise RuntimeError("private words")
        self.written += people

    def running(self, settings=None, **others):
        settings = settings or self.world.settings
        handlers = {"candidates": self} | others
        topics = {getattr(settings.topics, name): handler for name, handler in handlers.items()}
        tenancy = Tenancy(self.world.client, settings)
        runners = {
            topic: Runner(topic, h, self.world.publisher, tenancy, settings) for topic, h in topics.items()
        }
        return self.world.running(consume(settings, runners))


def letters(settings):
    records = kafka.read(settings, kafka.held(settings, [settings.topics.dead_letters]))
    return [DeadLetter.model_validate_json(record.value) for record in records]


def producer(world, **options):
    return closing(KafkaProducer(**client_config(world.settings), **options))


def with_streams(settings, **changes):
    return settings.model_copy(update={"streams": settings.streams.model_copy(update=changes)})


async def test_bad_records_become_dead_letters_while_their_neighbours_go_on(bare):
    good = json.loads(encode(bare.upsert("a")))
    bad = {
        b"{not json": "Invalid JSON",
        b"\xff\xfe\x00": "Invalid JSON",
        b"[" * 100_000: "Invalid JSON",
        None: "candidate.erased",
        b" " * (limits.EVENT_BYTES + 1): "shorten it",
        json.dumps(good | {"at": "2199-01-01T00:00Z"}).encode(): "a day ahead",
        json.dumps(
            good | {"candidate": {"id": "x", "years_experience": "many"}}
        ).encode(): "years_experience",
        encode(bare.did("click", "a", "j")): "belongs on",
    }
    with producer(bare) as sender:
        for number, value in enumerate(bad):
            sender.send(bare.settings.topics.candidates, value, b"k")
            sender.send(bare.settings.topics.candidates, encode(bare.upsert(f"c{number}")), b"k")
        sender.flush()
    sink = Sink(bare)
    async with sink.running():
        await bare.caught_up()
    assert sink.written == [f"c{number}" for number in range(len(bad))]
    for letter, (value, reason) in zip(letters(bare.settings), bad.items(), strict=True):
        assert letter.original == (value or b"")
        assert reason in letter.reason


async def test_nothing_is_committed_until_a_sink_that_is_down_has_it(bare):
    sink = Sink(bare)
    sink.down = True
    await bare.send(*(bare.upsert(f"c{n}") for n in range(20)))
    async with sink.running():
        await bare.until(lambda: sink.calls > 3)
    assert await bare.lag() == 20
    async with sink.running():
        await bare.until(lambda: sink.calls > 6)
        sink.down = False
        await bare.caught_up()
    assert len(set(sink.written)) == 20
    assert not letters(bare.settings)


async def test_a_later_batch_is_never_committed_past_an_unfinished_one(bare):
    release, written = asyncio.Event(), []

    async def first_is_slow(batch):
        if batch[0][1][2] == 0:
            await release.wait()
        written.extend(batch)

    await bare.send(*(bare.upsert("a") for _ in range(30)))
    async with Sink(bare).running(with_streams(bare.settings, batch=10), candidates=first_is_slow):
        await bare.until(lambda: written)
        await asyncio.sleep(0.6)
        assert await bare.lag() == 30
        release.set()
        await bare.caught_up()
    assert len(written) == 30


async def test_one_valid_event_that_fails_is_set_aside_and_its_words_stay_out_of_the_log(bare, caplog):
    sink = Sink(bare, fails=lambda person: person == "c7")
    await bare.send(*(bare.upsert(f"c{n}") for n in range(20)))
    async with sink.running():
        await bare.caught_up()
    assert len(set(sink.written)) == 19
    assert [letter.key for letter in letters(bare.settings)] == ["c7"]
    (logged,) = [record for record in caplog.records if record.levelname == "ERROR"]
    assert "RuntimeError" in repr(vars(logged))
    assert not logged.exc_info


async def test_no_number_of_failing_events_stops_the_worker(bare):
    await bare.send(*(bare.upsert("a") for _ in range(50)), bare.upsert("b"))
    sink = Sink(bare, fails=lambda person: person == "a")
    async with sink.running() as task:
        await bare.caught_up()
        assert not task.done()
    assert (sink.written, len(letters(bare.settings))) == (["b"], 50)


async def test_a_dead_letter_too_large_for_its_topic_is_cut_to_fit(bare):
    with kafka.admin(bare.settings) as admin:
        small = ConfigResource(
            ConfigResourceType.TOPIC, bare.settings.topics.dead_letters, {"max.message.bytes": "20000"}
        )
        admin.alter_configs([small])
    await bare.publisher.publish(
        [(bare.settings.topics.candidates, "k", random.Random(0).randbytes(500_000).hex().encode())]
    )
    async with Sink(bare).running():
        await bare.caught_up()
    (letter,) = letters(bare.settings)
    assert letter.cut
    assert 1000 < len(letter.value) < 40_000


async def test_aborted_transactions_are_not_read_and_their_gaps_are_no_lag(bare):
    sink = Sink(bare)
    with producer(bare, transactional_id=bare.settings.namespace) as sender:
        sender.init_transactions()
        for number in range(12):
            sender.begin_transaction()
            sender.send(bare.settings.topics.candidates, encode(bare.upsert(f"c{number}")), b"k")
            sender.flush()
            sender.abort_transaction() if number % 2 else sender.commit_transaction()
    async with sink.running():
        await bare.caught_up()
    assert sink.written == [f"c{number}" for number in range(0, 12, 2)]


async def test_every_codec_is_read(bare):
    codecs, sink = ["gzip", "lz4", "snappy", "zstd"], Sink(bare)
    for codec in codecs:
        with producer(bare, compression_type=codec) as sender:
            sender.send(bare.settings.topics.candidates, encode(bare.upsert(codec, summary="a " * 999))).get(
                30
            )
    async with sink.running():
        await bare.caught_up()
    assert sorted(sink.written) == codecs


async def test_an_import_that_is_stuck_holds_up_no_live_update(bare):
    live, imports = Sink(bare), Sink(bare)
    imports.down = True
    topic = bare.settings.topics.imports
    await bare.publisher.publish((topic, str(n), encode(bare.upsert(f"i{n}"))) for n in range(2000))
    async with live.running(with_streams(bare.settings, batch=10), imports=imports):
        await bare.until(lambda: imports.calls)
        await bare.send(bare.upsert("live"))
        await bare.until(lambda: live.written)
        imports.down = False
        await bare.caught_up()
    assert len(set(imports.written)) == 2000


async def test_a_consumer_that_reads_nothing_while_events_wait_is_stopped(bare, monkeypatch):
    monkeypatch.setattr(Runner, "full", True)
    await bare.send(bare.upsert("a"))
    async with Sink(bare).running(with_streams(bare.settings, stall_seconds=1)) as task:
        with pytest.raises(Broken, match="none was read"):
            await task


def test_a_password_for_tls_is_never_sent_without_it(settings):
    secured = settings.kafka.model_copy(update={"security_protocol": "SASL_SSL", "username": "u"})
    credentials = faust_app._credentials(connection(settings.model_copy(update={"kafka": secured})))
    assert credentials.protocol.value == "SASL_SSL"
    assert credentials.ssl_context.check_hostname
