"""What a recruiter does with a ranking: narrow it, sort it, and work a job's applicants."""

import pytest

from talentloop.retrain.simulation.pool import people
from talentloop.schemas.errors import InvalidInput, NotFound
from talentloop.schemas.scope import Scope
from talentloop.schemas.search import Query, Search

FACETS = ["skills", "title", "city", "country", "seniority", "languages", "years", "attributes.shift"]


def feedback(action, person, job="j"):
    return {"action": action, "candidate_id": person, "job_id": job}


async def test_a_facets_count_is_what_a_click_on_it_gives(desk, monkeypatch):
    pool = [one.candidate | {"attributes": {"shift": n % 3}} for n, one in enumerate(people(120, kinds=4))]
    await desk.add(*pool)
    around = {
        "city": pool[0]["location"]["city"],
        "country": pool[0]["location"]["country"],
        "radius_km": 3000,
    }
    narrow = {"location": around, "min_years": 3, "attributes": {"shift": [0, 1]}}
    async with desk.engine_with(funnel={"retrieve": 20, "fused": 20, "l2": 0}) as shallow:
        for filters in ({}, narrow):
            facets = (await shallow.search("engineer", filters=filters, facets=FACETS)).facets
            assert all(facets[name] for name in FACETS)
            for name, values in facets.items():
                for value in (values[0], values[-1]):
                    clicked = await shallow.search("engineer", filters=filters | value.filters, size=1)
                    assert clicked.total == value.count, (name, value)
        monkeypatch.setattr("talentloop.infra.opensearch.search_index.FEW_PEOPLE", 0)
        assert (await shallow.search("engineer", filters=narrow, facets=FACETS)).facets == facets


async def test_an_empty_result_says_why(desk):
    assert (await desk.search("chef")).notes == ["There is nobody to search yet."]
    await desk.add(
        {"id": "a", "title": "Chef", "years_experience": 9},
        {"id": "b", "title": "Chef"},
        {"id": "c", "title": "Baker", "years_experience": 1, "location": {"city": "Oslo"}},
    )
    assert (await desk.search("chef", filters={"location": {"city": "Lima"}})).notes == [
        "2 people have no location.",
        "Nobody matches the location.",
    ]
    answer = await desk.search("title:baker site:example.com", filters={"min_years": 5})
    assert "Without title:baker, the search finds 1 person." in answer.notes
    assert (answer.box.required, len(answer.box.unused)) == ("title:baker", 1)


async def test_the_last_active_come_first_also_from_beyond_the_retrievers_depth(desk):
    crowd = [{"id": f"c{n}", "title": "Pastry Chef", "last_active": f"2020-01-{n + 1:02}"} for n in range(20)]
    recent = {"id": "recent", "title": "Head Pastry Chef and Chocolatier", "last_active": "2024-05-01"}
    await desk.add(*crowd, recent)
    async with desk.engine_with(funnel={"retrieve": 10, "fused": 10}) as shallow:
        assert "recent" not in await shallow.ids("pastry chef")
        assert (await shallow.ids("pastry chef", sort="recent", explore=True))[:3] == ["recent", "c19", "c18"]


async def test_people_near_a_job_are_ranked_however_many_match_it_better_elsewhere(desk):
    crowd = [{"id": f"c{n}", "title": "Welder", "location": {"city": "Houston"}} for n in range(30)]
    await desk.add(
        *crowd, {"id": "local", "title": "Pipe Fitter", "location": {"city": "Potsdam", "country": "DE"}}
    )
    await desk.send("job.upserted", {"job": {"id": "j", "title": "Welder", "location": {"city": "Berlin"}}})
    async with desk.engine_with(funnel={"retrieve": 10, "fused": 20}) as shallow:
        assert "local" not in await shallow.ids("welder")
        answer = await shallow.search(job_id="j")
    assert "local" in [one.candidate_id for one in answer.results]
    assert answer.total == 31, "a job's place excludes nobody"


async def test_applicants_and_past_finalists_are_found_and_marked(desk):
    await desk.add(*({"id": f"c{n}", "title": "Chef"} for n in range(12)))
    jobs = {"j": "Chef", "past": "Head Chef", "unlike": "Tax Accountant"}
    await desk.send("job.upserted", *({"job": {"id": key, "title": title}} for key, title in jobs.items()))
    await desk.send(
        "feedback",
        *(feedback("apply", f"c{n}") for n in range(8)),
        feedback("interview", "c0", "past"),
        feedback("interview", "c9", "past"),
        feedback("interview", "c10", "unlike"),
        feedback("interview", "c2"),
        feedback("hire", "c1", "past"),
    )
    applied = await desk.search(job_id="j", filters={"applied": True}, explore=True)
    assert [one.candidate_id for one in applied.results] == await desk.ids(
        job_id="j", filters={"applied": True}
    )
    marks = {one.candidate_id: (one.finalist, one.hired) for one in applied.results}
    assert marks == {f"c{n}": (n == 0, n == 1) for n in range(8)}
    assert sorted(await desk.ids(job_id="j", filters={"finalists": True})) == ["c0", "c9"]
    assert await desk.ids(job_id="unlike", filters={"applied": True}) == []
    with pytest.raises(InvalidInput, match="job_id"):
        await desk.search("chef", filters={"applied": True})


async def test_the_jobs_for_a_person_are_open_and_would_take_them(desk):
    await desk.add(
        {"id": "kim", "title": "Pastry Chef", "years_experience": 4, "location": {"city": "Berlin"}},
        {"id": "never", "title": "Pastry Chef", "do_not_contact": True},
    )
    jobs = {
        "near": {"location": {"city": "Potsdam", "country": "DE"}},
        "far": {"location": {"city": "Houston"}},
        "unlike": {"title": "Tax Accountant"},
        "veteran": {"filters": {"min_years": 10}},
        "boolean": {"text": "+sommelier"},
        "closed": {},
        "rejected": {},
    }
    await desk.send(
        "job.upserted", *({"job": {"id": key, "title": "Pastry Chef", **job}} for key, job in jobs.items())
    )
    await desk.send("job.closed", {"job_id": "closed"})
    await desk.send("feedback", feedback("reject", "kim", "rejected"))
    await desk.clients.stores(Scope()).jobs.refresh()

    assert [one.job_id for one in await desk.engine.jobs_for("kim", Scope())] == ["near", "far"]
    assert await desk.engine.jobs_for("never", Scope()) == []
    with pytest.raises(NotFound):
        await desk.engine.jobs_for("kim", Scope("other"))


async def test_only_a_recruiters_search_is_logged_with_its_key_and_within_bounds(desk):
    await desk.add(*({"id": f"c{n}", "title": "Chef"} for n in range(5)))
    await desk.engine.preview(Search(text="chef"), Scope())
    assert len((await desk.engine.rank(Query(text="chef"), Scope())).cards) == 5
    await desk.engine.search(Search(text="chef", actor="someone else"), Scope(), "site")
    ids = [f"{n:0128}" for n in range(9999)]
    await desk.search(
        job_description="Chef. " * 30_000, filters={"candidate_ids": [*ids, "c1"], "exclude_ids": ids}
    )
    plain, large = await desk.decisions()
    assert (plain.actor, plain.key, plain.shortened) == ("someone else", "site", False)
    assert (large.shortened, large.applicants, large.candidates) == (True, 10_000, ["c1"])
    assert len(large.model_dump_json()) < 20_000
