import json

import pytest

from talentloop.infra.kafka import admin as kafka
from tests.waiting import eventually

WELDER = {"title": "Welder", "skills": ["AutoCAD"]}


def save(api, **search):
    answer = api.post("/v1/saved-searches", json={"name": "Mine", "search": search, "actor": "r7"})
    assert answer.status_code == 201, answer.text
    return answer.json()["id"]


def matched(api, saved):
    return sorted(
        one["candidate_id"] for one in api.get(f"/v1/saved-searches/{saved}/matches").json()["results"]
    )


def published(customer):
    settings = customer.settings
    records = kafka.read(settings, kafka.unread(settings, "nobody", [settings.topics.matches]))
    own = (match for record in records if (match := json.loads(record.value))["tenant"] == settings.tenant)
    return [
        search | {"candidate_id": match["candidate_id"]}
        for match in own
        for search in match["saved_searches"]
    ]


def test_only_those_who_came_to_meet_it_match_and_each_once(customers):
    customer = customers()
    recruiter = customer.key("search")
    customer.send("candidate.upserted", {"id": "already", **WELDER}, {"id": "learns", "title": "Welder"})
    saved = save(recruiter, text="welder with AutoCAD")
    others = [
        {"id": "chef", "title": "Chef", "skills": ["AutoCAD"]},
        {"id": "studying", "title": "Welder", "summary": "No AutoCAD experience."},
        {"id": "banned", **WELDER, "do_not_contact": True},
        {"id": "hidden", **WELDER, "visible_to": ["board"]},
    ]
    customer.send("candidate.upserted", {"id": "new", "name": "Bo Li", **WELDER}, *others)
    customer.send(
        "candidate.patched", {"id": "already", "name": "Al"}, {"id": "learns", "skills": ["AutoCAD"]}
    )
    for title in ("Chef", "Welder"):
        customer.send("candidate.upserted", {"id": "new", **WELDER, "title": title})
    assert sorted(match["candidate_id"] for match in published(customer)) == ["learns", "new"]
    assert {(match["id"], match["actor"]) for match in published(customer)} == {(saved, "r7")}
    eventually(lambda: matched(recruiter, saved) == ["learns", "new"])
    (listed,) = recruiter.get("/v1/saved-searches").json()["saved_searches"]
    assert (listed["matches"], listed["search"]["text"]) == (2, "welder with AutoCAD")

    assert recruiter.delete(f"/v1/saved-searches/{saved}").status_code == 204
    customer.send("candidate.upserted", {"id": "late", **WELDER})
    assert len(published(customer)) == 2
    assert recruiter.get(f"/v1/saved-searches/{saved}/matches").status_code == 404


def test_each_change_adds_the_searches_that_it_newly_meets(customers):
    customer = customers()
    admin = customer.key("admin")
    saved = [save(admin, filters={"skills": [skill]}) for skill in ("Java", "SQL", "Python", "Docker")]
    for skills in (["Java", "SQL"], ["Python"], ["Java", "Python", "Docker"]):
        customer.send("candidate.upserted", {"id": "bo", "skills": skills})
    assert sorted(match["id"] for match in published(customer)) == sorted(saved)
    admin.delete(f"/v1/saved-searches/{saved[0]}")
    exported = admin.get("/v1/candidates/bo/export").json()["matches"]
    assert [one["saved_search_id"] for one in exported] == saved[1:]
    assert [one["matches"] for one in admin.get("/v1/saved-searches").json()["saved_searches"]] == [1, 1, 1]


def test_erasure_merges_bans_and_exports_reach_matches(customers):
    customer = customers()
    admin = customer.key("admin")
    customer.send("candidate.upserted", {"id": "kept", "title": "Chef"})
    saved = save(admin, filters={"title": "welder", "exclude_ids": ["gone-too"]})
    customer.send("candidate.upserted", *({"id": key, **WELDER} for key in ("gone", "twin", "banned")))
    assert [one["saved_search_id"] for one in admin.get("/v1/candidates/gone/export").json()["matches"]] == [
        saved
    ]
    customer.send("candidate.erased", {"candidate_id": "gone"}, {"candidate_id": "gone-too"})
    customer.send("candidate.merged", {"candidate_id": "twin", "into": "kept"})
    customer.send("candidate.patched", {"id": "banned", "do_not_contact": True}, {"id": "kept", **WELDER})
    assert (matched(admin, saved), len(published(customer))) == (["kept"], 3)
    assert admin.get("/v1/candidates/gone/export").json()["matches"] == []
    shown = admin.get(f"/v1/saved-searches/{saved}")
    assert (shown.json()["matches"], "gone" in shown.text) == (1, False)


def test_a_jobs_search_passes_over_the_rejected_and_ends_with_the_job(customers):
    customer = customers()
    recruiter = customer.key("search")
    customer.send("job.upserted", {"job": {"id": "j", "title": "Welder", "filters": {"min_years": 2}}})
    customer.send("feedback", {"action": "reject", "candidate_id": "rejected", "job_id": "j"})
    save(recruiter, job_id="j")
    people = [{"id": key, **WELDER, "years_experience": 3} for key in ("fits", "rejected", "late")]
    customer.send("candidate.upserted", *people[:2], {"id": "junior", **WELDER, "years_experience": 1})
    customer.send("job.closed", {"job_id": "j"})
    customer.send("candidate.upserted", people[2])
    assert [(match["candidate_id"], match["job_id"]) for match in published(customer)] == [("fits", "j")]


def test_a_saved_search_is_seen_only_by_keys_that_see_all_that_its_savers_did(customers):
    customer = customers()
    plain, board, admin = customer.key("search"), customer.key("search", "board"), customer.key("admin")
    shared, secret = save(plain, text="welder"), save(board, text="welder")
    closed = save(admin, filters={"attributes": {"disability": "yes"}})

    def listed(api):
        return {one["id"] for one in api.get("/v1/saved-searches").json()["saved_searches"]}

    assert (listed(plain), listed(board)) == ({shared}, {shared, secret})
    for api, saved in ((plain, secret), (plain, closed), (customers().key("admin"), shared)):
        for method, path in (("GET", ""), ("GET", "/matches"), ("DELETE", "")):
            assert api.request(method, f"/v1/saved-searches/{saved}{path}").status_code == 404


@pytest.mark.parametrize(
    ("search", "status"),
    [({}, 422), ({"job_id": "unknown"}, 404), ({"filters": {"attributes": {"disability": "yes"}}}, 403)],
)
def test_a_search_that_cannot_be_watched_is_refused(customers, search, status):
    answer = customers().key("search").post("/v1/saved-searches", json={"name": "Mine", "search": search})
    assert answer.status_code == status
