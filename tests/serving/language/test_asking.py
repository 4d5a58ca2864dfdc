from datetime import date

import pytest

from talentloop.schemas.candidate import Candidate
from talentloop.serving.language.asking import Example, preferences
from talentloop.serving.language.description import telling
from talentloop.serving.language.profile import read
from talentloop.serving.language.skills import Vocabulary

POSTING = """For over 20 years, Acme has made rockets. We have 15 years of experience in orbit.
We are looking for an experienced Senior Data Engineer to join us. You will work with Product Managers.
You have 5-8 years of experience with Python, Spark and Airflow, and you tune Spark pipelines.
We offer a 401(k) and life insurance. Acme is an equal opportunity employer."""


def test_a_description_gives_title_seniority_skills_and_years():
    wanted = preferences(description=POSTING)
    assert (wanted.title, wanted.seniority, wanted.years) == ("Senior Data Engineer", "senior", 5)
    assert wanted.skills == ["Spark", "Python", "Airflow"]
    assert "insurance" not in wanted.keywords


@pytest.mark.parametrize(
    ("description", "title", "years"),
    [
        ("Job Title: Line Cook\nAt least two (2) years in a kitchen.", "Line Cook", 2),
        ("ICU Nurse\nMust be 18 years of age.", "ICU Nurse", None),
        ("We need a welder with 3+ yrs on pipe.", "welder", 3),
        ("As our Director of Sales, you lead four account executives.", "Director of Sales", None),
        (
            "Wir suchen eine Softwareentwicklerin (m/w/d) mit 4 Jahren Berufserfahrung.",
            "Softwareentwickler",
            4,
        ),
        ("Buscamos una ingeniera de datos con 3 años de experiencia.", "ingeniero de datos", 3),
        ("我们招聘一名高级软件工程师，要求五年以上工作经验。", "高级软件工程师", 5),
    ],
)
def test_postings_are_read_in_four_languages(description, title, years):
    wanted = preferences(description=description)
    assert (wanted.title, wanted.years) == (title, years)


def test_the_search_box_is_read_the_same_way():
    wanted = preferences("senior go developer with kubernetes, 5+ years")
    assert (wanted.title, wanted.seniority, wanted.years) == ("senior go developer", "senior", 5)
    assert wanted.skills == ["Go", "Kubernetes"]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("senior data engineer kafka spark", "senior data engineer"),
        ("Senior Entwickler Java", "Senior Entwickler Java"),
        ("regional head of sales", "regional head of sales"),
        ("kubernetes, SQL Server", None),
    ],
)
def test_the_title_is_told_from_the_skills_beside_it(text, title):
    assert preferences(text).title == title


def test_words_beside_a_job_refine_it_and_a_role_replaces_its_title():
    assert preferences("kafka", "Data Engineer").title == "Data Engineer"
    assert preferences("kafka", "Data Engineer").skills == ["Kafka"]
    assert preferences("analyst", "Data Engineer").title == "analyst"


def test_a_skill_that_only_the_pool_lists_is_recognised():
    assert preferences("zebrafish care technician").skills == []
    pool = Vocabulary(["Zebrafish Care", "Technician", "and"])
    assert preferences("Zebrafish care and technician", vocabulary=pool).skills == ["zebrafish care"]


def test_example_people_ask_for_what_they_share():
    people = [("Florist", ["Excel"]), ("ICU Nurse", ["Yoga", "Triage"]), ("Nurse", ["Triage"])]
    examples = [
        read(Candidate(id="c", title=title, skills=skills), date(2027, 1, 1)) for title, skills in people
    ]
    wanted = preferences(
        examples=[Example(one.title, one.skills, telling(one.fields["text"].split())) for one in examples]
    )
    assert (wanted.title, wanted.skills[0]) == ("Nurse", "Triage")
