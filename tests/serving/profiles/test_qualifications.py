from datetime import date

from talentloop.schemas.candidate import Candidate
from talentloop.serving.language.profile import read
from talentloop.serving.profiles.holdings import key
from talentloop.serving.profiles.qualifications import qualifications

TODAY = date(2027, 1, 1)


def test_a_subject_that_was_only_studied_is_had_and_not_shown_as_a_skill():
    person = Candidate(
        id="c",
        title="Analyst",
        summary="Studied statistics and accounting. Uses SQL.",
        skills=["Accounting"],
        education=[{"level": "bachelor", "field": "Statistics"}, {"level": "master", "field": "Accounting"}],
    )
    had = qualifications(read(person, TODAY), TODAY)
    assert had.skills == ["Accounting", "SQL"]
    assert key("skill", "Statistics") in had.holdings
