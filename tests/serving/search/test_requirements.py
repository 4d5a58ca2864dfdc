"""Requirements through the whole engine: the order, the count, the proof and the fit."""

from datetime import UTC, datetime

import pytest

from talentloop.infra.opensearch import indexes
from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.schemas.scope import Scope
from talentloop.schemas.search import Query
from talentloop.serving.profiles.cards import Cards
from talentloop.serving.search.query.interpret import Sources, interpret
from talentloop.serving.search.rank.requirements import MOST_PHRASES
from talentloop.serving.search.retrieve import dsl, musts
from talentloop.serving.text.own_encoder import OwnEncoder

FILLER = "Closes the books each month and reconciles the accounts. " * 6
WARD = "Assesses patients, gives medication and teaches families. " * 6
CROWD = 10_000
"""In thousands, and far more than a search retrieves."""
PEOPLE = {
    "holder": {"title": "Finance Director", "certificates": ["Certified Public Accountant"], "years_experience": 9,
               "experience": [{"title": "Staff Accountant", "company": "First Union Bank",
                               "start": "2010", "end": "2014"}]},
    "licensed": {"title": "Senior Accountant", "years_experience": 6, "languages": ["Español"],
                 "experience": [{"description": f"{FILLER}Licensed CPA. Runs Oracle11g and Vertafore."}]},
    "student": {"title": "Accountant", "years_experience": 7, "skills": ["Accounting"],
                "experience": [{"description": f"{FILLER}Studying for the CPA exam. No Vertafore experience."}]},
    "bare": {"title": "Accountant"},
    "aide": {"title": "Nursing Assistant", "experience": [{"description": "Reports to the registered nurse."}]},
    "nurse": {"title": "RN", "location": {"city": "Oakland", "region": "CA"}, "clearances": ["Top Secret"],
              "education": [{"degree": "BSN", "level": "bachelor", "field": "Nursing", "end": "1999"}]},
    "summer": {"title": "HR Manager", "experience": [{"description": "Java", "start": "2004-06", "end": "2004-09"}]},
    "veteran": {"title": "Developer", "experience": [{"description": "Java", "start": "2016"}]},
}  # fmt: skip


@pytest.fixture
async def pool(desk):
    await desk.add(*({"id": key, **fields} for key, fields in PEOPLE.items()))
    return desk


def marked(proof):
    return proof.text[slice(*proof.spans[0])]


async def test_those_who_meet_every_must_come_first_with_proof_and_nobody_is_removed(pool):
    response = await pool.search("accountant with a CPA, 5+ years")
    found = {one.candidate_id: one for one in response.results}
    assert set(list(found)[:2]) == {"holder", "licensed"}
    assert (response.qualified, len(found)) == (2, len(PEOPLE))
    assert [one.qualified for one in response.results] == [one.fit >= 0.5 for one in response.results]
    assert [marked(one.proof) for one in found["licensed"].criteria] == [
        "Senior Accountant",
        "CPA",
        "6 years",
    ]
    assert found["holder"].reason == "Meets every must: accountant (an earlier job), CPA and 5+ years."
    assert found["holder"].profile.company is None
    student, bare = found["student"].criteria[1], found["bare"].criteria[1]
    assert (student.verdict, student.note, student.proof.text) == (
        "missed",
        "pending",
        "Studying for the CPA exam.",
    )
    assert (bare.verdict, bare.met, bare.proof) == ("unknown", None, None)

    nobody = await pool.search("accountant with a CFA")
    assert (nobody.qualified, len(nobody.results)) == (0, len(PEOPLE))

    alone = await pool.search("accountant with a CPA, 5+ years", filters={"candidate_ids": ["student"]})
    assert alone.results[0].fit == found["student"].fit


KINDS = [
    ({"kind": "role", "any_of": ["registered nurse"]}, {"nurse": "RN"}),
    ({"kind": "skill", "any_of": ["oracle"]}, {"licensed": "Oracle11g"}),
    ({"kind": "skill", "any_of": ["Vertafore"]}, {"licensed": "Vertafore"}),
    ({"kind": "skill", "any_of": ["Java"], "min_years": 5}, {"veteran": "Java"}),
    ({"kind": "certificate", "any_of": ["R.N.", "CFA"]}, {"nurse": "RN"}),
    ({"kind": "degree", "any_of": ["associate"], "fields": ["nursing"]}, {"nurse": "BSN, Nursing"}),
    ({"kind": "language", "any_of": ["Spanish"]}, {"licensed": "Español"}),
    ({"kind": "clearance", "any_of": ["secret"]}, {"nurse": "Top Secret"}),
    ({"kind": "years", "max_years": 2}, {"summer": "0.2 years"}),
    ({"kind": "place", "any_of": ["San Francisco"]}, {"nurse": "Oakland, CA"}),
    ({"kind": "place", "any_of": ["California"]}, {"nurse": "Oakland, CA"}),
    ({"kind": "employer", "any_of": ["First Union"]}, {"holder": "First Union Bank"}),
    ({"kind": "industry", "any_of": ["banking"]}, {"holder": "Bank"}),
]


async def test_the_index_the_order_and_the_proof_agree_on_every_kind(pool):
    encoder = (await pool.engine.champions.of("default")).model.encoder
    index = SearchIndex(pool.clients.opensearch, indexes.live(pool.settings, encoder.id), Scope())
    for requirement, shown in KINDS:
        for need in ("must", "exclude"):
            response = await pool.search(requirements=[{**requirement, "need": need}])
            having = [one for one in response.results if one.qualified == (need == "must")]
            assert {one.candidate_id: marked(one.criteria[0].proof) for one in having} == shown, (
                requirement,
                need,
            )
            intent = interpret(Sources(response.query), None, dim=4)
            passing = await index.search(
                musts.certain(intent, datetime.now(UTC).date()), track_total_hits=True
            )
            assert passing["hits"]["total"]["value"] == response.qualified


async def test_filters_pass_only_what_is_held(pool):
    for field in ("certificates", "skills"):
        assert set(await pool.ids(filters={field: ["CPA"]})) == {"holder", "licensed"}
        assert await pool.ids(filters={field: ["registered nurse"]}) == ["nurse"]
    assert await pool.ids(filters={"skills": ["Vertafore"]}) == ["licensed"]
    assert await pool.ids(filters={"title": "human resources manager"}) == ["summer"]


async def test_the_few_who_qualify_are_found_beyond_the_depth_of_retrieval(desk):
    crowd = [
        {"id": f"c{n}", "title": "Accountant", "skills": ["CPA exam prep", "Accounting"]} for n in range(60)
    ]
    few = [
        {"id": f"q{n}", "title": "Cost Accountant, Plant Operations", "certificates": ["CPA"]}
        for n in range(3)
    ]
    await desk.add(*crowd, *few)
    async with desk.engine_with(funnel={"retrieve": 10, "fused": 10}) as shallow:
        response = await shallow.search("accountant with a CPA", size=3)
        assert ({one.candidate_id for one in response.results}, response.qualified) == ({"q0", "q1", "q2"}, 3)
        assert (await shallow.search("accountant")).qualified == 63


@pytest.mark.long
async def test_twelve_who_qualify_are_all_found_in_a_crowd_of_their_trade(desk):
    def nurse(key, title, says):
        return {"id": key, "title": title, "years_experience": 8, "summary": f"{WARD}{says}"}

    # The crowd is nearer to the search in words and in meaning, and each lacks one must.
    lacking = [
        "ICU nurse who speaks Spanish. Studying for the CCRN exam.",
        "ICU nurse. CCRN certified. No Epic experience.",
        "ICU nurse who charts in Epic and reports to the CCRN.",
    ]
    for start in range(0, CROWD, 1_000):
        await desk.add(*(nurse(f"c{n}", "ICU Nurse", lacking[n % 3]) for n in range(start, start + 1_000)))
    few = [
        nurse(f"q{n}", "Staff Nurse, Nights", "CCRN certified. Charts in Epic in the MICU.")
        for n in range(12)
    ]
    await desk.add(*few)
    response = await desk.search("ICU nurse with a CCRN and Epic, 5+ years", size=12)
    assert {one.candidate_id for one in response.results} == {one["id"] for one in few}
    assert (response.qualified, response.total) == (12, CROWD + 12)


async def test_evidence_quotes_a_resume_but_never_what_ranking_may_not_read(desk):
    resume = "Kim Vale\nWelder\nSkills: TIG welding | Date of birth: 4 May 1971 | Religion: Quaker | kim@example.com"
    await desk.add({"id": "kim", "resume": resume})
    [result] = (await desk.search("welder with TIG, Quaker")).results
    quoted = " ".join(one.text for one in result.evidence)
    assert "resume" in {one.field for one in result.evidence}
    assert not [word for word in ("Kim", "1971", "Quaker", "example.com") if word in quoted]


async def test_naming_unlisted_skills_takes_none_of_the_clauses_that_opensearch_allows(pool):
    unlisted = ["Vertafore", *(f"madeup{number} suite" for number in range(MOST_PHRASES - 1))]
    asked = Query(requirements=[{"kind": "skill", "any_of": [name], "need": "nice"} for name in unlisted])
    intent = interpret(Sources(asked), encoder := OwnEncoder())
    index = await pool.engine.index(Scope())
    nearly_all = dsl.any_of([dsl.is_("text", word) for word in ("accountant", *map(str, range(1000)))])
    hits = await index.match(nearly_all, musts.naming(intent), 10)
    named = zip(Cards.unpack(hits.cards, encoder.dim).ids, hits.named, strict=True)
    assert {key: names for key, names in named if names} == {"licensed": ["0"]}
