from dataclasses import replace

import numpy as np
import pytest

from talentloop.infra.settings import Settings, load_settings
from talentloop.retrain.audit.rates import Demographics
from talentloop.retrain.evaluation import gate, report
from talentloop.retrain.learners import fitting
from talentloop.serving.search.rank.features import FEATURES


def fitted(data, champion, learners=("fusion", "l1"), settings=None):
    round_ = fitting.begin(data, champion, settings or Settings())
    fitting.learn(round_, learners)
    round_.close()
    return round_


def failed(case):
    return {check.name for check in gate.judge(case) if not check.passed}


@pytest.fixture(scope="module")
def data(log, labelled):
    return labelled(*log(300))


@pytest.fixture(scope="module")
def case(data, cold_start):
    return fitted(data, cold_start).case


def scores(model, **columns):
    count = len(next(iter(columns.values())))
    return model.l1({name: np.asarray(columns.get(name, [0.5] * count), np.float32) for name in FEATURES})


def test_a_real_taste_passes(case):
    assert failed(case) == set()


def test_it_learns_a_liking_that_rises_and_then_falls(case):
    novice, middling, veteran = scores(case.model, years=[0, 7, 25])
    assert middling > max(novice, veteran) + 0.5


def test_no_feedback_can_turn_a_monotone_feature_around(log, labelled, cold_start):
    model = fitted(
        labelled(*log(200, taste=lambda columns: 3 - 6 * columns["recency"])), cold_start
    ).case.model
    assert (np.diff(scores(model, recency=np.linspace(0, 1, 200))) >= -1e-6).all()


def test_a_feature_that_the_log_never_held_keeps_its_effect(case):
    unlike, like = scores(case.model, shortlist_likeness=[0.2, 0.9])
    assert like > unlike


@pytest.mark.parametrize("explored", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_shuffled_labels_fail(log, labelled, cold_start, seed, explored):
    data = labelled(*log(150, seed=seed, explored=explored))
    grade, shown = data.rows.grade.copy(), data.rows.shown
    grade[shown] = np.random.default_rng(seed).permuted(grade[shown].reshape(-1, 20), axis=1).ravel()
    assert {"quality", "chance"} & failed(fitted(data.with_rows(grade=grade), cold_start).case)


def test_clicks_that_follow_position_alone_fail(log, labelled, cold_start):
    data = labelled(*log(300, taste=lambda columns: np.zeros(len(columns["years"]))))
    assert "quality" in failed(fitted(data, cold_start).case)


class Constant:
    def run(self, _, inputs):
        return [np.zeros(len(inputs["features"]), np.float32)]


def test_a_constant_model_fails_even_against_a_champion_worse_than_chance(log, labelled, cold_start):
    data = labelled(*log(300, exponent=0, taste=lambda columns: 17 - 20 * columns["cosine"]))
    case = fitting.begin(data, cold_start, Settings()).case
    constant = replace(case, model=replace(cold_start, network=Constant()))
    assert constant.comparison.wins
    assert {"chance", "depth"} <= failed(constant)


def results(case):
    return {check.name: check.result for check in gate.judge(case)}


def test_a_check_that_did_not_run_is_not_said_to_have_passed(case):
    assert {results(case)[name] for name in ("fairness", "judged")} == {"not_measured"}


def test_without_deep_rows_or_negatives_nothing_is_shown(data, cold_start):
    pages_alone = fitted(data.where(data.rows.shown), cold_start).case
    assert (failed(pages_alone), results(pages_alone)["depth"]) == ({"depth"}, "not_shown")
    assert gate.verdict(gate.judge(pages_alone), "0").startswith("Not shown")
    successes = fitted(data.where((data.rows.grade > 0) | ~data.rows.shown), cold_start).case
    assert results(successes)["negatives"] == "not_shown"


def test_a_model_orders_those_who_miss_a_must_only_where_recruiters_show_that_it_should(
    data, case, cold_start
):
    assert not case.model.manifest.orders_the_rest
    unheeded = np.random.default_rng(0).integers(5, size=len(data.rows.grade))
    learned = fitted(data.with_rows(tier=unheeded), cold_start).case
    assert learned.model.manifest.orders_the_rest
    qualified = learned.data.rows.tier == 0
    assert learned.new_scores[qualified].min() > learned.new_scores[~qualified].max()


def test_a_slice_that_lost_is_named(log, labelled, cold_start):
    pages, acts = log(400)
    others, theirs = log(400, taste=lambda columns: (columns["years"] - 18) / 2)
    odd = {page.search_id for page in others[::8]}
    for page in pages:
        page.actor, page.wanted = (
            ("kim", "Krankenpfleger") if page.search_id in odd else ("sam", "data analyst")
        )
    pages = [
        mine
        if mine.search_id not in odd
        else other.model_copy(update={"actor": mine.actor, "wanted": mine.wanted})
        for mine, other in zip(pages, others, strict=True)
    ]
    acts = [act for act in acts if act.search_id not in odd] + [act for act in theirs if act.search_id in odd]
    verdict = gate.verdict(gate.judge(fitted(labelled(pages, acts), cold_start).case), "0")
    assert verdict.startswith("Better")
    for name in ("recruiter kim", "language German", "job family medicine nursing"):
        assert name in verdict
    assert "sam" not in verdict


def test_the_champion_does_not_beat_itself(data, case):
    assert "quality" in failed(fitted(data, case.model).case)


def test_an_export_that_disagrees_fails(case):
    other = replace(case.trainer.curves, weights=case.trainer.curves.weights * 1.01)
    assert failed(replace(case, trainer=replace(case.trainer, curves=other))) == {"export"}


def test_a_slow_model_fails(case, tmp_path):
    settings = load_settings({"home": tmp_path, "learning.l1_budget_ms": 1e-4})
    assert failed(replace(case, settings=settings)) == {"latency"}


def test_fusion_alone_is_kept_where_it_beats_rrf(log, labelled, cold_start):
    data = labelled(*log(400, taste=lambda columns: 20 * columns["cosine"] - 18))
    round_ = fitted(data, cold_start, ["fusion"])
    assert round_.kept == ["fusion"]
    assert failed(round_.case) == set()


def test_outcome_features_are_learned_from_only_when_switched_on(case, data, cold_start, tmp_path):
    assert set(case.model.manifest.features) == {name for name, each in FEATURES.items() if not each.outcome}
    settings = load_settings({"home": tmp_path, "learning.outcome_features": True})
    assert set(fitted(data, cold_start, settings=settings).case.model.manifest.features) == set(FEATURES)


def test_searches_for_one_job_give_a_model_and_say_why_it_is_unproven(log, labelled, cold_start):
    data = labelled(*log(20))
    data = replace(data, searches=replace(data.searches, job=np.zeros(len(data), int)))
    assert "only 1 of the 5 jobs" in gate.verdict(gate.judge(fitted(data, cold_start).case), "0")


def test_a_model_that_favours_what_one_group_lacks_is_held_back(case):
    rows = case.data.rows
    outside = np.abs(case.data.columns["years"] - 7) > 5
    people = {
        who: Demographics("Female" if out else "Male", None)
        for who, out in zip(rows.candidate, outside, strict=True)
    }
    assert failed(replace(case, demographics=people)) == {"fairness"}
    mixed = {who: Demographics(["Female", "Male"][sum(who.encode()) % 2], None) for who in rows.candidate}
    assert failed(replace(case, demographics=mixed)) == set()
    assert failed(replace(case, demographics={"stranger": Demographics("Male", None)})) == {"fairness"}


@pytest.mark.parametrize(
    ("people", "acted", "action", "jobs"),
    [
        ("a", "a", "shortlist", 12),
        ("abc", "abc", "click", 12),
        ("abc", "b", "reject", 12),
        ("abc", "b", "hire", 2),
    ],
)
def test_feedback_that_says_little_still_gives_a_sound_model(
    page, act, labelled, cold_start, tmp_path, capfd, people, acted, action, jobs
):
    names = {n: [f"{who}{n}" for who in people] for n in range(12)}
    pages = [page(f"s{n}", names[n], job=f"j{n % jobs}", minute=n) for n in names]
    acts = [act(action, f"{who}{n}", search=f"s{n}") for n in names for who in acted]
    round_ = fitted(labelled(pages, acts), cold_start)
    checks = gate.judge(round_.case)
    assert "export" not in failed(round_.case)
    assert not capfd.readouterr().out  # which belongs to `train --json`
    assert np.isfinite(list(report.metrics(round_).values())).all()
    assert "nan" not in report.write_report(tmp_path, round_, checks, gate.verdict(checks, "0"))
