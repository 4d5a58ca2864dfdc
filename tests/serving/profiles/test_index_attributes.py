from hypothesis import given
from hypothesis import strategies as st

from talentloop.serving.profiles import attributes

numbers = st.floats(allow_nan=False)


@given(numbers, numbers)
def test_keywords_of_numbers_sort_as_the_numbers_do(one, other):
    assert (attributes.ordered("n", one) < attributes.ordered("n", other)) == (one < other)


def test_columns_hold_each_persons_values_of_the_named_attributes():
    people = [{"Score": 7.0, "score_2": 1}, {"source": ["Referral", "Fair"]}, None]
    assert attributes.columns(map(attributes.keywords, people), ["score", "source"]) == {
        "score": [["7"], [], []],
        "source": [[], ["referral", "fair"], []],
    }


def test_long_values_stay_short_and_apart():
    one, other = (attributes.keyword("\ufdfa" * 1000, "\ufdfa" * 999 + end) for end in "ab")
    assert one != other
    assert len(one.encode()) < 2000
