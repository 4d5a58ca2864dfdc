import pytest

from talentloop.serving.api.uploads import FILE_BYTES
from tests.waiting import eventually

RESUME = "Ana Ruiz\nPastry Chef\nana@example.com\n\nSummary\nBakes bread and cakes."


@pytest.fixture(scope="module")
def customer(customers):
    return customers()


def post(api, name, content, **more):
    return api.post("/v1/files", params={"name": name, **more}, content=content)


def profile(api, person):
    answer = api.get(f"/v1/candidates/{person}/export")
    return answer.status_code == 200 and answer.json()["profile"]


def test_a_recruiters_resume_becomes_one_new_person_and_overwrites_nobody(customer):
    recruiter, admin = customer.key("search"), customer.key("admin")
    customer.send("candidate.upserted", {"id": "7", "title": "Cook", "emails": ["ana@example.com"]})
    answer = post(recruiter, "7.txt", RESUME)
    (person,) = answer.json()["candidates"]
    assert (answer.status_code, person["name"], person["title"]) == (202, "Ana Ruiz", "Pastry Chef")
    assert eventually(lambda: profile(admin, person["id"]))["resume"] == RESUME
    assert not profile(admin, "7")["resume"]

    customer.send("candidate.patched", {"id": person["id"], "resume": "Newer", "visible_to": ["board"]})
    assert post(recruiter, "cv.md", RESUME).json() == answer.json()
    customer.send("candidate.patched", {"id": person["id"], "title": "Baker"})
    assert profile(customer.key("admin", "board"), person["id"])["resume"] == "Newer"


def test_a_search_key_sends_no_table_and_names_no_id_or_foreign_group(customer):
    recruiter = customer.key("search", "sales")
    assert post(recruiter, "a.csv", "id,title\n7,Cook\n").status_code == 403
    assert post(recruiter, "a.txt", "id\ttitle\n7\tCook\n").status_code == 403
    assert post(recruiter, "a.txt", RESUME, id="7").status_code == 403
    assert post(recruiter, "a.txt", RESUME, visible_to="board").status_code == 403
    assert post(recruiter, "a.txt", RESUME, visible_to="Sales").status_code == 202


def test_an_ats_sends_tables_and_the_resume_of_someone_it_names(customer):
    ats, admin = customer.key("ingest"), customer.key("admin")
    report = post(ats, "people.csv", "id,name,years\n8,Bo Li,3\n9,Cy,lots\n").json()
    assert ([one["id"] for one in report["candidates"]], report["bad"]) == (["8"], 1)
    assert (report["problems"][0]["file"], report["problems"][0]["place"]) == ("people.csv", "line 3")
    assert post(ats, "cv.txt", "Welder", id="8").status_code == 202
    eventually(lambda: (profile(admin, "8") or {}).get("resume") and profile(admin, "8")["name"] == "Bo Li")


def test_a_file_that_cannot_be_used_is_refused_with_its_cause(customer):
    ats = customer.key("ingest")
    for name, content, cause in (
        ("cv.pdf", "not one", "cv.pdf cannot be read"),
        ("cv.doc", "x", "Save it as .docx"),
        ("../../cv", "x", "is not in a format"),
        ("cv.txt", "", "has no text"),
        ("a.csv", "id,title\n" + "1,Cook\n" * 10_001, "over 10,000 rows"),
        ("a.csv", "job_id,candidate_id,stage\n1,2,hired\n", "holds applications"),
    ):
        answer = post(ats, name, content)
        assert (answer.status_code, cause in answer.json()["error"]["message"]) == (422, True), answer.text
    assert post(ats, "cv.txt", b"x" * (FILE_BYTES + 1)).status_code == 413
