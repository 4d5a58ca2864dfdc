"""Past applications as training rows, with no service."""

import sys
from datetime import UTC, datetime
from importlib.metadata import EntryPoint

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import effective
from talentloop.retrain.data.applications import Application, PastJob, latest, past_jobs
from talentloop.retrain.data.backfill import listed
from talentloop.retrain.data.dataset import Dataset
from talentloop.retrain.data.past_rows import PastRows
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.events import Job
from talentloop.serving.search.rank.features import FEATURES, load_plugins, plugins

APPLIED = datetime(2021, 3, 10, tzinfo=UTC)
BEFORE = {"title": "Sales Assistant", "start": "2016-01", "description": "Served customers at the till."}
JOB = Job(id="j", title="Data Engineer", description="Python and Spark.", attributes={"Team": "Data"})


@pytest.fixture
def rows_of(cold_start):
    def make(*people, attributes=(), job=JOB):
        applications = [Application(person["id"], APPLIED, 6 * (n == 0)) for n, person in enumerate(people)]
        past = [PastJob("j", APPLIED, applications, frozenset(each.person for each in applications), "")]
        rows = PastRows([listed(past, 0, job, cold_start)], cold_start, attributes)
        rows.add([Candidate.model_validate(person) for person in people])
        return Dataset.of(list(rows.searches()), attributes)

    return make


def assert_alike(data):
    np.testing.assert_allclose(data.rows.features[0], data.rows.features[1], atol=1e-5)
    assert data.rows.tier[0] == data.rows.tier[1]
    assert data.rows.l2[0] == pytest.approx(data.rows.l2[1], abs=0.02)


def test_a_title_gained_by_the_hire_does_not_leak_into_its_row(rows_of):
    won = {
        "title": "Data Engineer",
        "start": "2021-04",
        "description": "Built pipelines in Python and Spark.",
    }
    hired = {
        "id": "hired",
        "title": "Data Engineer",
        "summary": "A data engineer who works with Python and Spark.",
        "skills": ["Python", "Spark"],
        "last_active": "2021-04-20",
        "experience": [won, BEFORE | {"end": "2021-04"}],
    }
    twin = {"id": "twin", "title": "Sales Assistant", "last_active": "2021-01-01", "experience": [BEFORE]}
    veteran = {"id": "veteran", "experience": [won | {"start": "2016-01"}]}
    data = rows_of(hired, twin, veteran)
    assert_alike(data)
    assert data.columns["years"][0] == pytest.approx(5.2, abs=0.15)
    assert data.columns["title_match"][2] > data.columns["title_match"][0] + 0.3
    assert data.columns["bm25"][2] == 1


def test_attributes_of_people_and_of_the_job_become_features(rows_of):
    held = [
        {"source": "Referral", "score": "81%", "team": "data"},
        {"source": "referral", "team": ["ops"]},
        {"score": 40},
    ]
    people = [
        {"id": f"p{n}", "title": "Cook", "attributes": each | {"tags": ["Veteran"]}}
        for n, each in enumerate(held)
    ]
    columns = rows_of(*people, attributes=["source", "score", "team", "tags"]).columns
    np.testing.assert_equal(columns["attribute.source=referral"], [1, 1, 0])
    np.testing.assert_equal(columns["attribute.score"], [81, np.nan, 40])
    np.testing.assert_equal(columns["match.team"], [1, 0, np.nan])
    np.testing.assert_equal(columns["job.team=data"], [1, 1, 1])
    assert not [name for name in columns if "veteran" in name or name == "attribute.team=ops"]


def test_a_packages_features_are_computed_for_history_at_once(rows_of, tmp_path, monkeypatch):
    (tmp_path / "acme_features.py").write_text(
        "from talentloop.serving.search.rank.features import feature\n"
        "@feature(monotone=+1)\n"
        "def id_length(intent, pool): return [len(each) for each in pool.cards.ids]\n"
        "def broken(intent, pool): return 1 / 0\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    entries = [EntryPoint(name, f"acme_features:{name}", plugins.GROUP) for name in ("id_length", "broken")]
    monkeypatch.setattr(plugins, "entry_points", lambda group: entries)
    try:
        load_plugins.__wrapped__()
        columns = rows_of({"id": "a", "title": "Cook"}, {"id": "abc", "title": "Cook"}).columns
        assert FEATURES["id_length"].monotone == 1
    finally:
        del FEATURES["id_length"], FEATURES["broken"], sys.modules["acme_features"]
    assert columns["id_length"].tolist() == [1, 3]
    assert np.isnan(columns["broken"]).all()


@given(st.randoms())
def test_applicants_are_graded_by_how_far_they_went_in_any_order_of_arrival(act, random):
    events = [
        *(act("apply", person, job="j", minute=0) for person in "abcde"),
        act("interview", "a", job="j"),
        act("reject", "a", job="j", minute=2),
        act("reject", "b", job="j"),
        act("reject", "c", job="j", reason="withdrew"),
        act("hire", "d", job="j"),
        act("hire", "d", job="j", minute=2, undo=True),
        act("hire", "f", job="j"),
        act("hire", "sourced", job="j"),
        act("apply", "a", job="undecided"),
    ]
    random.shuffle(events)
    (job,) = past_jobs(effective(events, {}, Departures()), searched={("j", "sourced")})
    assert {each.person: each.grade for each in job.applications} == {"a": 5, "b": 0, "d": 0, "e": 0, "f": 6}
    assert (latest([job], 5), latest([job], 4)) == ([job], [])


def test_the_jobs_region_tells_of_people_whose_town_is_unknown(rows_of):
    homes = [{"city": "Nowhereville", "region": "Texas"}, {"city": "Denver"}, {"city": "Marfa, TX"}, None]
    people = [{"id": f"p{n}", "title": "Cook", "location": home} for n, home in enumerate(homes)]
    columns = rows_of(*people, job=Job(id="j", title="Cook", location={"city": "Houston"})).columns
    np.testing.assert_equal(columns["same_region"], [1, 0, 1, np.nan])
    assert np.isnan(columns["distance"]).tolist() == [True, False, False, True]
