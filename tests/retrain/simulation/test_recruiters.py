import numpy as np
import pytest

from talentloop.retrain.simulation import own_pool, pool
from talentloop.retrain.simulation.recruiters import Recruiters, ndcg
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.events import Job


def test_any_slice_of_a_generated_pool_is_the_same_valid_people():
    people = list(pool.people(200, seed=3))
    assert (
        people[150:] == list(pool.people(50, seed=3, start=150)) != list(pool.people(50, seed=4, start=150))
    )
    assert len({Candidate.model_validate(person.candidate).id for person in people}) == 200
    assert len({Job.model_validate(opening.job).id for opening in pool.openings(50)}) == 50


def nurses(*years):
    people = [
        own_pool.person(Candidate(id="same", title="Senior Nurse", years_experience=each)) for each in years
    ]
    return Recruiters(people), own_pool.openings(people, 1, 0)[0]


def test_liking_rises_and_then_falls_with_the_years():
    recruiters, opening = nurses(1, 7, 25)
    novice, middling, veteran = recruiters.liking(opening)
    assert middling > max(novice, veteran) + 1


def test_equal_people_are_acted_on_less_the_lower_they_stand():
    recruiters, opening = nurses(*[7] * 20)
    random, liking = np.random.default_rng(0), recruiters.liking(opening)
    deeds = [deed for _ in range(300) for deed in recruiters.review(liking, range(20), random)]
    clicks = np.bincount([deed.place for deed in deeds if deed.action == "click"])
    assert clicks[0] > 2 * clicks[4] > 3 * clicks[19]


def test_true_ndcg_is_one_only_for_the_best_people_in_order():
    grades = np.array([0, 3, 1])
    assert ndcg(grades, [1, 2]) == 1 > ndcg(grades, [2, 1]) > ndcg(grades, [0]) == 0


def test_a_pool_without_titles_or_skills_is_a_clear_error():
    with pytest.raises(InvalidInput, match="title or a skill"):
        own_pool.openings([own_pool.person(Candidate(id="a"))], 5, 0)
