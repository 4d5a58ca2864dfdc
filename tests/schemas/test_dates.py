from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from talentloop.schemas.candidate import Experience
from talentloop.schemas.dates import AmbiguousDate, read_moment, read_month


@pytest.mark.parametrize(
    "text",
    [
        "2019-03",
        "2019/3",
        "2019.03",
        "03/2019",
        "3.2019",
        "201903",
        "Mar 2019",
        "MARCH 2019",
        "Mar. '19",
        "Mar-19",
        "März 2019",
        "marzo de 2019",
        "2019年3月",
        "２０１９年３月",
        "seit 03/2019",
        "2019-03-01T09:00:00Z",
        "1st of March, 2019",
        "Friday, March 1, 2019",
        "01.03.2019",
        "1-Mar-19",
        "20190301",
    ],
)
def test_a_month_is_read_however_it_is_written(text):
    assert Experience(start=text).start == date(2019, 3, 1)


@pytest.mark.parametrize(
    "word", ["", " ", "Present", "till date", "bis heute", "la actualidad", "至今", None]
)
def test_an_end_that_has_not_come_is_none(word):
    assert Experience(end=word).end is None


@pytest.mark.parametrize(
    "value", ["March", "19-Mar", "5", "2019-13", "0001", "2018-2022", "soon", True, 12, [1]]
)
def test_what_is_no_date_is_refused(value):
    with pytest.raises(ValidationError):
        Experience(start=value)


def test_a_date_that_reads_two_ways_is_never_guessed():
    with pytest.raises(AmbiguousDate, match="day or the month"):
        read_month("01/02/2024")
    assert read_month("01/02/2024", "dmy") == date(2024, 2, 1)
    assert read_month("01/02/2024", "mdy") == date(2024, 1, 2)
    assert read_month("25/03/2024") == read_month("3/25/24") == date(2024, 3, 25)


@pytest.mark.parametrize(
    "text",
    ["3/25/2024 2:30 PM", "25.03.2024, 15:30 MEZ", "2024-03-25 22:30:00+08:00", "Mar 25, 2024 10:00 -0430"],
)
def test_a_time_keeps_its_zone(text):
    assert read_moment(text) == datetime(2024, 3, 25, 14, 30, tzinfo=UTC)


@given(st.dates(date(1900, 1, 1), date(2200, 1, 1)))
def test_any_day_comes_back_as_it_was_written(day):
    for layout, order in [("%d/%m/%Y", "dmy"), ("%m/%d/%Y", "mdy"), ("%d.%m.%Y", None), ("%d %b %Y", None)]:
        assert read_month(day.strftime(layout), order) == day


@given(st.text("0123456789/-.:+ TZmarp年²", max_size=30))
def test_odd_text_gives_a_date_or_a_plain_error(text):
    try:
        found = read_month(text)
    except ValueError:
        return
    assert found is None or 1900 <= found.year <= 2200
