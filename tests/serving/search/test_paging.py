import numpy as np
import pytest
import zstandard

from talentloop.retrain.simulation.pool import people
from talentloop.schemas.errors import Expired, InvalidInput
from talentloop.serving.search.rank.features import FEATURES


def pool(count):
    return [person.candidate for person in people(count, kinds=6)]


async def test_ten_pages_neither_repeat_nor_skip_while_the_pool_changes(desk):
    everyone = pool(150)
    await desk.add(*everyone)
    asked = {"text": "engineer", "explore": True, "filters": {"max_years": 60}}
    whole = await desk.ids(size=100, **asked)
    assert (await desk.ids(size=2, **asked)) == whole[:2]
    erased, unfit, moved = whole[25], whole[35], whole[45]

    page = await desk.search(size=10, **asked)
    seen = [result.candidate_id for result in page.results]
    await desk.send("candidate.erased", {"candidate_id": erased})
    await desk.send("candidate.patched", {"candidate": {"id": unfit, "years_experience": 70}})
    await desk.add(
        {"id": moved, "title": "Florist", "years_experience": 1}, {"id": "new", "title": "Engineer"}
    )
    while page.cursor:
        assert len(page.results) == 10
        page = await desk.search(cursor=page.cursor, size=10, explain=True)
        seen += [result.candidate_id for result in page.results]

    assert seen[:98] == [person for person in whole if person not in (erased, unfit)]
    assert sorted(seen) == sorted({person["id"] for person in everyone} - {erased, unfit})
    assert page.results[-1].explanation.stages["final"].rank == 150


async def test_a_saved_ranking_holds_nothing_of_a_person_and_a_bad_cursor_is_a_clear_error(desk):
    await desk.add(*pool(30))
    page = await desk.search(like=["person-3"], size=5, filters={"exclude_ids": ["person-4"]})
    (key,) = [key async for key in desk.clients.redis.scan_iter(f"{desk.settings.namespace}:page:*", 10_000)]
    saved = zstandard.decompress(await desk.clients.redis.get(key))
    assert b"person-" not in saved
    assert page.query.preferences.title.encode() not in saved
    assert (await desk.search(cursor=page.cursor)).results[0].criteria
    await desk.send("candidate.erased", {"candidate_id": "person-3"})
    assert not (await desk.search(cursor=page.cursor)).results[0].criteria

    with pytest.raises(InvalidInput, match="cursor"):
        await desk.search(cursor="next please")
    await desk.clients.redis.delete(key)
    with pytest.raises(Expired, match="Search again"):
        await desk.search(cursor=page.cursor)


async def test_what_was_served_is_logged_with_a_sample_from_deeper(desk):
    await desk.add(*pool(150))
    first = await desk.search("engineer", explore=True, explain=True, actor="r7")
    second = await desk.search(cursor=first.cursor)
    await desk.search("engineer", filters={"candidate_ids": [f"person-{n}" for n in range(100)]})
    one, two, applicants = await desk.decisions()

    assert (one.search_id, one.actor, one.model, one.shown, one.ranked) == (
        first.search_id,
        "r7",
        "0",
        20,
        150,
    )
    assert one.candidates[:20] == [result.candidate_id for result in first.results]
    assert one.positions[:40] == list(range(40))
    assert len(set(one.positions[40:])) == 20
    assert one.scores[:40] != sorted(one.scores[:40], reverse=True), "near-ties were shuffled"
    served = np.frombuffer(one.features, "<f4").reshape(60, len(FEATURES))[0]
    assert served[one.feature_names.index("cosine")] == pytest.approx(
        first.results[0].explanation.features["cosine"], abs=1e-5
    )
    assert (two.search_id, two.offset) == (first.search_id, 20)
    assert two.candidates == [result.candidate_id for result in second.results]
    assert len(applicants.candidates) == 100


async def test_a_few_cleared_people_are_found_among_many_unlike_them(desk):
    cleared = [{"id": f"cleared-{n}", "title": "Florist", "clearances": ["Secret"]} for n in range(12)]
    crowd = [{"id": f"c{n}", "title": f"Java Developer {n % 50}"} for n in range(9_988)]
    for start in range(0, len(crowd), 1000):
        await desk.add(*crowd[start : start + 1000])
    await desk.add(*cleared)
    answer = await desk.search("java developer", size=10, filters={"clearance": "secret"})
    assert [result.candidate_id[:7] for result in answer.results] == ["cleared"] * 10
    assert answer.total == 12
    assert (await desk.search("java developer")).total == 10_000
