from datetime import date

import pytest

from talentloop.schemas.candidate import Candidate
from talentloop.serving.language.asking import preferences
from talentloop.serving.profiles.resume.completion import completed, reading_of
from talentloop.serving.search.present.evidence import PASSAGE_CHARACTERS, evidence
from talentloop.serving.search.present.evidence.quotes import Texts, quote
from talentloop.serving.search.present.page import Shown


def marks(text, **fields):
    sent = Candidate(id="c", **fields)
    reading = reading_of(sent, date(2027, 1, 1))
    quotes = evidence(Texts(Shown(sent, completed(sent, reading), reading)), text, preferences(text))
    assert all(len(quote.text) <= PASSAGE_CHARACTERS + 4 for quote in quotes)
    return {quote.field: [quote.text[start:end] for start, end in quote.spans] for quote in quotes}


def test_the_title_the_skills_and_the_summary_show_their_matches():
    found = marks(
        "data engineer kubernetes", title="Senior Data Engineer", skills=["Go", "k8s"], summary="Ran K8s."
    )
    assert found == {"title": ["Data Engineer"], "skills": ["k8s"], "summary": ["K8s"]}


@pytest.mark.parametrize(
    ("text", "summary", "marked"),
    [
        ("java -python", "JavaScript, Python and (Java).", ["Java"]),
        ("C++", "🙂 C, C# and C++.", ["C++"]),
        ("excel", "Microsoft Excel and Microsoft Outlook", ["Microsoft Excel"]),
        ("welder, 5+ years of experience", "A welder with 5 years of experience", ["welder"]),
        ("devel*", "A developer", ["developer"]),
        ("Entwickler", "Als Softwareentwicklerin tätig", ["Softwareentwicklerin"]),
        ("机器学习", "多年工作，" * 100 + "熟悉机器学习算法", ["机器学习"]),
        (
            "forklift welding",
            "forklift " + "filler " * 200 + "welding and forklifts",
            ["welding", "forklifts"],
        ),
    ],
    ids=range(8),
)
def test_spans_cover_exactly_what_matched(text, summary, marked):
    assert marks(text, title="Clerk", summary=summary) == {"summary": marked}


def test_an_earlier_job_is_quoted_by_its_place():
    jobs = [{"title": "Clerk"}, {"description": "Night welding"}]
    assert marks("welding", experience=jobs) == {"experience.1.description": ["welding"]}


def test_further_quotations_show_something_new():
    jobs = [{"description": "More Python"}] * 4 + [{"title": "Spark Developer"}]
    found = marks("python spark", summary="Python", experience=jobs)
    assert found == {"summary": ["Python"], "experience.4.title": ["Spark"]}


def test_nothing_is_quoted_without_a_match():
    assert marks("go developer", title="Chef", summary="Ready to go") == {}


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("Tax work.\nPassed all of the\nCPA exam in one go.", "Passed all of the CPA exam in one go."),
        ("CPA since school, and good at\naudits\nExcel", "CPA since school, and good at audits"),
        ("Payroll\nCPA\nExcel", "CPA"),
    ],
)
def test_a_quotation_goes_on_over_a_line_that_was_only_wrapped(text, quoted):
    assert quote("resume", text, text.index("CPA"), text.index("CPA") + 3).text == quoted
