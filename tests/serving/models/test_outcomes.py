from datetime import UTC, date, datetime, timedelta

from talentloop.infra.stores.state.feedback import FeedbackRecord
from talentloop.serving.models.outcomes import Showing, outcomes

MONDAY = datetime(2026, 11, 2, 9, tzinfo=UTC)


def test_a_person_counts_once_for_the_version_that_first_showed_them():
    def shown(version, hours, job, people):
        return Showing(version, MONDAY + timedelta(hours=hours), (job, None), people, True)

    def advanced(action, hours, job, person):
        return FeedbackRecord(person, job, None, action, MONDAY + timedelta(hours=hours))

    found = outcomes(
        [shown("0", 0, "j", "abcd"), shown("1", 170, "j", "abef"), shown("1", 171, "k", "ab")],
        [
            advanced("shortlist", -50, "j", "d"),
            advanced("shortlist", 2, "j", "a"),
            advanced("interview", 172, "j", "e"),
            advanced("shortlist", 177, "k", "a"),
            advanced("hire", 900, "j", "a"),
            advanced("hire", 901, "j", "nobody showed them"),
        ],
    )
    figures = [
        (r.version, r.searches, r.shown, r.shortlist_rate, r.hours_to_first_shortlist, r.hires)
        for r in found.by_version
    ]
    assert figures == [("0", 1, 4, 0.25, 2, 1), ("1", 2, 4, 0.5, 6, 0)]
    assert [(row.week, row.version) for row in found.by_week] == [
        (date(2026, 11, 2), "0"),
        (date(2026, 11, 9), "1"),
    ]


def test_two_records_on_one_page_that_were_merged_count_as_one_person():
    page = Showing("0", MONDAY, ("j", None), ["a", "a", "b"], True)
    (found,) = outcomes([page], [FeedbackRecord("a", "j", None, "shortlist", MONDAY)]).by_version
    assert (found.shown, found.shortlist_rate) == (2, 0.5)
