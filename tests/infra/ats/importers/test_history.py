"""Jobs and past applications."""

import json
import os

import pytest

from talentloop.infra.ats import stages

COOK = {"id": "1", "title": "Cook", "description": "Bake & roast", "location": {"city": "Leeds"}}
HEADER = "job_id,candidate_id,stage,applied_at\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps(COOK)),
        ("a.csv", "Job ID,Job Title,Job Description,Location\n1,Cook,<p>Bake &amp; roast</p>,Leeds\n"),
        ("a.csv", "Stellen-ID;Stellentitel;Beschreibung;Arbeitsort\n1;Cook;Bake & roast;Leeds\n"),
        ("a.txt", "职位编号\t职位名称\t职位描述\t工作地点\n1\tCook\tBake & roast\tLeeds\n"),
        (
            "a.json",
            '{"jobs": [{"id": 1, "title": "Cook", "content": "&lt;p&gt;Bake &amp;amp; roast&lt;/p&gt;", '
            '"location": {"name": "Leeds"}}]}',
        ),
    ],
)
def test_a_job_reads_alike_in_every_format(read, name, content):
    found = read(name, content, kind="jobs")
    assert (found.jobs, found.problems) == ([COOK], {})


def test_a_job_object_keeps_its_filters_and_attributes(read):
    job = COOK | {"filters": {"min_years": 2.0}, "attributes": {"level": 3}}
    assert read("a.jsonl", json.dumps(job), kind="jobs").jobs == [job]
    assert "needs a `title`" in read("a.jsonl", '{"id": 1}', kind="jobs").problems["line 1"]


def test_a_closed_job_is_stored_and_closed(read):
    found = read("a.csv", "id,title,status\n1,Cook,Filled\n2,Chef,Open\n", kind="jobs", id_prefix="x")
    assert [event.type for event in found.events] == ["job.upserted", "job.closed", "job.upserted"]
    assert found.events[1].job_id == "x1"


def steps(found):
    return [(e.action, f"{e.at:%m-%d}", *([e.reason] if e.reason else [])) for e in found.events]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"{HEADER}j1,c1,rejected,2024-03-25\n"),
        ("a.csv", "Bewerber-Nr.;Stellen-ID;Status;Beworben am\nc1;j1;Absage;25.03.2024\n"),
        ("a.csv", "ID de vacante,ID del candidato,Etapa,Fecha de solicitud\nj1,c1,Descartada,25/03/2024\n"),
        ("a.csv", "职位编号,候选人编号,阶段,投递时间\nj1,c1,已淘汰,2024年3月25日\n"),
        ("a.jsonl", '{"job_id": "j1", "candidate_id": "c1", "stage": "reject", "applied_at": 1711324800}'),
        (
            "a.json",
            '{"results": [{"id": 5, "candidate": {"id": "c1"}, "job": {"id": "j1", "title": "Cook"}, '
            '"status": "Archived", "createdAt": "2024-03-25T00:00:00Z"}]}',
        ),
        (
            "a.json",
            '[{"id": 5, "candidate_id": "c1", "jobs": [{"id": "j1"}], "status": "rejected", '
            '"current_stage": {"name": "Application Review"}, "applied_at": "2024-03-25"}]',
        ),
    ],
)
def test_an_application_gives_the_same_events_in_every_format(read, name, content):
    found = read(name, content, kind="applications")
    assert (steps(found), found.problems) == ([("apply", "03-25"), ("reject", "03-25")], {})
    assert found.events == read("b.csv", f"{HEADER}j1,c1,reject,2024-03-25\n", kind="applications").events
    assert (found.events[1].job_id, found.events[1].candidate_id) == ("j1", "c1")


@pytest.mark.parametrize(
    ("action", "names"),
    [
        ("apply", "apply|Applied|New|Application Review|In Review|Eingegangen|Inscrita|已投递"),
        (
            "shortlist",
            "shortlisted|Phone Screen|Hiring Manager Review|Take-home test|Vorauswahl|Preseleccionado|入围",
        ),
        (
            "interview",
            "Interviewed|2nd round|On-site|Offer|offer_extended|Vorstellungsgespräch|Entrevista|一面",
        ),
        ("hire", "hire|HIRED|Offer Accepted|OfferAccepted|Eingestellt|Contratada|已入职"),
        (
            "reject",
            "Rejected after interview|Not hired|not_selected|Offer declined|Withdrawn|No contratado|未录用",
        ),
        ("contact", "contact|Contacted|Reached out"),
        ("none", "On hold|Not contacted"),
    ],
)
def test_usual_stage_names(action, names):
    assert {name: stages.action_of(name, {}) for name in names.split("|")} == dict.fromkeys(
        names.split("|"), action
    )


def test_a_row_gives_each_step_its_date_and_a_rejection_its_reason(read):
    content = (
        "job id,candidate id,stage,status,applied,rejected on,rejection reason\n"
        "1,1,Interview,Rejected,2024-03-25,2024-04-20,Too junior\n"
        "1,2,Offer,Withdrawn,2024-03-25,,\n"
        "1,3,,Rejected,2024-03-25,2020-01-01,Position filled\n"
        "1,4,,Rejected,2024-03-25,,Duplicate\n"
    )
    found = read("a.csv", content, kind="applications")
    applied = ("apply", "03-25")
    assert steps(found) == [
        *(applied, ("interview", "03-25"), ("reject", "04-20", "Too junior")),
        *(applied, ("interview", "03-25"), ("reject", "03-25", "withdrew")),
        *(applied, ("reject", "03-25", "position_filled"), applied),
    ]
    assert found.events[3].at < found.events[4].at < found.events[5].at


def test_ids_depend_on_neither_the_file_nor_the_order_of_its_rows(read, tmp_path):
    rows = ["1,1,hired,2024-03-25\n", "1,2,rejected,\n", "2,1,hired,2024-03-25\n"]
    first = read("a.csv", HEADER + "".join(rows), kind="applications").events
    (tmp_path / "b.csv").write_text(HEADER + "".join(reversed(rows)))
    os.utime(tmp_path / "b.csv", (0, 1e9))
    assert len({e.id for e in first}) == 6
    assert {e.id for e in first} == {e.id for e in read("b.csv", kind="applications").events}


def test_an_unknown_stage_is_told_once_and_can_be_named(read):
    content = HEADER + "1,1,Coffee,2024-03-25\n" * 3
    found = read("a.csv", content, kind="applications")
    assert (found.events, found.bad, list(found.problems)) == ([], 3, ["line 2"])
    assert '--stage "Coffee=ACTION"' in found.problems["line 2"]
    assert steps(read("a.csv", kind="applications", stages={"coffee": "contact"}))[1] == ("contact", "03-25")


def test_a_row_past_retention_is_not_sent_and_names_the_setting(read):
    found = read(
        "a.csv", f"{HEADER}1,1,hired,2001-03-25\n1,2,hired,\n", kind="applications", retention_days=730
    )
    assert {event.candidate_id for event in found.events} == {"2"}
    assert "retention.decisions_days" in found.problems["line 2"]
