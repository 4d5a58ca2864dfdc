import random

import pytest

from tests.waiting import eventually

WORDS = " ".join("".join(random.Random(n).choices("abcdefghijklmnop", k=7)) for n in range(300))
PEOPLE = [
    {
        "id": "ana",
        "name": "Ana Ruiz",
        "emails": ["Ana@example.com"],
        "phones": ["+1 (415) 555-0134"],
        "do_not_contact": False,
    },
    {
        "id": "ana/2",
        "name": "A. Ruiz",
        "emails": ["ana@example.com"],
        "do_not_contact": True,
        "resume": "Bakes",
    },
    {"id": "anabel", "name": "Anabel Ruiz-Müller", "consent_until": "2020-01-01"},
    {"id": "juana", "name": "Juana O'Neill", "resume": WORDS},
    {"id": "copy", "name": "J. Neill", "resume": f"{WORDS} and one more line"},
    {"id": "wang", "name": "王小伟"},
    {"id": "read", "resume": "Odile Varga\nWelder\nodile@example.org\n\nSummary\nWelds pipes."},
    {"id": "hidden", "name": "Ana Board", "phones": ["415.555.0134"], "visible_to": ["board"]},
    *({"id": f"agency-{n}", "emails": ["desk@agency.example"]} for n in range(21)),
]


@pytest.fixture(scope="module")
def customer(customers):
    made = customers()
    made.send("candidate.upserted", *PEOPLE)
    return made


@pytest.fixture(scope="module")
def recruiter(customer):
    return customer.key("search")


def found(api, text):
    return [person["id"] for person in api.get("/v1/candidates", params={"q": text}).json()["candidates"]]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("Ana", ["ana", "anabel", "juana"]),
        ("ruiz, ana", ["ana", "anabel"]),
        ("MUELLER", ["anabel"]),
        ("oneil", ["juana"]),
        ("小伟", ["wang"]),
        ("varga", ["read"]),
        ("odile@example.org", ["read"]),
        ("415 555 0134", ["ana"]),
        ("555-0134", ["ana"]),
        ("ana/2", ["ana/2"]),
        ("hidden", []),
        ("board", []),
        ("welder", []),
        (" * ", []),
    ],
)
def test_a_person_is_found_by_who_they_are_the_closest_first(recruiter, text, ids):
    assert found(recruiter, text) == ids


def test_those_who_are_out_of_search_are_found_and_marked(recruiter):
    people = recruiter.get("/v1/candidates", params={"q": "ruiz"}).json()["candidates"]
    marks = {one["id"]: (one["do_not_contact"], one["consent_lapsed"]) for one in people}
    assert marks == {"ana": (False, False), "ana/2": (True, False), "anabel": (False, True)}


def groups(api):
    listed = api.get("/v1/duplicates").json()["groups"]
    return [(group["same"], {one["id"] for one in group["candidates"]}) for group in listed]


def test_duplicates_are_flagged_within_the_keys_scope(customer, customers, recruiter):
    flagged = recruiter.get("/v1/candidates/ana/duplicates").json()["duplicates"]
    assert [(one["id"], one["same"]) for one in flagged] == [("ana/2", ["email"])]
    assert groups(recruiter) == [(["email"], {"ana", "ana/2"}), (["resume"], {"juana", "copy"})]
    assert groups(customer.key("search", "board"))[0] == (["email", "phone"], {"ana", "ana/2", "hidden"})
    assert recruiter.get("/v1/candidates/hidden/duplicates").status_code == 404
    stranger = customers().key("admin")
    assert (found(stranger, "ana"), groups(stranger)) == ([], [])


def test_a_dismissed_pair_is_flagged_no_longer_until_that_is_undone(customers):
    customer = customers()
    customer.send("candidate.upserted", *({"id": one, "emails": ["home@example.com"]} for one in "abc"))
    recruiter = customer.key("search")

    def dismiss(one, other, **rest):
        return recruiter.post(f"/v1/candidates/{one}/distinct", json={"other": other, **rest}).status_code

    assert [dismiss("b", "a"), dismiss("a", "a"), dismiss("a", "nobody")] == [204, 422, 404]
    assert [one["id"] for one in recruiter.get("/v1/candidates/a/duplicates").json()["duplicates"]] == ["c"]
    (group,) = recruiter.get("/v1/duplicates").json()["groups"]
    assert [one["id"] for one in group["candidates"]] == ["a", "c", "b"]
    dismiss("a", "c")
    assert groups(recruiter) == [(["email"], {"b", "c"})]
    dismiss("a", "b", undo=True)
    assert groups(recruiter) == [(["email"], {"a", "b", "c"})]


def test_a_merge_keeps_what_the_duplicate_had_and_its_ban(customers):
    customer = customers()
    customer.send("candidate.upserted", *PEOPLE[:3], PEOPLE[7])
    recruiter = customer.key("search")

    def merge(leaving, into):
        return recruiter.post(f"/v1/candidates/{leaving}/merge", json={"into": into}).status_code

    assert [merge("anabel", "ana"), merge("hidden", "ana"), merge("ana", "ana")] == [403, 404, 422]
    assert merge("ana/2", "ana") == 202
    eventually(lambda: found(recruiter, "ana/2") == ["ana"] and not groups(recruiter))
    admin = customer.key("admin")
    eventually(lambda: admin.get("/v1/candidates/ana/export").json()["profile"]["do_not_contact"])
    kept = admin.get("/v1/candidates/ana/export").json()["profile"]
    assert (kept["name"], kept["resume"]) == ("Ana Ruiz", "Bakes")
