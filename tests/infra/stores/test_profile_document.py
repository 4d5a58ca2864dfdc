from datetime import timedelta, timezone

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from talentloop.infra.stores import jobs
from talentloop.infra.stores.profile_document import document, read, state
from talentloop.infra.stores.state.person import PersonState
from talentloop.schemas.events import EVENT, encode

TEXT = st.text(max_size=6) | st.sampled_from([" ", "\x00", "\u2028x", "\x1f", "ﷺ" * 1000])
ZONES = st.integers(-1439, 1439).map(lambda minutes: timezone(timedelta(minutes=minutes)))
EDGES = st.sampled_from(["1900-01-01T00:00:00", "2200-12-31T23:59:59", "0001-01-01T00:00:00"])
MOMENT = (
    st.datetimes(timezones=ZONES).map(lambda at: at.isoformat())
    | st.tuples(EDGES, st.sampled_from(["+01:00", "-01:00", "Z", ""])).map("".join)
    | st.integers()
)
MONTH = MOMENT | st.sampled_from(["1900", "2200-12-31", "present", "Mar-19", 1900.5, 2200, None])
SCALAR = TEXT | st.integers() | st.floats() | st.booleans()
ATTRIBUTES = st.dictionaries(TEXT, SCALAR | st.lists(SCALAR, max_size=2) | st.none(), max_size=3)
DATED = st.lists(
    st.fixed_dictionaries({}, optional={"start": MONTH, "end": MONTH, "title": TEXT}), max_size=2
)
PLACE = st.fixed_dictionaries({}, optional={"city": TEXT, "lat": st.floats(-90, 90), "remote": st.booleans()})
FIELD = st.one_of(
    *(st.tuples(st.just(name), MONTH) for name in ("last_active", "available_from", "consent_until")),
    *(st.tuples(st.just(name), DATED) for name in ("experience", "education")),
    *(st.tuples(st.just(name), st.lists(TEXT)) for name in ("skills", "certificates", "visible_to")),
    st.tuples(st.sampled_from(["id", "title", "resume", "years_experience"]), SCALAR),
    st.tuples(st.just("attributes"), ATTRIBUTES),
    st.tuples(st.just("location"), PLACE),
)


def accepted(kind, **body):
    """As the agents get it from the API or the client, or None."""
    try:
        sent = EVENT.validate_python({"type": kind, "id": "e", "at": "2026-01-01T00:00Z", **body})
    except ValidationError:
        return None
    return EVENT.validate_json(encode(sent))


@settings(max_examples=600)
@given(FIELD, st.sampled_from(["upserted", "patched"]))
def test_whatever_profile_is_accepted_is_read_back_whole(field, kind):
    if event := accepted(f"candidate.{kind}", candidate=dict([("id", "c"), field])):
        person = PersonState(event.candidate.id)
        person.apply(event)
        held = orjson.loads(orjson.dumps(document(person, None)))
        assert read({"_id": person.id, "_version": 1, "_source": held}).candidate == person.candidate
        assert document(state(person.id, held), held) == held


@given(TEXT, ATTRIBUTES, PLACE, MONTH)
def test_whatever_job_is_accepted_is_read_back_whole(title, attributes, place, day):
    for more in ({"attributes": attributes}, {"location": place}, {"filters": {"available_by": day}}):
        if event := accepted("job.upserted", job={"id": "j", "title": title, **more}):
            assert jobs._stored(orjson.loads(orjson.dumps(jobs.fold(None, [event])))).job == event.job


def test_a_profile_of_format_1_opens_without_the_field_that_could_not_be_read_back():
    held = {
        "live": True,
        "ref": 7,
        "at": 5,
        "candidate": '{"id":"c","title":"Chef","last_active":"1899-12-31T23:00:00Z"}',
        "history": orjson.dumps([[["*", [5, 0, 1, "e"], ["t", 0, 0], True]], -(2**62), [-(2**62), ""], []]),
    }
    assert read({"_id": "c", "_version": 1, "_source": held}).candidate.title == "Chef"
    person = state("c", held)
    person.apply(accepted("candidate.patched", candidate={"id": "c", "name": "Kim"}))
    assert (person.candidate.title, person.candidate.name, document(person, held)["ref"]) == (
        "Chef",
        "Kim",
        7,
    )
