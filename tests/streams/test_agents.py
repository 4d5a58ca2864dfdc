import asyncio
import random
from datetime import UTC, datetime, timedelta

import pytest
from pydantic import SecretStr

from talentloop.infra.kafka.dead_letters import DeadLetters
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.redis import client as redis
from talentloop.schemas.errors import TalentloopError, Unavailable
from talentloop.serving.outcomes.reader import Outcomes
from talentloop.serving.text.cross_encoder import phrase_encoder
from talentloop.streams.agents import Agents
from talentloop.streams.outcomes.projector import OutcomeProjector


async def test_workers_that_race_on_one_person_lose_no_field(world):
    fields = {"name": "A", "title": "Chef", "summary": "b", "skills": ["Go"], "languages": ["de"]}
    patches = [world.event("candidate.patched", 9, candidate={"id": "a", k: v}) for k, v in fields.items()]
    await asyncio.gather(*map(world.handle, [*patches, world.upsert("a", 1, title="Cook", clearances=["x"])]))
    profile = (await world.profile("a")).model_dump(exclude_defaults=True)
    assert profile == fields | {"id": "a", "clearances": ["x"]}


async def test_a_redelivery_changes_nothing_and_only_an_erasure_changes_the_ref(world):
    async def stored():
        return (await world.stores.profiles.get(["a"]))["a"]

    await world.handle(first := world.upsert("a", title="Chef"))
    before = await stored()
    await world.handle(first)
    assert await stored() == before
    await world.handle(world.upsert("a", title="Cook"))
    assert (await stored()).ref == before.ref
    anew = [world.event(f"candidate.{kind}", candidate_id="a") for kind in ("erased", "restored")]
    await world.agents.candidates([(event, None) for event in (*anew, world.upsert("a"))])
    assert (await stored()).ref not in (0, before.ref)


async def test_an_update_that_overtook_its_restore_counts_once_the_restore_comes(world):
    async with world.running():
        await world.send(
            world.event("candidate.erased", 1, candidate_id="a"), world.upsert("a", 3, title="Chef")
        )
        await world.caught_up()
        assert "Chef" not in await world.in_index("profiles")
        await world.send(world.event("candidate.restored", 2, candidate_id="a"))
        await world.caught_up()
    assert (await world.profile("a")).title == "Chef"
    assert await world.searchable() == {"a"}


async def test_a_redelivered_or_repeated_contact_counts_once_and_an_undo_takes_it_back(world):
    contact = world.did("contact", "a", "j")
    await world.handle(world.job("j", "Chef"), contact, contact, world.did("contact", "a", "j"))
    await world.handle(world.did("reply", "b", "j"))
    history = await world.history("Chef", ["a", "b", "nobody"])
    assert history.contacts == pytest.approx([1, 1, 0], abs=1e-3)
    assert history.replies == pytest.approx([0, 1, 0], abs=1e-3)
    await world.handle(world.did("contact", "a", "j", undo=True), contact)
    assert not (await world.history("Chef", ["a"])).contacts.any()


async def test_outcomes_count_by_how_alike_the_jobs_are_and_follow_a_new_title(world):
    await world.handle(
        world.did("hire", "a", "j"), world.did("contact", "a", "j"), world.job("j", "Pastry Chef")
    )
    assert (await world.history("Pastry Chef", ["a"])).hired == ["a"]
    assert (await world.history("Tax Accountant", ["a"])).contacts[0] < 0.2
    await world.handle(world.job("j", "Tax Accountant"))
    assert (await world.history("Tax Accountant", ["a"])).contacts[0] > 0.99


async def test_the_latest_of_a_rejection_and_a_shortlist_is_a_jobs_verdict(world):
    await world.handle(world.job("j", "Chef"), world.did("reject", "a", "j", reason="withdrew"))
    await world.handle(
        world.did("reject", "b", "j"), world.did("interview", "c", "j"), world.did("reject", "c", "j")
    )
    await world.handle(world.did("reject", "d", "j"), world.did("shortlist", "d", "j"))
    assert await world.verdicts("j") == (["d"], ["c", "b", "a"])


async def test_feedback_with_only_a_search_reaches_its_job_whichever_comes_first(world):
    await world.handle(
        world.did("shortlist", "a", search_id="s"), world.did("contact", "a", search_id="free")
    )
    await world.handle(world.page("s", ["a", "b"], job_id="j"), world.page("free", ["a"], text="chef"))
    await world.handle(world.did("reject", "b", search_id="s"))
    assert await world.verdicts("j") == (["a"], ["b"])
    assert (await world.history("Chef", ["a"])).contacts[0] > 0.99


async def test_a_merge_moves_feedback_without_counting_it_twice_and_a_restore_moves_it_back(world):
    await world.handle(world.upsert("a"), world.upsert("b"), world.job("j", "Chef"))
    await world.handle(world.did("contact", "a", "j"), world.did("contact", "b", "j"))
    await world.handle(
        world.event("candidate.merged", candidate_id="a", into="b"), world.did("shortlist", "a", "j")
    )
    assert await world.searchable() == {"b"}
    assert (await world.verdicts("j")).liked == ["b"]
    assert (await world.history("Chef", ["a", "b"])).contacts == pytest.approx([0, 1], abs=1e-3)
    await world.handle(world.event("candidate.restored", candidate_id="a"))
    assert (await world.verdicts("j")).liked == ["a"]


@pytest.mark.parametrize("seed", range(3))
async def test_counts_kept_through_races_equal_counts_rebuilt_after_a_wipe(world, seed):
    async def counts():
        history = await world.history("Chef", people)
        verdicts = [await world.verdicts(job) for job in "jk"]
        return verdicts, [[*column] for column in history]

    rng, people = random.Random(seed), list("abcdef")
    items = [world.job("j", "Chef"), world.job("k", "Head Chef"), world.page("s", people, job_id="j")]
    items += [world.event("candidate.merged", candidate_id=a, into=b) for a, b in ("ab", "bc")]
    items += [world.event("candidate.erased", candidate_id="d")]
    for _ in range(40):
        action, job = (
            rng.choice(["contact", "reply", "shortlist", "hire", "reject"]),
            rng.choice(["j", "k", None]),
        )
        items.append(world.did(action, rng.choice(people), job, search_id="s", undo=rng.random() < 0.2))
    deliveries = rng.sample(items * 2, len(items) * 2)
    await asyncio.gather(*(world.handle(*deliveries[worker::4]) for worker in range(4)))
    kept = await counts()
    assert {*kept[0][0].liked, *kept[0][0].rejected} <= set("cef")
    await world.redis.delete(*await world.redis_keys())
    with pytest.raises(Unavailable):
        await world.history("Chef", people)
    assert [await world.verdicts(job) for job in "jk"] == kept[0]
    await world.projector.repair()
    assert await counts() == kept


async def test_without_redis_erasure_goes_on_and_the_counts_catch_up_later(world):
    await world.handle(world.upsert("a"), world.did("shortlist", "a", "j"))
    closed = world.settings.redis.model_copy(
        update={"url": SecretStr(f"unix://{world.settings.home}/absent")}
    )
    async with redis.connect(world.settings.model_copy(update={"redis": closed})) as away:
        agents = Agents(
            world.stores, world.indexer, OutcomeProjector(world.stores, away, world.settings), world.settings
        )
        await agents.candidates([(world.event("candidate.erased", candidate_id="a"), None)])
        await agents.feedback([(world.did("shortlist", "b", "j"), None)])
        assert await Outcomes(away, world.settings).for_job(world.stores, "j") == (["b"], [])
    assert await world.searchable() == set()
    await world.projector.repair()
    assert (await world.verdicts("j")).liked == ["b"]


async def test_a_document_that_bulk_refuses_raises_without_quoting_it(world):
    actions = [({"index": {"_id": "1"}}, {"at": "2026-01-01"}), ({"index": {"_id": "2"}}, {"at": "private"})]
    with pytest.raises(opensearch.Rejected) as raised:
        await opensearch.bulk(world.client, world.stores.feedback.index, actions)
    assert "private" not in str(raised.value)


async def test_a_store_in_another_format_is_refused(world):
    await world.client.indices.put_mapping(index=world.stores.jobs.index, body={"_meta": {"format": 99}})
    with pytest.raises(TalentloopError, match="has format 99"):
        await world.stores.ensure()


async def test_open_jobs_are_found_by_the_start_of_their_words_newest_first(world):
    await world.handle(world.job("a", "Pastry Chef"), world.job("b", "Head Chef"), world.job("c", "Chef"))
    await world.handle(world.job("d", "Nurse"), world.event("job.closed", job_id="c"))
    await world.stores.jobs.refresh()
    for text, found in {"CHE": ["b", "a"], "chef pa": ["a"], "": ["d", "b", "a"], "*": []}.items():
        assert [stored.job.id for stored in await world.stores.jobs.find(text, 10)] == found


async def test_racing_merges_leave_one_profile_and_erasing_the_old_id_erases_the_person(world):
    merges = [world.event("candidate.merged", candidate_id=a, into=b) for a, b in ("ab", "bc", "ca", "xy")]
    upserts = [world.upsert(person, 0, title=f"Glassblower {person}") for person in "abcx"]
    await asyncio.gather(*map(world.handle, [*merges, *upserts, world.did("shortlist", "c", "j")]))
    assert await world.searchable() == {"a", "x"}
    assert (await world.verdicts("j")).liked == ["a"]
    await world.handle(world.event("candidate.erased", candidate_id="b"), world.upsert("y"))
    assert await world.searchable() == {"y"}
    assert (await world.in_index("profiles")).count("Glassblower") == 1


async def test_feedback_on_a_reused_search_id_goes_to_the_job_whose_page_showed_the_person(world):
    first = [
        world.page("s", ["a", "both"], 1, job_id="j"),
        world.did("shortlist", "both", None, 2, search_id="s"),
    ]
    rejections = [world.did("reject", person, None, 4, search_id="s") for person in ("a", "both", "unseen")]
    await world.handle(*first, *rejections, world.page("s", ["both"], 3, job_id="k"))
    for _ in ("from Redis", "from the store"):
        assert [await world.verdicts(job) for job in "jk"] == [(["both"], ["a"]), ([], ["both"])]
        await world.stores.markers.outcomes_missed()


async def test_an_application_is_no_judgement_and_finalists_are_those_not_hired(world):
    actions = [("apply", "a"), ("apply", "b"), ("interview", "b"), ("interview", "c"), ("hire", "c")]
    events = [world.job("j", "Pastry Chef"), *(world.did(action, person, "j") for action, person in actions)]
    await world.agents.imports([(event, None) for event in events])
    assert await world.stores.applicants("j") == ["a", "b"]
    assert await world.verdicts("j") == (["c", "b"], [])
    assert await world.outcomes.marks("default", list("abc")) == {"b": (True, False), "c": (False, True)}
    for title, finalists in {"Pastry Chef": ["b"], "Tax Accountant": []}.items():
        assert await world.outcomes.finalists("default", phrase_encoder().titles([title])[0]) == finalists
    chef = phrase_encoder().titles(["Pastry Chef"])[0]
    assert [await world.outcomes.finalists("default", chef, job) for job in "jk"] == [[], ["b"]]
    assert await world.outcomes.marks("default", list("abc"), "j") == {"c": (False, True)}


async def test_no_event_counts_as_later_than_its_arrival_and_a_replay_agrees(world):
    ahead = 32 * 3600
    async with world.running():
        await world.send(world.upsert("a", ahead, title="Cook"), world.did("reject", "a", "j", ahead))
        await world.send(world.did("reject", "old", "j", -800 * 86_400))
        now = {"at": datetime.now(UTC) + timedelta(milliseconds=2)}
        patch = world.event("candidate.patched", candidate={"id": "a", "title": "Chef"}, **now)
        await world.send(patch, world.did("reject", "a", "j", undo=True, **now))
        await world.caught_up()
    stored = await world.stores.profiles.get(["a"])
    await world.rewind()
    async with world.running():
        await world.caught_up()
    assert await world.stores.profiles.get(["a"]) == stored
    assert (stored["a"].candidate.title, await world.verdicts("j")) == ("Chef", ([], []))
    (letter,), _ = await DeadLetters(world.stores, world.settings).newest(9)
    assert "retention.decisions_days" in letter.reason
