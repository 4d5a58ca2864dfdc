from datetime import date

import pytest

from talentloop.schemas.candidate import Candidate
from talentloop.serving.language.history import titles_in
from talentloop.serving.language.profile import read


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("Senior Engineer at Acme, Jan 2019 – Present", ["Senior Engineer"]),
        ("Acme Corp | Data Analyst | 2015-2018", ["Data Analyst"]),
        ("Line Cook\n03/2011 to 04/2014 Acme Inn\nHelped the chef.", ["Line Cook"]),
        ("Reported to the Chief Accountant.\n2012 to 2014\nDirector of Sales Acme", ["Director of Sales"]),
        (
            "2015 bis 2018\nWerkstudent, Acme\n03/2019 - heute: Entwickler bei Acme",
            ["Entwickler", "Werkstudent"],
        ),
        ("Ingeniero de software en Acme (enero de 2019 - actualidad)", ["Ingeniero de software"]),
        ("2019.03-至今 软件工程师\n2015年7月-2018年6月\n会计师", ["软件工程师", "会计师"]),
        ("BSc Chemistry, 2008 - 2011", []),
        ("Nurse since 2019. Worked with a surgeon.", []),
    ],
)
def test_the_title_beside_each_period_is_read_latest_first(text, titles):
    assert titles_in(text) == titles


def test_a_resumes_jobs_count_only_where_the_profile_lists_none():
    summary = "Waitress, 2010 - 2014\n\n\n\nBaker, 2015 - present"
    bare = read(Candidate(id="c", title="Baker", summary=summary), date(2027, 1, 1))
    listed = read(Candidate(id="c", summary=summary, experience=[{"title": "Pilot"}]), date(2027, 1, 1))
    assert [title.lower() for title in bare.earlier_titles] == ["waiter"]
    assert (listed.title, listed.earlier_titles) == ("Pilot", [])
