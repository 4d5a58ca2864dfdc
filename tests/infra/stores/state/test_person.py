from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from talentloop.infra.stores.state.person import PersonState
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import EVENT

START = datetime(2026, 1, 1, tzinfo=UTC)
IN_A_TIE = ["restored", "upserted", "patched", "merged", "erased"]
FIELDS = st.fixed_dictionaries(
    {},
    optional={
        "title": st.sampled_from(["Chef", "Nurse", None]),
        "summary": st.sampled_from(["a", "b"]),
        "skills": st.sampled_from([[], ["Go"], None]),
    },
)
STEPS = st.lists(
    st.tuples(st.sampled_from([*IN_A_TIE, "upserted", "patched", "restored"]), st.integers(0, 8), FIELDS),
    max_size=10,
)


def event(kind, second, fields=None, number=0):
    body = {"candidate": {"id": "c", **(fields or {})}, "candidate_id": "c", "into": f"d{number}"}
    at = START + timedelta(seconds=second)
    return EVENT.validate_python({"type": f"candidate.{kind}", "id": f"e{number}", "at": at, **body})


def folded(events):
    """As the agent does it, with the list standing in for the partition."""
    person = PersonState("c")
    for offset, one in enumerate(events):
        person.apply(one, ("topic", 0, offset))
        for place in person.missing:
            person.apply(events[place[2]], place)
        assert not person.missing
    return person


def played_in_order(events):
    profile, gone = None, False
    for one in sorted(events, key=lambda e: (e.at, IN_A_TIE.index(e.type[10:]), int(e.id[1:]))):
        if one.type in ("candidate.erased", "candidate.merged"):
            profile, gone = None, True
        elif one.type == "candidate.restored":
            gone = False
        elif not gone:
            fields = one.candidate.model_dump(exclude_unset=True)
            if one.type == "candidate.upserted":
                profile = fields
            elif len(fields) > 1:
                profile = (profile or {}) | fields
    return profile and Candidate(**profile).model_dump()


@settings(max_examples=300)
@given(STEPS, st.randoms())
def test_any_order_and_any_duplicates_end_like_the_events_played_in_order(steps, random):
    events = [event(*step, number) for number, step in enumerate(steps, 5)]
    delivered = events + random.sample(events, random.randint(0, len(events)))
    random.shuffle(delivered)
    person, in_order = folded(delivered), folded(events)
    assert (person.candidate and person.candidate.model_dump()) == played_in_order(events)
    assert (person.merged_into, person.erased_until) == (in_order.merged_into, in_order.erased_until)


def test_a_patch_that_comes_before_its_upsert_still_applies():
    person = folded(
        [event("patched", 2, {"title": "Chef"}), event("upserted", 1, {"title": "Cook", "name": "A"})]
    )
    assert (person.candidate.title, person.candidate.name) == ("Chef", "A")


def test_an_update_to_an_erased_person_is_held_nowhere():
    person = folded([event("erased", 1), event("upserted", 2, {"title": "Chef"})])
    assert person.candidate is None
    assert "Chef" not in repr(person)


def test_a_restore_brings_back_nothing_from_before_it():
    before = [event("upserted", 0, {"name": "A"}), event("erased", 1), event("upserted", 2, {"summary": "b"})]
    person = folded([*before, event("restored", 3), event("patched", 4, {"title": "Chef"})])
    assert person.candidate.model_dump(exclude_defaults=True) == {"id": "c", "title": "Chef"}
