from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord, effective
from talentloop.serving.desk.stages import DECIDED, displaced, stage_of


def record(action, day, undo=False):
    return FeedbackRecord("p", "j", None, action, datetime(2026, 1, 1, tzinfo=UTC) + timedelta(day), undo)


def test_a_later_application_or_click_does_not_lift_a_decision():
    assert (
        stage_of([record("reject", 1), record("apply", 2), record("contact", 3), record("click", 4)]).stage
        == "reject"
    )
    assert stage_of([record("click", 1)]) is None


def test_of_an_imported_history_with_one_date_the_furthest_step_counts():
    assert (
        stage_of([record(action, 1) for action in ("hire", "apply", "shortlist", "interview")]).stage
        == "hire"
    )


def test_a_rejected_finalist_keeps_their_interview_and_loses_their_hire():
    assert displaced([record(action, 1) for action in ("shortlist", "interview", "hire")], "reject") == [
        "hire"
    ]


@given(st.lists(st.sampled_from(DECIDED), min_size=1, max_size=12))
def test_the_last_decision_is_the_stage_and_nothing_that_contradicts_it_stands(decisions):
    log, standing = [], []
    for day, decision in enumerate(decisions):
        log += [
            *(record(name, day, undo=True) for name in displaced(standing, decision)),
            record(decision, day + 0.5),
        ]
        standing = effective(log, {}, Departures())
    assert stage_of(standing).stage == decisions[-1]
    assert {one.action for one in standing} & {"hire", "reject"} <= {decisions[-1]}
