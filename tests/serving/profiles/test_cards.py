import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from talentloop.serving.profiles.cards import Cards, Described, Facts, Words, pack
from talentloop.serving.profiles.holdings import key, mark
from talentloop.serving.search.rank.ranking import ranks
from talentloop.serving.text.encoder import unit

FACTS = Facts(*[None] * len(Facts._fields))._replace(years=6.5)
ids = st.text(min_size=1, max_size=30).filter(lambda text: text == text.strip())
names = st.text(st.characters(exclude_characters="\x1e\x1f", exclude_categories=["Cs"]), max_size=30)
words = st.builds(Words, names, st.lists(names, max_size=2), st.lists(names.filter(bool), max_size=5))


def unpacked(people):
    vectors = unit(np.random.default_rng(0).normal(size=(len(people), 64)).astype(np.float32))
    packed = pack(
        [
            Described(id_, n + 1, FACTS, held, [key("skill", skill) | mark(n) for skill in held.skills])
            for n, (id_, held) in enumerate(people)
        ],
        vectors,
        -vectors,
    )
    assert not any(card.endswith("=") for card in packed), "OpenSearch would strip the padding"
    return Cards.unpack(packed, 64), vectors


@given(st.lists(st.tuples(ids, words), min_size=1, max_size=5))
def test_a_card_gives_back_what_was_packed(people):
    cards, vectors = unpacked(people)
    assert list(zip(cards.ids, map(cards.words, range(len(cards))), strict=True)) == people
    assert cards.refs.tolist() == list(range(1, len(people) + 1))
    assert cards.fact("years")[0] == 6.5
    assert np.isnan(cards.fact("lat")[0])
    assert (cards.title_vectors * vectors).sum(axis=1).min() > 0.999


def test_a_skill_is_matched_whole_and_only_among_skills():
    cards, _ = unpacked(
        [
            ("a", Words("", [], ["JavaScript"])),
            ("b", Words("", [], ["SQL", "Java"])),
            ("c", Words("Java", [], [])),
        ]
    )
    assert cards.have("java").tolist() == [False, True, False]
    assert cards.take(np.array([2, 1])).marks(key("skill", "SQL")).tolist() == [-1, mark(1)]


def test_ties_are_ordered_the_same_however_the_rows_lie():
    cards, _ = unpacked([(f"c{n}", Words("", [], [])) for n in range(9)])
    shuffled = cards.take(np.random.default_rng(1).permutation(9))
    assert (
        cards.take(cards.best_first(np.zeros(9))).ids == shuffled.take(shuffled.best_first(np.zeros(9))).ids
    )


def test_equal_scores_share_a_rank_and_the_unseen_have_none():
    np.testing.assert_array_equal(ranks(np.array([2, np.nan, 5, 2, 1])), [2, np.nan, 1, 2, 4])


@given(st.lists(st.tuples(ids, words), min_size=1, max_size=6), st.data())
def test_a_selection_of_a_selection_reads_as_those_people_alone(people, data):
    cards, _ = unpacked(people)
    skills = [skill for _, held in people for skill in held.skills]
    before = [cards.title_vectors, *(cards.marks(key("skill", skill)) for skill in skills)]
    first = np.array(data.draw(st.permutations(range(len(people)))))
    second = np.array(data.draw(st.lists(st.integers(0, len(people) - 1), max_size=6)), np.intp)
    taken, rows = cards.take(first).take(second), first[second]
    for some in (taken, Cards.joined([taken])):
        assert some.ids == [people[row][0] for row in rows]
        after = [some.title_vectors, *(some.marks(key("skill", skill)) for skill in skills)]
        for whole, part in zip(before, after, strict=True):
            np.testing.assert_array_equal(whole[rows], part)
