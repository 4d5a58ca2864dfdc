import csv
import io
import json

import pytest


def as_format(suffix, header):
    names = header.split(",")
    rows = [
        {name: "2024-03-25" if name == "date" or "_at" in name else f"x{n}" for name in names} for n in (1, 2)
    ]
    if suffix in ("json", "jsonl"):
        return json.dumps(rows) if suffix == "json" else "\n".join(map(json.dumps, rows))
    file = io.StringIO()
    csv.writer(file, delimiter="\t" if suffix == "txt" else ";").writerows(
        [names, *(r.values() for r in rows)]
    )
    return file.getvalue()


@pytest.mark.parametrize("suffix", ["csv", "txt", "json", "jsonl"])
@pytest.mark.parametrize(
    ("header", "option"),
    [
        ("candidate_id,job_id,stage", "--applications"),
        ("job_id,candidate_id,date", "--applications"),
        ("candidate_id,job_title,stage", "--applications"),
        ("Application ID,Name,Email,Position,Status", "--applications"),
        ("Application ID,Candidate ID,Name,Email,Req ID,Job Title,Status", "--applications"),
        ("Candidate ID,First Name,Position Applied For,Current Stage", "--applications"),
        ("id,requisition_id,title,applied_at", "--applications"),
        ("Bewerber-Nr.,Stellen-ID,Phase", "--applications"),
        ("ID del candidato,ID de la vacante,Estado", "--applications"),
        ("候选人编号,职位编号,阶段", "--applications"),
        ("id,title,description", "--jobs"),
        ("id,title,description,languages,certifications", "--jobs"),
        ("Job ID,Job Title,Location,Status", "--jobs"),
        ("id,requisition_id,name,status", "--jobs"),
        ("id,title,skills,experience,Hiring Manager", "--jobs"),
        ("ID,Titel,Stellenbeschreibung", "--jobs"),
        ("职位编号,职位名称,任职要求", "--jobs"),
    ],
)
def test_another_kind_of_file_is_refused_whole_and_names_its_option(read, suffix, header, option):
    found = read(f"export.{suffix}", as_format(suffix, header))
    assert (found.events, len(found.messages)) == ([], 1)
    assert f"Pass {option}" in found.messages[0]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize(
    "header",
    [
        "id,title",
        "id,current title,description",
        "id,name,title,description",
        "id,title,summary,location,status",
        "id,first name,title,Hiring Manager,Stage",
        "Candidate ID,Job ID,Stage,Current Title,Resume",
    ],
)
def test_people_are_not_refused(read, suffix, header):
    assert read(f"export.{suffix}", as_format(suffix, header)).ids == ["x1", "x2"]


def test_a_files_or_a_lists_name_tells_jobs_where_the_columns_do_not(read):
    assert "--jobs" in read("open_jobs.csv", "id,title,location\n1,Cook,Leeds\n").problems[""]
    assert "--jobs" in read("a.json", '{"jobs": [{"id": 1, "title": "Cook"}]}').problems[""]
    assert read("jobs.csv", "id,name,title\n1,Ana,Cook\n").ids == ["1"]


def test_the_user_has_the_last_word(read):
    content = "id,title,description\n1,Cook,Bakes\n"
    people = [{"id": "1", "title": "Cook", "summary": "Bakes"}]
    assert read("a.csv", content, kind="candidates").people == people
    assert read("a.csv", content, mapping={"description": "summary"}).people == people


@pytest.mark.parametrize(
    ("kind", "header", "remedy"),
    [
        ("jobs", "job_id,candidate_id,stage", "Pass --applications"),
        ("jobs", "id,first name,last name,title", "Leave out --jobs"),
        ("applications", "job_id,title,description", "Pass --jobs"),
        ("applications", "candidate_id,opening,stage", '--map "COLUMN=job_id"'),
    ],
)
def test_the_other_options_refuse_the_wrong_file_too(read, kind, header, remedy):
    found = read("a.csv", as_format("csv", header), kind=kind)
    assert found.events == []
    assert remedy in found.problems[""]


@pytest.mark.parametrize(
    "content",
    [
        "id,do not contact\n7,yes\n",
        "id,name,position,stage\n7,Ana,Cook,Offer\n",
        "id,resume\n7,https://example.com/7.pdf\n",
        "id,name,tags\n7,Ana,silver\n",
        "Candidate ID,Job ID,Current Title\n7,1,Cook\n",
    ],
)
def test_a_row_that_is_no_whole_profile_blanks_none(read, content):
    assert [event.type for event in read("a.csv", content).events] == ["candidate.patched"]
