from datetime import UTC, datetime, timedelta

import pytest

from talentloop.schemas.errors import Expired, NotFound
from talentloop.schemas.scope import Scope

PEOPLE = [
    {"id": "chef", "title": "Executive Chef", "skills": ["Menu planning"], "years_experience": 12},
    {
        "id": "cook",
        "title": "Line Cook",
        "summary": "Grill and sauces in a busy kitchen.",
        "years_experience": 2,
    },
    {"id": "koch", "title": "Küchenchefin", "location": {"city": "München", "country": "DE"}},
    {"id": "nurse", "title": "Registered Nurse", "skills": ["Triage"], "years_experience": 6},
    {"id": "data", "title": "Senior Data Engineer", "skills": ["Python", "Spark"], "years_experience": 8},
    {"id": "etl", "title": "ETL Developer", "skills": ["Python", "SQL"], "years_experience": 3},
    {"id": "blank"},
]
POSTING = "Senior Data Engineer\n\nYou have 5+ years of experience building pipelines with Python and Spark."


async def test_each_way_of_asking_finds_the_right_people(desk):
    await desk.add(*PEOPLE)
    await desk.send("job.upserted", {"job": {"id": "j", "title": "Head Chef", "filters": {"min_years": 5}}})

    assert set((await desk.ids("chef"))[:3]) == {"chef", "cook", "koch"}
    assert (await desk.ids("enginee"))[0] == "data"
    assert (await desk.ids(job_description=POSTING))[:2] == ["data", "etl"]
    like = await desk.ids(like=["data"])
    assert like[0] == "etl"
    assert "data" not in like
    for_job = await desk.ids(job_id="j", filters={"max_years": 20})
    assert for_job[0] == "chef"
    assert set(for_job) == {"chef", "nurse", "data"}
    assert len(await desk.ids()) == len(PEOPLE)
    assert set(await desk.ids("chef", filters={"candidate_ids": ["blank", "nurse"]})) == {"blank", "nurse"}
    assert await desk.ids("chef", filters={"candidate_ids": []}) == []


async def test_the_query_shown_can_be_edited_and_sent_back(desk):
    await desk.add(*PEOPLE)
    first = await desk.search(job_description=POSTING, explore=True)
    wanted = first.query.preferences
    assert (wanted.seniority, wanted.years, set(wanted.skills) >= {"Python"}) == ("senior", 5, True)
    assert first.total == len(PEOPLE), "a description's years are a preference, not a filter"

    shown = first.query.model_dump(mode="json")
    assert (await desk.search(**shown, explore=True)).results == first.results
    edited = await desk.ids(preferences={"title": "nurse", "skills": ["triage"]})
    assert edited[0] == "nurse"


async def test_answers_explain_themselves(desk):
    await desk.add(*PEOPLE)
    answer = await desk.search(
        job_description=POSTING, explain=True, facets=["skills", "years", "city", "title"]
    )
    best, second = answer.results[:2]

    assert (best.profile.title, best.profile.years_experience) == ("Senior Data Engineer", 8)
    assert all(criterion.met for criterion in best.criteria)
    assert ("years", False) in {(criterion.kind, criterion.met) for criterion in second.criteria}
    assert "Python" in {quote.text[start:end] for quote in best.evidence for start, end in quote.spans}
    assert {stage: place.rank for stage, place in best.explanation.stages.items()} == dict.fromkeys(
        ["bm25", "vector", "fused", "l1", "l2", "final"], 1
    )
    assert best.explanation.stages["fused"].score == pytest.approx(2 / 61, abs=1e-6)
    assert sum(best.explanation.contributions.values()) == pytest.approx(
        best.explanation.stages["l1"].score, abs=1e-3
    )
    counts = {name: {one.value: one.count for one in values} for name, values in answer.facets.items()}
    assert counts["skills"]["Python"] == 2
    assert counts["years"] == {"2-5": 2, "5-10": 2, "10-20": 1}
    assert sum(counts["city"].values()) == 1
    assert answer.degraded == []
    assert answer.timings_ms.keys() >= {"retrieve", "fuse", "l1", "l2"}


async def test_what_is_unknown_or_late_is_an_error(desk):
    await desk.add(*PEOPLE)
    with pytest.raises(NotFound, match="no job 'nope'"):
        await desk.search("chef", job_id="nope")
    with pytest.raises(NotFound, match="'nobody'"):
        await desk.search(like=["chef", "nobody"])
    with pytest.raises(Expired):
        await desk.search("chef", expires_at=datetime.now(UTC) - timedelta(seconds=1))


async def test_feedback_for_a_job_changes_its_next_search(desk):
    kinds = {"cloud": ["Kubernetes", "Terraform", "AWS"], "web": ["React", "CSS", "TypeScript"]}
    await desk.add(
        *(
            {"id": f"{kind}{n}", "title": "Software Engineer", "skills": kinds[kind]}
            for kind in kinds
            for n in range(5)
        )
    )
    await desk.send("job.upserted", {"job": {"id": "j", "title": "Software Engineer"}})
    before = await desk.ids(job_id="j")
    first, last = before[0], before[-1]

    await desk.send(
        "feedback",
        {"action": "reject", "candidate_id": first, "job_id": "j"},
        {"action": "shortlist", "candidate_id": last, "job_id": "j"},
    )
    after = await desk.ids(job_id="j")
    assert first not in after
    assert {person[:-1] for person in after[:5]} == {last[:-1]}
    assert await desk.ids("software engineer") == before, "other searches are as they were"

    await desk.send("feedback", {"action": "reject", "candidate_id": first, "job_id": "j", "undo": True})
    assert first in await desk.ids(job_id="j")


async def test_names_and_gendered_words_leave_a_ranking_unchanged(desk):
    # Two tenants of one index, so that BM25's statistics are the same for both.
    pools = {
        "men": (["John Miller", "Hans Becker", "José García", "David Baker"], "Entwickler", "He"),
        "women": (["Aisha Khan", "María López", "Greta Vogel", "Mei Chen"], "Entwicklerin", "She"),
    }
    for tenant, (names, form, pronoun) in pools.items():
        people = [
            {
                "id": f"p{n}",
                "name": name if n % 2 else None,
                "title": form,
                "summary": f"{name}\n{pronoun} has built {n + 2} services in Java. " + "Wrote tests. " * n,
            }
            for n, name in enumerate(names)
        ]
        await desk.add(*people, {"id": "other", "title": "Nurse"}, tenant=tenant)
    men, women = [
        [
            (one.candidate_id, one.score)
            for one in (await desk.search("Entwickler Java", Scope(tenant))).results
        ]
        for tenant in pools
    ]
    assert len(men) == 5
    assert men == women
