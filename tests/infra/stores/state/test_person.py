from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talentloop.infra.stores.state.order import arrived
from talentloop.infra.stores.state.person import PersonState
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.events import EVENT, RESTRICTIONS

START = datetime(2026, 1, 1, tzinfo=UTC)
IN_A_TIE = ["restored", "upserted", "patched", "erased"]
FIELDS = st.fixed_dictionaries(
    {},
    optional={
        "title": st.sampled_from(["Chef", "Nurse", None]),
        "summary": st.sampled_from(["a", "b"]),
        "skills": st.sampled_from([[], ["Go"], None]),
        "attributes": st.none() | st.dictionaries(st.sampled_from("xy"), st.sampled_from([1, 2, None])),
        "do_not_contact": st.sampled_from([True, False, None]),
        "visible_to": st.sampled_from([[], ["board"], None]),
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
        if one.type == "candidate.erased":
            profile, gone = None, True
        elif one.type == "candidate.restored":
            gone = False
        elif not gone:
            fields = one.candidate.model_dump(exclude_unset=True)
            if one.type == "candidate.upserted":
                kept = {name: value for name, value in (profile or {}).items() if name in RESTRICTIONS}
                profile = kept | {name: value for name, value in fields.items() if value is not None}
                continue
            if (attributes := fields.pop("attributes", {})) != {}:
                held = (profile or {}).get("attributes") or {}
                fields["attributes"] = attributes and held | attributes
            if len(fields) > 1:
                profile = (profile or {}) | fields
    return profile and plain(Candidate(**profile))


def plain(candidate):
    attributes = {key: value for key, value in (candidate.attributes or {}).items() if value is not None}
    return candidate.model_dump() | {"attributes": attributes}


@settings(max_examples=500)
@given(STEPS, st.randoms())
def test_any_order_and_any_duplicates_end_like_the_events_played_in_order(steps, random):
    events = [event(*step, number) for number, step in enumerate(steps, 5)]
    delivered = events + random.sample(events, random.randint(0, len(events)))
    random.shuffle(delivered)
    person, in_order = folded(delivered), folded(events)
    assert (person.candidate and plain(person.candidate)) == played_in_order(events)
    assert (person.candidate, person.erased_until) == (in_order.candidate, in_order.erased_until)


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


def test_a_patch_changes_one_attribute_and_null_removes_it():
    upsert = event("upserted", 0, {"attributes": {"a": 1, "b": 2, "c": 3}})
    person = folded([upsert, event("patched", 1, {"attributes": {"a": 9, "b": None}})])
    assert person.candidate.attributes == {"a": 9, "c": 3}


def test_patches_cannot_pile_up_more_attributes_than_a_profile_may_have():
    patches = [event("patched", n, {"attributes": {f"{n}-{k}": 1 for k in range(600)}}) for n in range(2)]
    with pytest.raises(InvalidInput, match="1,000 attributes"):
        folded(patches)


@pytest.mark.parametrize("silence", [{}, dict.fromkeys(RESTRICTIONS)])
def test_only_an_upsert_that_states_a_restriction_lifts_it(silence):
    restricted = {"do_not_contact": True, "consent_until": "2020-01-01", "visible_to": ["board"]}
    events = [event("upserted", 1, silence), event("upserted", 0, restricted)]
    assert folded(events).candidate == Candidate(id="c", **restricted)
    lifted = folded([*events, event("upserted", 2, {"do_not_contact": False, "visible_to": []})]).candidate
    assert (lifted.do_not_contact, lifted.visible_to) == (False, [])


def test_events_dated_ahead_keep_their_order_and_lose_to_what_arrives_later():
    hours = 8 * 3600
    ahead = [
        event("erased", hours),
        event("restored", hours + 1),
        event("upserted", hours + 3, {"title": "B"}, 1),
    ]
    ahead.append(event("patched", hours + 2, {"title": "A"}, 2))
    for one in ahead:
        arrived(one, START)
    assert folded(ahead).candidate.title == "B"
    assert folded([*ahead, event("patched", 1, {"title": "C"})]).candidate.title == "C"
    assert folded([*ahead, event("erased", 1)]).candidate is None
