from talentloop.serving.language.skills import built_in
from talentloop.serving.language.words import marked_short
from talentloop.serving.search.query.vocabulary import PoolSkills

POOL = PoolSkills(["Python", "zebrafish care", "quenelling", "care of sloths", "???"])


def test_a_query_gets_the_pools_own_skills_that_it_names():
    text = "Keeper with Python, Zebrafish Care and quenelling"
    found = POOL.vocabulary([None, text]).find(marked_short(text), text, short=True)
    assert list(found) == ["Python", "zebrafish care", "quenelling"]


def test_a_query_that_names_none_builds_nothing():
    assert POOL.vocabulary(["Python, zebrafish"]) is PoolSkills().vocabulary(["quenelling"]) is built_in()
