from datetime import UTC, date, datetime, timedelta

import pytest
from pydantic import ValidationError

from talentloop.schemas.errors import reasons
from talentloop.schemas.events import EVENT, encode, key_of
from talentloop.schemas.filters import Filters
from talentloop.schemas.search import Search


def event(kind, **fields):
    return EVENT.validate_python({"type": kind, "id": "e", "at": "2026-01-02T09:00:00Z", **fields})


@pytest.mark.parametrize("end", [{}, {"end": None}, {"end": ""}, {"end": "present"}, {"end": "Present"}])
def test_a_job_without_an_end_goes_on(end):
    (job,) = event(
        "candidate.upserted", candidate={"id": "c", "experience": [{"start": "2017", **end}]}
    ).candidate.experience
    assert (job.start, job.end) == (date(2017, 1, 1), None)


def test_a_patch_stays_a_patch_on_the_wire():
    patch = event("candidate.patched", candidate={"id": 7, "title": None, "favourite_colour": "red"})
    again = EVENT.validate_json(encode(patch))
    assert again.candidate.model_fields_set == {"id", "title"}
    assert key_of(again) == "7"


def test_an_unknown_filter_is_refused_in_a_job_as_in_a_search():
    filters = {"min_years": 3, "salary": 9, "location": {"country": "DE", "zip": "10115"}}
    with pytest.raises(ValidationError, match="salary"):
        event("job.upserted", job={"id": "j", "title": "Chef", "filters": filters})
    with pytest.raises(ValidationError) as refusal:
        Search.model_validate({"filters": filters})
    assert "filters.salary" in reasons(refusal.value)
    assert "filters.location.zip" in reasons(refusal.value)


@pytest.mark.parametrize(
    ("kind", "fields", "why"),
    [
        ("feedback", {"action": "hire", "candidate_id": "c"}, "`search_id` or a `job_id`"),
        ("job.upserted", {"job": {"id": "j", "title": " "}}, "`title` or a `description`"),
        ("candidate.merged", {"candidate_id": "c", "into": "c"}, "must differ"),
        ("job.closed", {"job_id": "j", "schema_version": 2}, "schema_version"),
        ("job.closed", {"job_id": "j", "at": datetime.now(UTC) + timedelta(days=2)}, "a day ahead"),
        ("candidate.upserted", {"candidate": {"id": "c", "years_experience": "secret"}}, "years_experience"),
    ],
)
def test_a_bad_event_is_refused_with_its_reason_and_without_its_text(kind, fields, why):
    with pytest.raises(ValidationError) as refusal:
        event(kind, **fields)
    assert why in reasons(refusal.value)
    assert "secret" not in reasons(refusal.value)


def test_null_is_as_good_as_leaving_a_field_out():
    unset = {"search_id": "", "undo": None, "schema_version": None, "reason": None}
    click = event("feedback", action="click", candidate_id="c", job_id="j", **unset)
    assert (click.search_id, click.undo, click.schema_version) == (None, False, 1)
    assert EVENT.validate_json(encode(click)).model_dump() == click.model_dump()
    nulls = dict.fromkeys(Search.model_fields) | {"filters": dict.fromkeys(Filters.model_fields)}
    assert Search.model_validate(nulls).model_dump() == Search(filters=Filters()).model_dump()
