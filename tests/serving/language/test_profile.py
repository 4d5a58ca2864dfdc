from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talentloop.infra.opensearch.mapping import TEXT_FIELDS
from talentloop.schemas.candidate import Candidate
from talentloop.serving.language.lists import lines
from talentloop.serving.language.places import locate
from talentloop.serving.language.profile import read
from talentloop.serving.language.skills import canonical
from talentloop.serving.language.titles import LEVELS, seniority
from talentloop.serving.language.words import terms

TODAY = date(2027, 1, 1)


def reading(**fields):
    return read(Candidate(id="c", **fields), TODAY)


@pytest.mark.parametrize(
    ("text", "skills"),
    [
        ("JavaScript", ["JavaScript"]),
        ("Java Script", ["JavaScript"]),
        ("SQL and Java", ["SQL", "Java"]),
        ("C/C++, C#", ["C", "C++", "C#"]),
        ("Wrote drivers in C.", ["C"]),
        ("Ten years of C#.NET", ["C#", ".NET"]),
        ("Built ASP.NET sites", ["ASP.NET", ".NET"]),
        ("Grew net revenue.Net income rose. See example.net", []),
        ("python, r, sql", ["Python", "R", "SQL"]),
        ("A Go developer who uses k8s", ["Go", "Kubernetes"]),
        ("Ready to go. Go the extra mile in C-suite talks on vitamin C, R&D", ["Research and Development"]),
        ("Licences A, B, C, D from Washington, D.C.", []),
        ("I excel at swift replies in Spring 2019, and react to rust.", []),
        ("Microsoft Word, Excel and Outlook", ["Microsoft Word", "Excel", "Outlook"]),
        ("Five years of Go, then built React apps", ["Go", "React"]),
        ("I help clients access services in the Spring and autumn.", []),
        ("I made it work", []),
        ("Worked in IT", ["Information Technology"]),
        ("Node.js", ["Node.js"]),
        ("sales, management", ["Sales"]),
        (
            "Wound care, BLS, forklifts and TIG welding",
            ["Wound Care", "BLS", "Forklift", "TIG Welding", "Welding"],
        ),
        ("Erfahrung im Projektmanagement, Java-Kenntnisse", ["Project Management", "Java"]),
        ("Atención al cliente y contabilidad", ["Customer Service", "Accounting"]),
        ("熟悉Python和机器学习算法", ["Python", "Machine Learning", "Algorithms"]),
    ],
)
def test_skills_are_found_in_free_text_and_lookalikes_are_not(text, skills):
    assert reading(summary=text).skills == skills


def test_listed_skills_come_first_under_their_usual_names():
    found = reading(skills=["golang", "POSTGRES", "Zebrafish  Care", "Java (expert)"], summary="Docker")
    assert found.skills == ["Go", "PostgreSQL", "zebrafish care", "Java", "java (expert)", "Docker"]


def test_no_alias_names_two_skills():
    entries = [entry.partition(" > ")[0].split(" = ") for entry in "; ".join(lines("skills")).split("; ")]
    assert len(entries) > 1500
    assert [name for names in entries for name in names if canonical(name) != names[0].lstrip("~^")] == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Softwareentwicklerinnen", "Software-Entwickler"),
        ("Vertriebsingenieure", "Vertrieb Ingenieur"),
        ("Geschaeftsfuehrer", "Geschäftsführerin"),
        ("desarrolladoras", "Desarrollador"),
        ("diseñador gráfico", "disenadora grafica"),
        ("Ｃ＋＋ ofﬁce stores", "c++ office store"),
        ("driver’s licenses", "drivers license"),
    ],
)
def test_spellings_of_one_word_have_the_same_terms(one, other):
    assert terms(one) == terms(other)


@pytest.mark.parametrize(
    ("spans", "years", "grows"),
    [
        ([("2018", "2022"), ("2020", "2022")], 4, False),
        ([("2010", "2012"), ("2020-01", "2020-07")], 2.5, False),
        ([("2017", None)], 10, True),
        ([("2017", "")], 10, True),
        ([("2017", "present"), ("2018", "2019")], 10, True),
        ([("2026", "2030")], 1, False),
        ([(None, "2020"), ("2022", "2020")], None, False),
    ],
)
def test_years_are_counted_as_a_person_would(spans, years, grows):
    found = reading(experience=[{"start": start, "end": end} for start, end in spans])
    assert (found.years, found.years_grow) == (years, grows)


def test_stated_years_win_even_when_zero():
    assert reading(years_experience=0, experience=[{"start": "2017"}]).fields["years"] == 0


def test_a_missing_title_is_the_latest_jobs_or_the_heading():
    jobs = [{"title": "Clerk", "start": "2010", "end": "2015"}, {"title": "Buyer", "start": "2015"}]
    assert (reading(experience=jobs).title, reading(experience=jobs).earlier_titles) == ("Buyer", ["Clerk"])
    assert reading(summary="Sam Doe\nSenior Welder | Leeds\nI weld.").title == "Senior Welder"
    assert reading(summary="I have been a welder for years.").title == ""


@pytest.mark.parametrize(
    ("title", "level"),
    [
        ("Sr. Data Engineer", "senior"),
        ("Senior Product Manager", "senior"),
        ("Engineering Manager", "manager"),
        ("Staff Software Engineer", "lead"),
        ("Staff Accountant", None),
        ("Assistant to the CEO", None),
        ("VP of Sales", "executive"),
        ("Werkstudentin", "intern"),
        ("高级软件工程师", "senior"),
        ("产品经理", None),
    ],
)
def test_seniority_is_read_from_the_title(title, level):
    assert seniority(title) == (LEVELS.index(level) if level else None)


@pytest.mark.parametrize(
    ("place", "near"),
    [
        (("Köln",), (51, 7)),
        (("Cologne",), (51, 7)),
        (("Portland", "Maine"), (44, -70)),
        (("Portland, OR",), (46, -123)),
        (("Cambridge", None, "United Kingdom"), (52, 0)),
        (("San Jose, CA",), (37, -122)),
        (("London, CA",), (43, -81)),
        (("San Francisco Bay Area",), (38, -122)),
        (("Saint Louis", None, "USA"), (39, -90)),
        (("Washington, D.C.",), (39, -77)),
        (("Portland ME",), (44, -70)),
        (("München-Irgendwo",), (48, 12)),
        (("Winston-Salem",), (36, -80)),
        (("北京市",), (40, 116)),
        (("10115 Berlin", None, "Alemania"), (53, 13)),
    ],
)
def test_a_city_is_found_under_its_usual_spellings(place, near):
    assert tuple(map(round, locate(*place))) == near


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(max_size=30) | st.text("Mr. Ann\n,:-(王先生İß@1", max_size=30), st.text(max_size=12))
def test_any_profile_is_read_into_mapped_fields(text, word):
    found = reading(name=word, title=word, summary=text, skills=[word], languages=[word], clearances=[word],
                    location={"city": word, "region": word}, attributes={word: text})  # fmt: skip
    assert set(found.fields) <= set(TEXT_FIELDS)
