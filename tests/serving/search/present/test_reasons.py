from datetime import date

import pytest

from talentloop.schemas.candidate import Candidate
from talentloop.schemas.requirements import Requirement
from talentloop.schemas.result import Headline
from talentloop.serving.profiles.resume.completion import completed, reading_of
from talentloop.serving.search.present.evidence.quotes import Texts
from talentloop.serving.search.present.page import Shown
from talentloop.serving.search.present.reasons import criterion


def tick(requirement, **fields):
    sent = Candidate(id="c", **fields)
    reading = reading_of(sent, date(2027, 1, 1))
    return criterion(0, requirement, 1.0, Texts(Shown(sent, completed(sent, reading), reading)), Headline())


@pytest.mark.parametrize(
    ("title", "label"),
    [
        ("Sr. Accountant", "Accountant"),
        ("snr accountant", "accountant"),
        ("高级会计", "会计"),
        ("Senior Living Director", "Senior Living Director"),
    ],
)
def test_a_roles_tick_leaves_out_its_level_and_nothing_else(title, label):
    assert tick(Requirement(kind="role", any_of=[title]), title=title).label == label


def test_the_proof_of_a_degree_is_the_one_that_meets_the_requirement():
    mba = Requirement(kind="degree", any_of=["master"], fields=["business administration"])
    education = [{"degree": "PhD", "field": "Physics"}, {"degree": "MBA", "field": "Finance"}]
    assert tick(mba, education=education).proof.text == "MBA, Finance"
