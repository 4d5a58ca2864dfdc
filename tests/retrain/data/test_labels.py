import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from talentloop.infra.stores.state.departures import Departure, Departures
from talentloop.retrain.data.dataset import REJECTED
from talentloop.retrain.data.labels import GRADES


def grades(data):
    rows = data.rows
    return {(s, who): g for s, who, g in zip(rows.search, rows.candidate, rows.grade, strict=True) if g}


@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        (["click"], 1),
        (["hire", "click", "shortlist"], 6),
        (["click", "interview", "reject"], 5),
        (["reject"], REJECTED),
        (["click", "reject"], REJECTED),
    ],
)
def test_the_grade_is_the_furthest_stage(page, act, labelled, actions, expected):
    acts = [act(action, "b", search="s", minute=minute) for minute, action in enumerate(actions)]
    assert grades(labelled([page("s", "abc")], acts)) == {(0, "b"): expected}


@pytest.mark.parametrize("reason", ["withdrew", "position_filled", "Position filled"])
def test_a_blameless_rejection_is_no_negative(page, act, labelled, reason):
    data = labelled(
        [page("s", "abc")], [act("click", "a", search="s"), act("reject", "b", job="j", reason=reason)]
    )
    assert list(data.rows.candidate) == ["a", "c"]


@given(st.randoms())
def test_duplicates_undos_and_a_late_hire_end_as_one_right_row(page, act, labelled, random):
    pages = [page("first", "abc"), page("second", "abd", minute=60), page("other", "ab", job="k", minute=70)]
    acts = [
        *[act("shortlist", "a", search="first")] * 2,
        act("hire", "a", job="j", minute=90 * 24 * 60),
        act("shortlist", "b", search="first"),
        act("shortlist", "b", job="j", minute=5, undo=True),
        act("click", "d", search="second", minute=59),
    ]
    random.shuffle(acts)
    data = labelled(pages, acts)
    assert grades(data) == {(0, "a"): GRADES["hire"], (1, "d"): GRADES["click"]}
    assert list(data.rows.candidate).count("a") == 1


def test_feedback_with_only_a_job_goes_to_the_last_search_that_had_shown_the_person(page, act, labelled):
    pages = [page(f"s{minute}", "ab", minute=minute, wanted=str(minute)) for minute in (0, 10, 20)]
    assert list(labelled(pages, [act("hire", "b", job="j", minute=15)]).searches.wanted) == ["10"]


def test_a_second_page_turns_an_unseen_row_into_a_shown_one(page, act, labelled):
    pages = [page("s", "abcde", shown=2), page("s", "cd", offset=2, minute=1)]
    rows = labelled(pages, [act("shortlist", "d", search="s", minute=2)]).rows
    assert list(rows.candidate) == list("abcde")
    assert rows.shown.tolist() == [True] * 4 + [False]
    assert rows.grade.tolist() == [0, 0, 0, 4, 0]


def test_the_erased_leave_and_the_merged_count_for_the_survivor(page, act, labelled):
    departures = Departures(a=Departure(None, 2**62), b=Departure("z", None))
    data = labelled([page("s", "abc")], [act("hire", who, search="s") for who in "ab"], departures)
    assert list(data.rows.candidate) == ["z", "c"]
    assert grades(data) == {(0, "z"): 6}


def test_features_are_matched_by_name_and_a_new_one_is_unknown(page, act, labelled):
    served = page("s", "ab", columns={"retired": [9, 9], "years": [3, 4]})
    columns = labelled([served], [act("click", "a", search="s")]).columns
    assert columns["years"].tolist() == [3, 4]
    assert np.isnan(columns["cosine"]).all()


def test_no_job_is_on_both_sides_of_the_split(page, act, labelled):
    pages = [page(f"s{n}", "ab", job=f"j{n % 10}", minute=n) for n in range(30)]
    data = labelled(pages, [act("click", "a", search=each.search_id) for each in pages])
    later = data.later(0.3)
    assert set(data.searches.job[later]) == {7, 8, 9}
    assert set(data.searches.job[~later]) == set(range(7))


def test_a_person_met_again_for_a_job_keeps_one_row_with_their_furthest_stage(page, act, labelled):
    pages = [page("first", "ab"), page("second", "abc", minute=60)]
    acts = [
        act("click", "a", search="first"),
        *(act("shortlist", who, search="second", minute=61) for who in "ac"),
    ]
    data = labelled(pages, acts)
    assert list(data.rows.candidate) == list("abbc")
    assert grades(data) == {(0, "a"): 4, (1, "c"): 4}


def test_where_recruiters_judge_each_page_afresh_every_page_counts(page, act, labelled):
    pages = [page(f"s{n}", "abc", minute=n) for n in range(30)]
    data = labelled(pages, [act("click", "a", search=f"s{n}", minute=n) for n in range(30)])
    assert grades(data) == {(n, "a"): 1 for n in range(30)}


def test_a_search_made_long_after_a_decision_does_not_take_the_credit(page, act, labelled):
    assert labelled([page("s", "ab", minute=10_000)], [act("hire", "a", job="j")]) is None


def test_an_application_is_no_label(page, act, labelled):
    assert labelled([page("s", "ab")], [act("apply", "a", job="j")]) is None


def test_a_search_id_that_was_used_again_keeps_its_jobs_apart(page, act, labelled):
    pages = [page("s", "ab"), page("s", "ba", job="k", minute=10)]
    data = labelled(pages, [act("reject", "a", search="s", job="j")])
    assert (list(data.searches.job_id), grades(data)) == (["j"], {(0, "a"): REJECTED})


def test_a_category_that_nobody_in_a_search_had_is_zero_there(page, act, labelled):
    logged = [
        {"attribute.source": [np.nan] * 2, "attribute.source=referral": [1, 0]},
        {"attribute.source": [np.nan] * 2},
        None,
    ]
    pages = [page(f"s{n}", "ab", job=f"j{n}", minute=n, columns=columns) for n, columns in enumerate(logged)]
    data = labelled(
        pages, [act("click", "a", search=each.search_id) for each in pages], attributes=["source"]
    )
    np.testing.assert_equal(data.columns["attribute.source=referral"], [1, 0, 0, 0, np.nan, np.nan])
