import json
import os
import tracemalloc
from datetime import UTC, datetime

import pytest

from talentloop.infra.ats.importers import json_files
from talentloop.infra.ats.importers.reading import Reading
from talentloop.infra.stores.state.person import PersonState
from talentloop.schemas.errors import InvalidInput

PEOPLE = [{"id": "a", "title": "Cook", "summary": 'é "x" ' * 20}, {"id": "b", "skills": ["C, C++"]}]
PEOPLE[0]["summary"] = PEOPLE[0]["summary"].strip()
LINES = "\n".join(map(json.dumps, PEOPLE))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        LINES,
        json.dumps(PEOPLE),
        json.dumps(PEOPLE, indent=2),
        json.dumps({"candidates": PEOPLE, "total": 2}, indent=2),
        json.dumps({"total": 2, "data": PEOPLE}, indent=2),
    ],
    ids=["lines", "array", "indented", "wrapped", "wrapped-later"],
)
def test_every_layout_gives_the_same_people(read, monkeypatch, name, encoding, content):
    monkeypatch.setattr(json_files, "_CHUNK", 40)
    found = read(name, content.encode(encoding))
    assert (found.people, found.problems) == (PEOPLE, {})


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("after", [{}, {"meta": {"next": "}", "seen": [1]}, "total": 2}])
def test_every_page_of_an_api_that_was_saved_into_one_file_is_read(read, monkeypatch, indent, after):
    monkeypatch.setattr(json_files, "_CHUNK", 40)
    found = read("a.json", "\n".join(json.dumps({"data": [one]} | after, indent=indent) for one in PEOPLE))
    assert (found.people, found.problems) == (PEOPLE, {})


def test_an_answer_that_is_cut_short_after_its_list_has_no_fault(read):
    found = read("a.json", '{"data": [{"id": "a"}], "total": ')
    assert (found.ids, found.problems) == (["a"], {})


def test_each_bad_line_has_its_number_and_cause_and_the_rest_go_on(read):
    bad = {
        '{"id": ': "is not JSON",
        "[" * 100_000: "is not JSON",
        "3": "is not an object",
        '{"title": "x"}': "has no id",
        '{"id": "x", "years_experience": -1}': "years_experience",
        '{"id": "x", "experience": [{"start": "01/02/2020"}]}': "experience.0.start",
        '{"id": "x", "updated_at": "2199-01-01"}': "updated_at: is more than a day ahead",
        '{"id": "e1", "type": "candidate.erased", "at": "2020-01-01"}': "is an event",
        json.dumps({"id": "x", "experience": [{"description": "中" * 200_000}] * 2}): "900,000",
    }
    found = read("a.jsonl", "\n".join([LINES, *bad, "", '{"id": 5}']))
    assert found.ids == ["a", "b", "5"]
    for number, cause in enumerate(bad.values(), 3):
        assert cause in found.problems[f"line {number}"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"id": "a"},\n{"id" "b"}]', "not JSON at line 2"),
        ('[{"id": "a"},', "cut short"),
        ('[{"id": "a"},' + "[" * 100_000, "too deeply nested"),
    ],
    ids=["syntax", "cut", "deep"],
)
def test_a_broken_array_keeps_what_came_before_and_says_where(read, content, cause):
    found = read("a.json", content)
    assert found.ids == ["a"]
    assert cause in found.problems[""]


def test_fields_that_are_not_ours_are_named_or_mapped(read):
    line = json.dumps({"ID": "a", "trade": "Cook", "desk": 4, "experience": [{"title": "x", "boss": "y"}]})
    assert read("a.jsonl", line).left_out == {'field "trade"', 'field "desk"', 'field "experience.boss"'}
    (person,) = read("a.jsonl", line, mapping={"trade": "title", "*": "attributes"}, id_prefix="x-").people
    assert person == {"id": "x-a", "title": "Cook", "experience": [{"title": "x"}], "attributes": {"desk": 4}}


def test_a_rows_time_is_its_own_else_the_one_given_else_the_files(read, tmp_path):
    read("a.jsonl", '{"id": "a", "updated_at": "2020-01-01T00:00:00Z"}\n{"id": "b"}')
    os.utime(tmp_path / "a.jsonl", (0, datetime(2022, 1, 1, tzinfo=UTC).timestamp()))
    assert [event.at.year for event in read("a.jsonl").events] == [2020, 2022]
    assert [event.at.year for event in read("a.jsonl", at=datetime(2021, 1, 1, tzinfo=UTC)).events] == [
        2020,
        2021,
    ]


def test_the_last_row_of_the_newest_file_wins_in_any_order_of_delivery(read):
    def rows(*titles):
        return "\n".join(json.dumps({"id": "a", "title": t, "updated_at": "2020-01-01"}) for t in titles)

    def title(events):
        person = PersonState("a")
        for event in events:
            person.apply(event)
        return person.candidate.title

    first = read("a.jsonl", rows(*"abcdefghijkl")).events
    assert read("a.jsonl").events == first
    assert title(first) == title(first[::-1]) == "l"
    edited = read("a.jsonl", rows("Edited")).events
    assert title(first + edited) == title(edited + first) == "Edited"


@pytest.mark.parametrize("written", [20240325, 45376, 1711324800, 1711324800000.0, "25/03/2024"])
def test_a_time_may_be_a_number(read, written):
    (person,) = read("a.jsonl", json.dumps({"id": "a", "last_active": written})).people
    assert person["last_active"] == "2024-03-25T00:00:00Z"


def test_a_patch_names_only_the_fields_given(read):
    (event,) = read("a.csv", "id,title,skills\na,Cook,\n", patch=True).events
    assert (event.type, event.candidate.model_fields_set) == ("candidate.patched", {"id", "title"})


def test_a_missing_file_stops_the_import_before_it_starts(read):
    with pytest.raises(InvalidInput, match="no file or folder"):
        read("absent.jsonl")


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv"])
def test_memory_does_not_grow_with_the_file(tmp_path, name):
    def peak(count):
        rows = [{"id": str(number), "summary": "word " * 400} for number in range(count)]
        layouts = {
            "a.jsonl": "\n".join(map(json.dumps, rows)),
            "a.json": json.dumps(rows),
            "a.csv": "id,summary\n" + "\n".join(",".join(row.values()) for row in rows),
        }
        (tmp_path / name).write_text(layouts[name])
        tracemalloc.start()
        assert sum(1 for _ in Reading([tmp_path / name])) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(3000) - peak(300) < 1_000_000  # of over 5 MB more in the file


def test_a_json_resume_becomes_a_candidate(read):
    resume = {
        "basics": {"name": "Ana Ruiz", "label": "Nurse", "location": {"city": "Vigo", "countryCode": "ES"}},
        "work": [{"name": "Clinic", "position": "Nurse", "startDate": "2017", "highlights": ["Ran triage"]}],
        "education": [{"studyType": "BSc", "area": "Nursing"}],
        "certificates": [{"name": "ACLS", "issuer": "Red Cross"}],
        "skills": [{"name": "Care", "keywords": ["ICU"]}],
        "languages": [{"language": "Galician"}],
        "interests": [{"name": "Church choir"}],
    }
    resume["basics"]["phone"] = "+34 600 123 456"
    found = read("ana.json", json.dumps(resume))
    assert found.people == [
        {
            "id": "ana",
            "name": "Ana Ruiz",
            "title": "Nurse",
            "skills": ["Care", "ICU"],
            "experience": [
                {"title": "Nurse", "company": "Clinic", "start": "2017-01-01", "description": "Ran triage"}
            ],
            "education": [{"degree": "BSc", "field": "Nursing"}],
            "certificates": [{"name": "ACLS"}],
            "phones": ["+34 600 123 456"],
            "location": {"city": "Vigo", "country": "ES"},
            "languages": ["Galician"],
        }
    ]
    assert found.left_out == {'section "interests"'}
    assert "has no `id`" in read("all.json", json.dumps([resume])).messages[0]


def test_the_public_samples_are_read_whole(read, shared_data):
    found = read(shared_data / "formats/jsonresume/sample.resume.json")
    assert found.people[0]["experience"][0]["end"] == "2014-12-01"
    assert found.events[0].at.year == 2017
    found = read(shared_data / "resumes/resumes.jsonl")
    assert (len(found.ids), found.problems, found.left_out) == (926, {}, set())
