"""Learning from past applications, and the bench around it, on one loaded history."""

import asyncio
import json
from datetime import UTC, datetime, timedelta

import lightgbm
import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from pyarrow import parquet

from talentloop.infra import local
from talentloop.infra.ats.importers.sending import import_candidates, send
from talentloop.infra.settings import load_settings
from talentloop.retrain import bench
from talentloop.retrain.data.selection import Selection
from talentloop.retrain.simulation import pool
from talentloop.retrain.simulation.history import ATTRIBUTES, History
from talentloop.retrain.trainer import train
from talentloop.schemas.errors import InvalidInput

ACTIONS = {"hired": "hire", "rejected": "reject"}
ONLY_SUCCESSES = "job-1-59"


@pytest.fixture(scope="module")
def history():
    return History(500)


@pytest.fixture(scope="module")
def loaded(namespace, tmp_path_factory, history):
    """The applications arrive before the jobs and the people."""
    with namespace(tmp_path_factory.mktemp("history")) as settings:
        flags = {"home": settings.home, "learning.attributes": ATTRIBUTES, "retention.decisions_days": 2000}
        settings = local.up(load_settings(flags), roles=("streams",))
        jobs = pool.openings(60, 1, kinds=history.kinds)
        events = [
            {
                "type": "feedback",
                "action": action,
                "job_id": job,
                "candidate_id": person,
                "at": f"{day}T00:00:00Z",
            }
            for job, person, stage, day in history.applications(jobs, 25)
            for action in ("apply", ACTIONS.get(stage, stage))
            if job != ONLY_SUCCESSES or stage != "rejected"
        ]
        send(settings, events)
        send(settings, ({"type": "job.upserted", "job": each.job} for each in jobs))
        import_candidates(settings, (person.candidate for person in history.people))
        local.down(settings)
        yield settings


@pytest.fixture(scope="module")
def trained(loaded):
    return asyncio.run(train(loaded))


@pytest.fixture(scope="module")
def table(loaded, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "set.parquet"
    path.touch(0o644)
    asyncio.run(bench.export(loaded, path, Selection(), print))
    assert path.stat().st_mode & 0o777 == 0o600
    return parquet.read_table(path)


@pytest.fixture
def judged(tmp_path, history):
    """`judged(grades)` writes ten new jobs' titles as judged queries."""

    def write(grades):
        lines = [
            {
                "text": each.job["title"],
                "relevant": {f"person-{n}": int(g) for n, g in enumerate(grades(each)) if g},
            }
            for each in pool.openings(10, 2, kinds=history.kinds)
        ]
        (tmp_path / "judged.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return tmp_path / "judged.jsonl"

    return write


async def test_history_alone_teaches_what_recruiters_go_by(loaded, trained, judged, history):
    assert (trained.passed, trained.kept) == (True, ["l1"]), trained.verdict
    cold, learned = await bench.evaluate(loaded, judged(history.grades), ["0", trained.version])
    assert learned.ndcg10 > cold.ndcg10 + 0.05


async def test_a_version_that_loses_on_judged_queries_is_refused(loaded, judged, history):
    def otherwise(opening):
        grades = history.grades(opening)
        return (grades == 1) & [person.role == opening.role for person in history.people]

    learning = loaded.learning.model_copy(update={"judged": judged(otherwise)})
    refused = await train(loaded.model_copy(update={"learning": learning}))
    assert [check.name for check in refused.checks if not check.passed] == ["judged"]


async def test_a_run_can_be_repeated(loaded, trained):
    without_attributes = load_settings({"home": loaded.home})
    again = await bench.repeat(without_attributes, trained.version, print)
    assert (again.data_sha256, again.metrics) == (trained.data_sha256, pytest.approx(trained.metrics))


def test_the_export_is_the_training_set(table, trained):
    assert table.schema.metadata[b"data_sha256"].decode() == trained.data_sha256
    rows = table.select(["job_id", "kind"]).to_pylist()
    assert {row["job_id"] for row in rows if row["kind"] == "stand_in"} == {ONLY_SUCCESSES}


async def test_a_range_of_dates_and_named_jobs_are_left_out(loaded, table, tmp_path):
    since, until = (datetime.now(UTC) - timedelta(days) for days in (600, 300))
    inside = table.filter([since < at.replace(tzinfo=UTC) < until for at in table["at"].to_pylist()])
    first, *others = dict.fromkeys(inside["job_id"].to_pylist())
    await bench.export(
        loaded, tmp_path / "some", Selection(since=since, until=until, without_jobs={first}), print
    )
    assert set(others[:-1]) <= set(parquet.read_table(tmp_path / "some")["job_id"].to_pylist()) <= set(others)


NAMES = ["cosine", "title_match", "attribute.test_score", "attribute.source=referral"]


async def test_a_lightgbm_ranker_from_the_export_passes_the_same_gate(loaded, table, tmp_path):
    taught = table.filter(np.logical_not(table["held_out"]))
    groups = np.unique(taught["group"], return_counts=True)[1]
    data = lightgbm.Dataset(
        np.column_stack([taught[n] for n in NAMES]),
        np.array(taught["grade"]),
        group=groups,
        feature_name=NAMES,
    )
    lightgbm.train({"objective": "lambdarank", "verbosity": -1, "num_threads": 1}, data, 30).save_model(
        tmp_path / "m"
    )
    found = await bench.register(loaded, tmp_path / "m", (), Selection(), print)
    assert found.passed, found.verdict


def linear(path, weights):
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["y"])],
        "linear",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [None, len(weights)])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [None, 1])],
        [numpy_helper.from_array(np.float32(weights)[:, None], "w")],
    )
    path.write_bytes(
        helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9
        ).SerializeToString()
    )
    return path


async def test_a_bad_onnx_ranker_is_registered_and_held_back(loaded, tmp_path):
    found = await bench.register(loaded, linear(tmp_path / "m", [-1, -1]), NAMES[:2], Selection(), print)
    assert (found.passed, found.checks[0].name, found.checks[0].passed) == (False, "quality", False)


@pytest.mark.parametrize(
    ("names", "why"),
    [(["cosine", "attribute.age"], "not a feature"), (["cosine"], "does not run"), ([], "--features")],
)
async def test_a_ranker_that_cannot_be_served_is_refused_at_once(loaded, tmp_path, names, why):
    with pytest.raises(InvalidInput, match=why):
        await bench.register(loaded, linear(tmp_path / "m", [1, 1]), names, Selection(), pytest.fail)
