from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from talentloop.infra.stores.state.departures import Departure, Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord, effective
from talentloop.infra.stores.state.order import FOREVER, micros

START = datetime(2026, 1, 1, tzinfo=UTC)
JOBS = {"s1": "j1", "s2": None}


def record(second, person="a", job="j1", search=None, action="shortlist", undo=False):
    return FeedbackRecord(person, job, search, action, START + timedelta(seconds=second), undo)


RECORDS = st.lists(
    st.builds(
        record,
        st.integers(0, 4),
        st.sampled_from("abc"),
        st.sampled_from(["j1", None]),
        st.sampled_from(["s1", "s2"]),
        st.sampled_from(["shortlist", "reject"]),
        st.booleans(),
    )
)


@given(RECORDS, st.randoms())
def test_what_stands_depends_on_neither_order_nor_duplicates(records, random):
    records = [one._replace(id=str(number)) for number, one in enumerate(records)]
    departures = Departures(b=Departure("a", None))
    twice = random.sample(records * 2, len(records) * 2)
    assert effective(twice, JOBS, departures) == effective(records, JOBS, departures)


def test_an_undo_by_job_takes_back_an_action_that_named_only_the_search():
    records = [record(1, job=None, search="s1"), record(1, job=None, search="s2"), record(2, undo=True)]
    assert [one.search_id for one in effective(records, JOBS, Departures())] == ["s2"]


def test_an_action_repeated_after_its_undo_stands():
    assert effective([record(1), record(2, undo=True), record(3)], JOBS, Departures()) == [record(3)]


def test_feedback_follows_a_chain_of_merges_and_survives_a_loop():
    departures = Departures(a=Departure("b", None), b=Departure("c", None))
    assert effective([record(1)], JOBS, departures) == [record(1, "c")]
    assert len(effective([record(1)], JOBS, Departures(departures, c=Departure("a", None)))) == 1


def test_erasing_a_person_takes_their_duplicates_feedback_too():
    assert effective([record(1)], JOBS, Departures(a=Departure("b", None), b=Departure(None, FOREVER))) == []


def test_only_feedback_from_after_a_restore_counts():
    departures = Departures(a=Departure(None, micros(record(5).at)))
    assert effective([record(4), record(6)], JOBS, departures) == [record(6)]
