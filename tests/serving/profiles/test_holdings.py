from hypothesis import given
from hypothesis import strategies as st

from talentloop.serving.profiles.holdings import EARLIER, MOST, NOW, Wanted, indexed, key, mark, term

SQL = key("skill", "SQL")


@given(st.integers(0, MOST), st.integers(0, NOW), st.integers(0, MOST))
def test_the_index_finds_a_holding_by_any_amount_up_to_its_own(amount, lately, least):
    terms = set(indexed([SQL | mark(amount, lately)]))
    assert terms.isdisjoint(Wanted(SQL, least).terms) == (amount < least)
    assert {when for when in (EARLIER, NOW) if term(SQL | when) in terms} == {lately} & {EARLIER, NOW}
