import pytest
from pydantic import ValidationError

from talentloop.schemas.events import Job
from talentloop.schemas.filters import Filters


@pytest.mark.parametrize(
    "filters",
    [
        {"clearances": ["Secret"]},
        {"min_year": 3},
        {"location": {"town": "Oslo"}},
        {"locations": [{"radius": 5}]},
        {"attributes": {"score": {"gt": 70}}},
        {"attributes": {"score": {}}},
        {"attributes": {"score": {"gte": 1, "lte": "2024-01-01"}}},
    ],
    ids=str,
)
def test_a_job_with_a_filter_that_is_not_understood_is_refused(filters):
    with pytest.raises(ValidationError):
        Job(id="j", title="Chef", filters=filters)


def test_filters_read_back_as_they_were_written():
    filters = Filters(
        attributes={"a": {"not": ["x"], "gte": 2}, "b": {"lte": "2024-01-31"}}, seniority="lead"
    )
    for dump in (filters.model_dump_json(), filters.model_dump_json(exclude_defaults=True)):
        assert Filters.model_validate_json(dump) == filters
