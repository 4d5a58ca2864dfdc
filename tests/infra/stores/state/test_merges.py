from datetime import UTC, date, datetime, timedelta
from itertools import permutations

from hypothesis import given, settings
from hypothesis import strategies as st

from talentloop.infra.stores.state.merges import settle
from talentloop.infra.stores.state.person import PersonState
from talentloop.schemas.events import EVENT, key_of

START = datetime(2026, 1, 1, tzinfo=UTC)


def event(kind, second, person, into=None, **fields):
    body = {"candidate": {"id": person, **fields}, "candidate_id": person, "into": into}
    at = START + timedelta(seconds=second)
    return EVENT.validate_python({"type": f"candidate.{kind}", "id": f"{second}{person}", "at": at, **body})


def folded(events):
    people = {name: PersonState(name) for name in "abcd"}
    for one in events:
        people[key_of(one)].apply(one)
        settle(people)
    return people


def served(*events):
    """The same in every order of arrival."""
    first, *others = (
        {k: p.served for k, p in folded(order).items() if p.served} for order in permutations(events)
    )
    assert all(other == first for other in others)
    return first


A, B = event("upserted", 0, "a"), event("upserted", 0, "b")


def test_of_two_that_are_merged_into_each_other_the_later_merge_stands():
    assert [*served(A, B, event("merged", 1, "a", "b"), event("merged", 2, "b", "a"))] == ["a"]


def test_a_merge_into_an_unknown_id_waits_for_that_profile():
    assert [*served(A, event("merged", 1, "a", "b"))] == ["a"]
    assert [*served(A, event("merged", 1, "a", "b"), event("upserted", 2, "b"))] == ["b"]
    assert len(served(A, B, event("merged", 1, "a", "c"), event("merged", 2, "b", "c"))) == 1


def test_erasing_either_id_of_a_merge_erases_the_person():
    for erased in "ab":
        events = [A, B, event("merged", 1, "a", "b"), event("erased", 2, erased)]
        assert served(*events) == {}
        assert not any(person.candidate for person in folded(events).values())


def test_an_erasure_from_before_the_merge_or_after_its_end_takes_nobody_else():
    assert [*served(A, B, event("erased", 1, "a"), event("merged", 2, "a", "b"))] == ["b"]
    undone = [A, B, event("merged", 1, "a", "b"), event("restored", 2, "a")]
    assert [*served(*undone)] == ["a", "b"]
    assert folded([*undone, event("erased", 3, "b")])["a"].served


def test_the_survivor_takes_on_a_duplicates_restrictions_until_it_is_told_otherwise():
    strict = event("upserted", 0, "a", do_not_contact=True, consent_until="2027-01-01", visible_to=["X", "y"])
    lax = event("upserted", 0, "b", do_not_contact=False, consent_until="2030-01-01", visible_to=["x", "z"])
    events = [strict, lax, event("merged", 1, "a", "b"), event("upserted", 2, "b", title="Chef")]
    person = served(*events)["b"]
    assert (person.do_not_contact, person.consent_until, person.visible_to) == (True, date(2027, 1, 1), ["x"])
    assert not served(*events, event("patched", 3, "b", do_not_contact=False))["b"].do_not_contact


@settings(max_examples=200)
@given(
    st.sets(st.sampled_from("abcd"), min_size=1),
    st.lists(st.tuples(st.integers(1, 3), st.permutations("abcd")), max_size=6),
    st.randoms(),
)
def test_any_merges_in_any_order_leave_one_profile_for_each_person(known, merges, random):
    events = [event("upserted", 0, name) for name in sorted(known)]
    events += [event("merged", second, names[0], names[1]) for second, names in merges]
    people, shuffled = folded(events), folded(random.sample(events * 2, len(events) * 2))
    assert {k: p.into for k, p in people.items()} == {k: p.into for k, p in shuffled.items()}
    for name in known:
        person = people[name]
        assert people[person.into or name].served
        if person.target:
            assert (person.into or name) == (people[person.target].into or person.target)
