import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from talentloop.schemas.errors import InvalidInput
from talentloop.serving.llm.blending import blend, reranked
from talentloop.serving.text.encoder import unit
from talentloop.serving.titles.evaluation import estimate, per_query
from talentloop.serving.titles.smoothing import CONSIDERED, smoothed

QRELS = {"1": {"a": 1, "c": 1}, "2": {"a": 1}}


def test_measures_equal_those_worked_out_on_paper_and_a_missing_query_scores_zero():
    found = per_query(QRELS, {"1": {"b": 3.0, "a": 2.0, "c": 1.0}}, ["map", "MRR", "P@2", "recall@2", "ndcg"])
    ndcg = (1 / np.log2(3) + 1 / 2) / (1 + 1 / np.log2(3))
    assert [values[0] for values in found.values()] == pytest.approx([7 / 12, 1 / 2, 1 / 2, 1 / 2, ndcg])
    assert not any(values[1] for values in found.values())


@pytest.mark.parametrize("name", ["best", "P", "P@0", "P@x", ""])
def test_an_unknown_measure_is_refused(name):
    with pytest.raises(InvalidInput, match="no measure"):
        per_query(QRELS, {"1": {"a": 1.0}}, [name])


def test_an_interval_agrees_with_the_normal_one_on_many_queries():
    values = np.random.default_rng(1).random(400)
    found = estimate(values)
    assert found.high - found.low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)
    assert found.low < found.mean < found.high


def test_the_corpus_step_finds_more_of_a_cluster_and_keeps_the_exact_title_first():
    generator = np.random.default_rng(0)
    jobs = np.repeat(np.arange(60), 20)
    vectors = unit(generator.normal(size=(60, 64))[jobs] + 1.3 * generator.normal(size=(1200, 64)))
    before = after = 0
    for query in range(0, 800, 20):
        plain = vectors @ vectors[query]
        order = np.argsort(-smoothed(plain, vectors))
        assert order[0] == query
        assert set(order[:CONSIDERED]) == set(np.argsort(-plain)[:CONSIDERED])
        before += (jobs[np.argsort(-plain)[:20]] == jobs[query]).sum()
        after += (jobs[order[:20]] == jobs[query]).sum()
    assert after > before
    assert (smoothed(plain[:500], vectors[:500]) == plain[:500]).all()


def test_alpha_runs_from_semantic_only_to_keywords_only():
    semantic, keywords, described = np.array([0.9, 0.5, 0.1]), np.array([0, 2.0, 8.0]), np.ones(3, bool)
    assert blend(semantic, keywords, described, 0) == pytest.approx([1, 0.5, 0])
    assert blend(semantic, keywords, described, 1) == pytest.approx([0, 0.25, 1])
    assert blend(semantic, keywords, described, 0.4) == pytest.approx([0.6, 0.4, 0.4])


def test_a_title_does_not_sink_because_its_description_or_grade_failed():
    falling = np.array([0.9, 0.8, 0.7, 0.1], np.float32)
    blended = blend(falling, np.array([9, 0, 7, 1.0]), np.array([True, False, True, True]), 0.4)
    for scores in (blended, reranked(falling, np.array([0.9, np.nan, 0.9, 0.9]), 0.5)):
        assert list(np.argsort(-scores)) == [0, 1, 2, 3]


@examples(derandomize=True, max_examples=100)
@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1) | st.just(np.nan)), min_size=1), st.floats(0, 1))
def test_reranked_scores_stay_within_the_range_they_had(rows, weight):
    scores, grades = np.array(sorted(rows, key=lambda row: -row[0]), np.float32).T
    found = reranked(scores, grades, weight)
    assert ((scores.min() <= found) & (found <= scores.max())).all()
