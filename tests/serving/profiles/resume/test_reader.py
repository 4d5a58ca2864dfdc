import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talentloop.infra.ats.resume_files import text_of
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.reading import Reading
from talentloop.serving.language.profile import read
from talentloop.serving.language.words import terms
from talentloop.serving.profiles.resume.completion import reading_of
from talentloop.serving.profiles.resume.past import as_of

TODAY = date(2027, 1, 1)
TOP = "Ines Halvorsen\nines@example.org\n\n"
ENGLISH = """Ines Halvorsen, CPA
18 Alder Road, Tacoma, WA 98402 | (253) 555-0142 | ines@example.org

SUMMARY
Controller for growing manufacturers. US citizen with an active Secret clearance.

EXPERIENCE
Senior Accountant, Tarnwick Foods, Tacoma, WA\tMar 2020 - Present
• Closes the books of three plants in SAP.
Staff Accountant, Osprey Freight Inc., Seattle, WA\tJan 2016 - Jan 2020
• Kept the ledgers in QuickBooks and SAP.

EDUCATION
MBA, Puget University, expected 2028
BS in Accounting, Cascade State University, 2015

CERTIFICATIONS
Certified Payroll Professional (expired 2021)
Certified Internal Auditor - in progress
Dairy Costing Certificate, 2022

LANGUAGES
English (native), Norwegian (fluent)

REFERENCES
Wendell Okoro, Controller, wendell@example.com
"""
OTHERS = {
    "Lebenslauf\nTilman Rehbein\nLindenweg 4, 34117 Kassel\nGeboren am 02.05.1984 in Fulda\n\nBerufserfahrung\n"
    "seit 03/2020\tSchichtleiterin, Werra Verpackung GmbH, Kassel\n01/2019 – 02/2020\tElternzeit\n"
    "01/2016 – 01/2019\tIndustriemechanikerin, Auer Maschinenbau KG\n\nAusbildung\n"
    "2012 – 2015\tBachelor of Engineering Maschinenbau, Universität Kassel": (
        "Tilman Rehbein; Kassel; Schichtleiterin; Werra Verpackung GmbH; Industriemechanikerin; Auer Maschinenbau KG"
    ),
    "Nerea Olmedo Bravo\nZaragoza, España\n\nExperiencia laboral\nEnfermera de quirófano\nClínica Montecanal\n"
    "marzo de 2020 - actualidad\nInstrumentación en cirugía general.\n\nAuxiliar de enfermería\nResidencia Los Olmos\n"
    "enero de 2016 - enero de 2019\n\nFormación\nGrado en Enfermería, Universidad de Zaragoza, 2015": (
        "Nerea Olmedo Bravo; Zaragoza; Enfermera de quirófano; Clínica Montecanal; Auxiliar de enfermería; "
        "Residencia Los Olmos"
    ),
    "姓名：周晓岚\n性别：女 籍贯：湖南长沙\n现居：杭州\n\n工作经历\n"
    "2020.03 - 至今 杭州云栖科技有限公司 产品经理\n负责支付产品的规划。\n"
    "2016.01 - 2019.01 宁波海川贸易有限公司 运营专员\n\n教育背景\n2011.09 - 2015.06 浙江工商大学 市场营销 本科": (
        "周晓岚; 杭州; 产品经理; 杭州云栖科技有限公司; 运营专员; 宁波海川贸易有限公司"
    ),
}


def parsed(resume=None, **sent):
    return read(Candidate(id="c", resume=resume, **sent), TODAY)


def jobs(resume):
    return [
        (job.title, job.company, job.start and job.start.year) for job in parsed(resume).candidate.experience
    ]


def test_a_resume_fills_every_field():
    found = parsed(ENGLISH)
    person = found.candidate
    assert (person.name, person.emails, person.phones) == (
        "Ines Halvorsen",
        ["ines@example.org"],
        ["(253) 555-0142"],
    )
    assert (person.title, person.location.city, person.location.region) == (
        "Senior Accountant",
        "Tacoma",
        "WA",
    )
    assert jobs(ENGLISH) == [
        ("Senior Accountant", "Tarnwick Foods", 2020),
        ("Staff Accountant", "Osprey Freight Inc.", 2016),
    ]
    assert person.experience[1].description == "• Kept the ledgers in QuickBooks and SAP."
    assert [(one.level, one.finished) for one in person.education] == [("master", False), ("bachelor", True)]
    assert {one.name: one.status for one in person.certificates} == {
        "Certified Payroll Professional": "expired",
        "Certified Internal Auditor": "pending",
        "Dairy Costing Certificate": "held",
        "CPA": "held",
    }
    assert found.years == pytest.approx(10.83, abs=0.01)
    assert (found.fields["languages"], found.fields["work_authorization"]) == (
        ["English", "Norwegian"],
        ["US"],
    )
    assert ("secret" in found.fields["clearances"], found.fields["city"]) == (True, "Tacoma")
    assert "tarnwick" in found.fields["company"]


@pytest.mark.parametrize(("resume", "fields"), OTHERS.items(), ids=["de", "es", "zh"])
def test_other_languages_are_read_as_they_were_written(resume, fields):
    found = parsed(resume)
    person = found.candidate
    written = [part for job in person.experience for part in (job.title, job.company)]
    assert [person.name, person.location.city, *written] == fields.split("; ")
    assert person.title == written[0]
    assert found.years == pytest.approx(9.83, abs=0.01)
    assert [(one.level, one.finished) for one in person.education] == [("bachelor", True)]


@pytest.mark.parametrize(
    "layout",
    [
        "{title}, {company}\t{dates}\n• {duty}",
        "{title} at {company} ({dates})\n{duty}",
        "{company}\tLeeds, UK\n{title}\t{dates}\n- {duty}",
        "{dates}\t{title}\n{company}, Leeds\n{duty}",
        "{company}\n{title}\n{dates} (2 years 3 months)\nLeeds, England\n{duty}\n",
        "{title}\n{company}\nLeeds, UK\n{dates}\n◦ {duty}",
        "{company}, {title} – Leeds, UK\n◦ {duty}\n◦ Opened a depot\n{dates}",
        "Employer: {company}\nPosition: {title}\nDates: {dates}\n{duty}",
        "{company} | {title} | {dates}",
    ],
)
def test_jobs_are_read_in_each_usual_layout(layout):
    duty = "Wrote the rota for the night supervisor and the drivers"
    one = layout.format(
        title="Fleet Manager", company="Corran Haulage", dates="May 2021 - Present", duty=duty
    )
    two = layout.format(
        title="Dispatcher", company="Pennard Couriers", dates="Feb 2017 - Apr 2021", duty=duty
    )
    resume = f"{TOP}Education\nHolm College, BA History, 2013 - 2016\n\nExperience\n{one}\n{two}"
    assert jobs(resume) == [
        ("Fleet Manager", "Corran Haulage", 2021),
        ("Dispatcher", "Pennard Couriers", 2017),
    ]
    assert parsed(resume).title == "Fleet Manager"


def test_a_town_is_parted_from_its_state_and_country_without_commas():
    text = ENGLISH.replace("18 Alder Road, Tacoma, WA 98402 | ", "Tacoma WA US\n")
    home = read(Candidate(id="c", resume=text), TODAY).candidate.location
    assert (home.city, home.region, home.country) == ("Tacoma", "WA", "US")


def test_roles_under_one_employer_share_it():
    resume = f"{TOP}Experience\nCorran Haulage Ltd\t2015 - Present\nFleet Manager\t2020 - Present\n• Runs the depot\n"
    resume += "Dispatcher\t2015 - 2020\n• Planned routes"
    assert jobs(resume) == [
        ("Fleet Manager", "Corran Haulage Ltd", 2020),
        ("Dispatcher", "Corran Haulage Ltd", 2015),
    ]


def test_a_title_holds_neither_its_employer_nor_a_skill_listed_above_it():
    resume = (
        f"{TOP}Top Skills\nDiary Management\n\nExperience\nSecretary, Corran Engineering Aug 2022 - Present"
    )
    assert parsed(resume).fields["title"].strip() == "secretary"


def test_a_resume_that_lost_its_line_ends_still_gives_its_jobs():
    assert jobs(ENGLISH.replace("\n", "  ").replace("\t", " ")) == jobs(ENGLISH)


def test_a_skill_is_dated_by_the_jobs_that_name_it():
    uses = {use.name: (use.years, use.last_used) for use in parsed(ENGLISH).reading.skills}
    assert (uses["QuickBooks"], uses["SAP"]) == ((4, date(2020, 1, 1)), (10.83, None))


def test_what_the_sender_states_wins_field_by_field():
    person = parsed(ENGLISH, name="I. H.", languages=["French"], location={"city": "Boise"}).candidate
    assert (person.name, person.languages, person.location.region) == ("I. H.", ["French"], None)
    assert person.title == "Senior Accountant"
    dated = parsed(ENGLISH, experience=[{"title": "Pilot", "start": "2026"}])
    assert (dated.title, dated.earlier_titles, dated.years) == ("Pilot", [], 1)


def test_what_a_table_says_in_part_is_completed():
    sent = {
        "experience": [{"title": "Controller"}],
        "education": [{"school": "Holm"}],
        "location": {"country": "US"},
    }
    found = parsed(ENGLISH, **sent)
    assert (found.title, round(found.years), found.candidate.location.city) == ("Controller", 11, "Tacoma")
    assert [one.level for one in found.candidate.education] == ["master", "bachelor", None]
    assert parsed(ENGLISH, location={"country": "Peru"}).candidate.location.city is None
    sent = parsed(
        education=[{"degree": "BSc Nursing"}, {"degree": "硕士", "end": "2029"}]
    ).candidate.education
    assert [(one.level, one.finished) for one in sent] == [("bachelor", True), ("master", False)]


def test_a_summary_is_read_as_a_resume_is():
    assert parsed(summary=ENGLISH) == parsed(ENGLISH)


@pytest.mark.parametrize(
    ("sentence", "field"),
    [
        ("Eligible for a Secret clearance.", "clearances"),
        ("Secret clearance (expired).", "clearances"),
        ("Not authorized to work in Canada.", "work_authorization"),
        ("Ran a senior citizen centre. Nationality: Canada", "work_authorization"),
        ("Taught English literature and cooked French cuisine.", "languages"),
    ],
)
def test_what_is_only_named_is_not_held(sentence, field):
    assert getattr(parsed(f"{TOP}Summary\n{sentence}").candidate, field) == []


def test_a_stored_reading_holds_no_name_and_serves_only_its_own_text():
    sent = Candidate(id="c", resume=ENGLISH)
    stored = read(sent, TODAY).reading.model_dump_json(exclude_defaults=True)
    assert not any(word in stored for word in ("Halvorsen", "ines@", "555-0142", "Alder"))
    reading = Reading.model_validate_json(stored)
    assert reading_of(sent, TODAY, reading) is reading
    assert read(sent, TODAY, reading).candidate == read(sent, TODAY).candidate
    assert reading_of(Candidate(id="c", resume=TOP), TODAY, reading).experience == []


def test_a_profile_cut_at_a_past_day_knows_nothing_of_what_came_later():
    resume = ENGLISH.replace("three plants in SAP", "three plants in NetSuite")
    sent = Candidate(
        id="c", title="Senior Accountant", resume=resume, skills=["NetSuite", "Excel"], years_experience=11
    )
    day = date(2019, 1, 1)
    past = read(as_of(sent, day), day)
    assert (past.title, past.earlier_titles, past.years) == ("Staff Accountant", [], 3)
    assert {"Excel", "QuickBooks"} <= set(past.skills)
    assert not {"netsuite", "tarnwick", "senior"} & set(past.fields["text"].split())


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.sampled_from([*ENGLISH.split("\n"), *"".join(OTHERS).split("\n"), "13/13/2019 – 0/00"]) | st.text()
    )
)
def test_any_text_gives_a_valid_profile_and_passages_that_keep_their_places(lines):
    found = parsed("\n".join(lines))
    Candidate.model_validate(found.candidate.model_dump())
    for passage in found.passages:
        original = found.candidate.resume[passage.start :]
        assert all(kept in (" ", written) for kept, written in zip(passage.text, original, strict=False))


def test_each_reported_file_gives_the_right_result(shared_data):
    folder, wrong = shared_data / "reported-cases", []
    for case in map(json.loads, (folder / "files.jsonl").read_text(encoding="utf-8").splitlines()):
        if case["file"].endswith((".pdf", ".docx")):
            found = parsed(text_of((folder / case["file"]).read_bytes(), case["file"]))
            asked = case["search"].get("text") or "title:" + case["search"]["filters"]["title"]
            field, _, words = asked.lstrip("+").rpartition(":")
            matches = f" {' '.join(terms(words))} " in f" {found.fields.get(field or 'text')} "
            if (
                matches != case["found"]
                or case.get("dry_run", {}).get("name", found.candidate.name) != found.candidate.name
            ):
                wrong.append(case["file"])
    assert wrong == []
