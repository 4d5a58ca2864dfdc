from functools import reduce

from hypothesis import given
from hypothesis import strategies as st

from talentloop.infra.stores.jobs import fold
from talentloop.schemas.events import EVENT


@given(st.lists(st.tuples(st.booleans(), st.integers(1, 4)), min_size=1), st.randoms())
def test_a_job_ends_as_its_newest_events_say_in_any_order(steps, random):
    events = [
        EVENT.validate_python(
            {
                "type": "job.closed" if closes else "job.upserted",
                "id": f"e{n}",
                "at": f"2026-01-0{day}T00:00Z",
            }
            | {"job_id": "j", "job": {"id": "j", "title": f"title {n}"}}
        )
        for n, (closes, day) in enumerate(steps)
    ]
    state = reduce(lambda old, one: fold(old, [one]), random.sample(events * 2, len(events) * 2), None)
    upserts = [(day, n) for n, (closes, day) in enumerate(steps) if not closes]
    assert state["job"] == (f'{{"id":"j","title":"title {max(upserts)[1]}"}}' if upserts else None)
    assert state["open"] != max((day, closes) for closes, day in steps)[1]
