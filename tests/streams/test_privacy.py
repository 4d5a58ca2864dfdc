import asyncio
import math
import struct
from datetime import UTC, datetime, timedelta

import pytest

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.dead_letters import DeadLetters
from talentloop.infra.privacy import rights
from talentloop.infra.stores.state.departures import is_unlinked
from talentloop.schemas.errors import NotFound
from talentloop.schemas.events import encode

TRACES = ("sam-1", "sam-2", "Glassblower", "moving abroad")


def life_of_sam(world):
    like = {"like": ["sam-1"], "preferences": {"title": "Glassblower"}, "wanted": "Glassblower"}
    return [
        world.upsert("sam-1", name="Sam Doe", title="Glassblower"),
        world.upsert("sam-2", name="Sam Doe"),
        world.upsert("kim"),
        world.event("candidate.merged", candidate_id="sam-2", into="sam-1"),
        world.job("j", "Chef"),
        world.page("s1", ["kim", "sam-1", "sam-2"], job_id="j", filters={"candidate_ids": ["kim", "sam-1"]}),
        world.page("s2", ["kim"], filters={"exclude_ids": ["sam-2"]}, **like),
        world.did("hire", "sam-1", search_id="s1", id="sam-1-hired"),
        world.did("reject", "sam-2", "j", reason="moving abroad"),
        world.did("shortlist", "kim", "j"),
        world.did("contact", "kim", search_id="s2"),
    ]


@pytest.mark.parametrize("order", ["erased last", "erased first", "replayed", "at once"])
async def test_an_erased_person_and_their_duplicates_leave_no_trace(world, order):
    life = life_of_sam(world)
    erasure = world.event("candidate.erased", candidate_id="sam-1")
    if order == "at once":
        await asyncio.gather(*map(world.handle, [*life, erasure]))
    else:
        await world.handle(*([] if order == "erased first" else life), erasure)
        await world.handle(*([] if order == "erased last" else reversed(life)))
    held = "".join([await world.in_index(name) for name in ("decisions", "feedback", "searches")])
    held += await world.in_redis()
    assert [trace for trace in TRACES if trace in held] == []
    assert "Sam Doe" not in await world.in_index("profiles")
    assert await world.searchable() == {"kim"}
    assert await world.verdicts("j") == (["kim"], [])
    (page,) = await world.stores.decisions.find(searches=["s1"])
    assert [is_unlinked(person) for person in page.candidates] == [False, True, True]
    assert [math.isnan(value) for value in struct.unpack("<3f", page.features)] == [False, True, True]
    assert await world.stores.feedback.count() == 4


async def test_after_a_restore_only_new_rows_name_the_person(world):
    old = [world.page("old", ["a"]), world.did("reject", "a", "j")]
    await world.handle(
        *(world.event(f"candidate.{kind}", candidate_id="a") for kind in ("erased", "restored"))
    )
    await world.handle(*old, world.page("new", ["a"]), world.did("shortlist", "a", "k"))
    assert [page.search_id for page in await world.stores.decisions.find(candidates=["a"])] == ["new"]
    assert [await world.verdicts(job) for job in "jk"] == [([], []), (["a"], [])]


async def test_an_export_has_all_on_one_person_and_nothing_on_another(world):
    await world.handle(*life_of_sam(world))
    export = await rights.export(world.stores, world.settings, "sam-1")
    assert (export.profile.name, export.duplicates) == ("Sam Doe", ["sam-2"])
    assert [record["action"] for record in export.feedback] == ["hire", "reject"]
    assert [(row.rank, row.features, row.named_in) for row in export.searches] == [
        (2, {"years": 2}, ["candidate_ids"]),
        (3, {"years": 3}, ["candidate_ids"]),
        (None, {}, ["like", "exclude_ids"]),
    ]
    assert "kim" not in export.model_dump_json()
    assert "Glassblower" not in (await rights.export(world.stores, world.settings, "kim")).model_dump_json()
    with pytest.raises(NotFound):
        await rights.export(world.stores, world.settings, "nobody")


async def test_a_receipt_comes_once_the_person_is_gone_and_promises_thirty_days_at_most(world):
    await world.handle(world.upsert("a"))
    assert not (await rights.erase(world.stores, world.settings, "b", wait=0)).done
    async with world.running():
        receipt = await rights.erase(world.stores, world.settings, "a", wait=60)
        assert await world.searchable() == set()
    assert receipt.done
    assert receipt.had_profile
    assert timedelta(days=29) < receipt.kafka_copies_expire_by - datetime.now(UTC) <= timedelta(days=30)


async def test_retention_deletes_old_searches_feedback_and_their_counts(world):
    long_ago = -800 * 86_400
    await world.handle(world.page("old", ["a"], long_ago), world.did("reject", "a", "j", long_ago))
    await world.handle(world.page("new", ["b"]), world.did("reject", "b", "j"))
    await world.agents.expire()
    assert [page.search_id async for page in world.stores.decisions.scan()] == ["new"]
    assert [record.candidate_id async for record in world.stores.feedback.scan()] == ["b"]
    assert [*await world.stores.searches.get(["old", "new"])] == ["new"]
    assert (await world.verdicts("j")).rejected == ["b"]


async def test_a_shorter_retention_reaches_topics_that_exist(bare):
    shorter = bare.settings.retention.model_copy(update={"kafka_days": 3})
    kafka.enforce_retention(bare.settings.model_copy(update={"retention": shorter}))
    await bare.until(lambda: kafka.longest_retention(bare.settings) == timedelta(days=4))


async def test_a_replay_sends_what_can_succeed_once_and_nothing_on_an_erased_person(world):
    misplaced = [(person, encode(world.upsert(person, title="Chef"))) for person in ("a", "erased")]
    letters = DeadLetters(world.stores, world.settings)
    async with world.running():
        records = [*misplaced, ("b", b"nonsense")]
        await world.publisher.publish((world.settings.topics.jobs, *record) for record in records)
        await world.send(world.event("candidate.erased", candidate_id="erased"))
        await world.caught_up()
        assert len((await rights.export(world.stores, world.settings, "erased")).dead_letters) == 1
        replay = await letters.replay()
        await world.caught_up()
    assert (len(replay.sent), len(replay.left)) == (1, 2)
    assert await world.searchable() == {"a"}
    assert {d.key: d.value for d in (await letters.newest(10))[0]} == {"b": "nonsense", "erased": ""}
    assert (await letters.replay()).sent == []
    with pytest.raises(NotFound):
        await letters.replay(["unknown"])


async def test_later_pages_of_a_search_by_example_lose_what_was_read_from_the_example(world):
    first = world.page("s", ["b"], like=["a"], wanted="Glassblower")
    second = world.page("s", ["c"], wanted="Glassblower").model_copy(update={"offset": 1})
    await world.handle(first, second, first, world.event("candidate.erased", candidate_id="a"))
    assert [page.wanted async for page in world.stores.decisions.scan()] == ["", ""]


async def test_a_dead_letter_about_an_erased_person_is_hidden_whatever_its_key_and_can_be_dismissed(world):
    about = [
        b'{"type": "candidate.upserted", "candidate": {"id": 71, "name": "Sam"}}',
        b'{"type": "feedback", "candidate_id": "\\u00371", "reason": "Sam"}',
        b'{"candidate": {"id": "71", "name": "Sam',
        b"71,Sam,Chef",
        b'{"like": ["2", "71"], "text": "Sam"}',
    ]
    other = b'{"type": "candidate.upserted", "candidate": {"id": "7", "years_experience": 71}}'
    await world.bury(*about, other)
    await world.handle(world.event("candidate.erased", candidate_id="71"))
    letters = DeadLetters(world.stores, world.settings)
    listed, _ = await letters.newest(9)
    assert [(one.hidden, one.original) for one in listed] == [(True, b"")] * len(about) + [(False, other)]
    assert "Sam" not in (await rights.export(world.stores, world.settings, "71")).model_dump_json()
    await letters.dismiss([one.id for one in listed[1:]])
    assert await letters.newest(9) == (listed[:1], 1)


async def test_a_double_click_replays_a_letter_once(world):
    await world.bury(encode(world.upsert("a")))
    letters = DeadLetters(world.stores, world.settings)
    ids = [letter.id for letter in (await letters.newest(1))[0]]
    replays = await asyncio.gather(letters.replay(ids), letters.replay(ids))
    assert sorted(replay.sent for replay in replays) == [[], ids]
    assert await world.lag() == 1
