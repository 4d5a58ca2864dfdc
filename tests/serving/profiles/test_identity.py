import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talentloop.schemas.candidate import Candidate
from talentloop.serving.profiles import identity


def person(**fields):
    return Candidate(id="x", **fields)


def text(seed, words=400):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(words))


def found(one, other):
    """What the profiles show, provided that the index would have proposed the pair."""
    return (
        identity.likeness(one, other) if {*identity.shared_keys(one)} & {*identity.shared_keys(other)} else []
    )


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("+1 (415) 555-0134 x12", "415.555.0134", True),
        ("+49 (0) 171 1234567", "0171/1234567", True),
        ("0086 138 0013 8000", "１３８００１３８０００", True),
        ("415 555 0134", "515 555 0134", False),
        ("555-555-5555", "555-555-5555", False),
    ],
)
def test_a_phone_number_is_the_same_however_it_is_written(one, other, same):
    assert found(person(phones=[one]), person(phones=[other])) == ["phone"] * same


def test_an_address_is_the_same_in_any_case():
    assert found(person(emails=["Ana@x.org"]), person(emails=["b@x.org", "ana@X.org"])) == ["email"]


@pytest.mark.parametrize("seed", range(10))
def test_a_resume_with_a_few_more_lines_is_nearly_the_same_and_half_of_one_is_not(seed):
    first = person(resume=text(seed))
    assert found(first, person(summary=f"{text(99, 25)}\n{text(seed).upper()}".replace(" ", ",\n"))) == [
        "resume"
    ]
    assert found(first, person(resume=f"{text(seed, 200)} {text(99, 200)}")) == []


def test_a_few_equal_lines_make_no_duplicate():
    assert identity.shared_keys(person(summary="Nurse with five years in intensive care.")) == []


@given(st.text("abeuüñ' -张伟", max_size=20), st.data())
def test_a_name_has_the_keys_of_each_of_its_parts_and_shows_none(name, data):
    keys = identity.fields(person(name=name))[identity.LOOKUP].split()
    assert all(key.isascii() and key.isalnum() for key in keys)
    for word in identity.name_words(name):
        start = data.draw(st.integers(0, max(0, len(word) - 3)))
        assert {*identity.part_keys(word[start:]), *identity.part_keys(word[:2])} <= set(keys)
