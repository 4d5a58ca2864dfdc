"""Who may be found, in every way of asking."""

from datetime import UTC, datetime, timedelta

import pytest

from talentloop.schemas.errors import Expired, Forbidden, NotFound
from talentloop.schemas.scope import Scope

TODAY = datetime.now(UTC).date()
ACME, OTHER = Scope("acme", frozenset()), Scope("other", frozenset())
EXECUTIVE = Scope("acme", frozenset(["executive"]))
RECRUITER = Scope("default", frozenset(), frozenset(["tags"]))


def chef(key, **fields):
    return {"id": key, "title": "Chef", **fields}


def secret(key, **fields):
    return chef(
        key, skills=["quenelling"], summary="Kept the observatory.", location={"city": "Oslo"}, **fields
    )


async def test_no_way_of_asking_reaches_outside_the_scope(desk):
    await desk.add(chef("1"), chef("2", consent_until=TODAY), chef("3"), tenant="acme")
    await desk.add(
        secret("board", visible_to=["Executive"]),
        secret("never", do_not_contact=True),
        secret("lapsed", consent_until=TODAY - timedelta(days=1)),
        tenant="acme",
    )
    await desk.add(secret("1"), secret("theirs"), tenant="other")
    await desk.add(secret("ours"))

    for scope in (OTHER, EXECUTIVE):
        answer = await desk.search("obzervatory quenelling", scope)
        assert (answer.query.preferences.keywords[:1], answer.query.preferences.skills) == (
            ["observatory"],
            ["quenelling"],
        )
    answer = await desk.search("obzervatory quenelling", ACME, facets=["skills", "city"])
    assert (sorted(one.candidate_id for one in answer.results), answer.total) == (["1", "2", "3"], 3)
    assert (answer.query.preferences.skills, answer.facets) == ([], {"skills": [], "city": []})
    assert "observatory" not in answer.model_dump_json()
    assert sorted(await desk.ids(scope=EXECUTIVE)) == ["1", "2", "3", "board"]
    assert sorted(await desk.ids(scope=OTHER)) == ["1", "theirs"]

    hidden = ["board", "never", "lapsed", "theirs", "ours"]
    assert await desk.ids("chef", scope=ACME, filters={"candidate_ids": hidden}) == []
    assert (
        "3 people have no location."
        in (await desk.search(scope=ACME, filters={"location": {"city": "Oslo"}})).notes
    )
    for key in hidden:
        with pytest.raises(NotFound):
            await desk.search(like=[key], scope=ACME)

    cursor = (await desk.search("chef", EXECUTIVE, size=1)).cursor
    assert len(await desk.ids(cursor=cursor, scope=EXECUTIVE)) == 3
    for scope in (ACME, Scope("other", EXECUTIVE.groups)):
        with pytest.raises(Expired):
            await desk.search(cursor=cursor, scope=scope)
    assert {page.tenant for page in await desk.decisions()} == {"acme", "other"}


@pytest.mark.parametrize(
    "change",
    [{"do_not_contact": True}, {"consent_until": "2020-01-01"}, {"visible_to": ["executive"]}],
    ids=str,
)
async def test_a_restriction_holds_before_the_index_knows(desk, change):
    await desk.add(chef("a"), chef("b"))
    await desk.clients.stores(Scope()).profiles.apply(
        [(desk.event("candidate.patched", {"candidate": {"id": "b", **change}}), None)]
    )
    assert await desk.ids("chef") == ["a"]
    with pytest.raises(NotFound):
        await desk.search(like=["b"])


async def test_a_closed_attribute_shows_nowhere(desk):
    await desk.add(
        chef("a", attributes={"tags": ["agency"], "grade": 7, "source": "fair"}),
        chef("b", attributes={"grade": 3, "source": "fair"}),
    )
    job = {"id": "j", "title": "Chef", "filters": {"attributes": {"grade": 7}}}
    await desk.send("job.upserted", {"job": job})

    assert await desk.ids("tag:agency", scope=RECRUITER, filters={"attributes": {"Tags": "agency"}}) == ["a"]
    for asked in ({"filters": {"attributes": {"Grade": {"gte": 5}}}}, {"facets": ["attributes.grade"]}):
        with pytest.raises(Forbidden, match="open_attributes"):
            await desk.search("chef", RECRUITER, **asked)
    with pytest.raises(Forbidden):
        await desk.search("-tag:agency", Scope("default", frozenset(), frozenset()))
    for filters in ({}, {"candidate_ids": ["b"]}):
        answer = await desk.search(job_id="j", scope=RECRUITER, filters=filters)
        assert "grade" not in answer.model_dump_json(exclude={"degraded"})
    assert answer.total == 0

    async with desk.engine_with(learning={"attributes": ("grade",)}) as learning:
        seen, hidden = [
            (await learning.search("chef", scope, explain=True)).results[0].explanation.features
            for scope in (Scope(), RECRUITER)
        ]
    assert [value in (3, 7) for name, value in seen.items() if "grade" in name][:1] == [True]
    assert not [name for name in hidden if "grade" in name]
