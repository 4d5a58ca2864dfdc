"""Trains one version and registers it: what `talentloop train` and the schedule both run."""

import asyncio
import logging
import shutil
import tempfile
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.mlflow.registry import ENCODER_TAG, Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.process.openmp import load_openmp
from talentloop.infra.settings import Settings
from talentloop.retrain.audit.demographics import read_demographics
from talentloop.retrain.data.load import read_history, read_profiles
from talentloop.retrain.evaluation import gate, report
from talentloop.retrain.learners import fitting, lambdamart, text_learners
from talentloop.retrain.learners.fitting import Learner, Round
from talentloop.retrain.lock import sole_trainer
from talentloop.schemas.errors import Unavailable
from talentloop.schemas.manifest import L1_FILE, MANIFEST_FILE
from talentloop.serving.models.cache import MANIFEST_TAG, ModelCache
from talentloop.serving.models.version import Model, cold_start_graph, sha256

log = logging.getLogger(__name__)

CATCH_UP_SECONDS = 30


class Trained(BaseModel):
    version: str
    passed: bool
    verdict: str
    champion: str
    """The version that it was compared with."""
    promoted: bool
    kept: list[Learner]
    checks: list[dict[str, Any]]
    metrics: dict[str, float]
    data: dict[str, Any]


async def train(
    settings: Settings,
    learners: Collection[Learner] = ("fusion", "l1"),
    progress: Callable[[str], object] = log.info,
) -> Trained:
    """Parts that are not trained, or do not win, stay the champion's. Raises `TooLittleData`."""
    load_openmp(settings)
    # What can be wrong with the request is found before anything is read or waited for.
    file = settings.learning.demographics
    demographics = read_demographics(file) if file else None
    if tuning := [learner for learner in text_learners.TEXT if learner in learners]:
        text_learners.check_tunable(settings, tuning)
    most = min(settings.learning.max_searches, text_learners.MOST_SEARCHES) if tuning else None
    async with (
        Registry(settings) as registry,
        opensearch.connect(settings, timeout=120) as client,
        sole_trainer(settings, lambda: progress("Waiting for another trainer to finish")) as confirm,
    ):
        champion = await ModelCache(settings).serving(registry)
        await asyncio.to_thread(_catch_up, settings)
        round_ = fitting.begin(await read_history(client, settings, most=most), champion, settings)
        round_.case = replace(round_.case, demographics=demographics)
        progress(f"Learning from {len(round_.taught):,} searches, and judging on {len(round_.case.data):,}")
        with tempfile.TemporaryDirectory(prefix="talentloop-") as scratch:
            await asyncio.to_thread(fitting.learn, round_, learners)
            tuned, folder = Path(scratch) / "tuned", Path(scratch) / "run"
            readings = (
                await read_profiles(client, settings, round_.taught, round_.case.data) if tuning else {}
            )
            for learner in tuning:
                progress(f"Tuning the {learner}")
                await asyncio.to_thread(text_learners.TEXT[learner], round_, readings, tuned / learner)
            round_.close()
            (folder / "model").mkdir(parents=True)
            for learner in set(tuning) & set(round_.kept):
                shutil.copytree(tuned / learner, folder / "model" / learner)
            trained = await _register(registry, round_, folder, confirm)
        if trained.passed and settings.learning.auto_promote:
            await registry.promote(trained.version, by="automatic promotion")
            trained.promoted = True
        return trained


def _catch_up(settings: Settings) -> None:
    """Feedback that was accepted a moment ago should count, so give the agents a little time to store it."""
    topics = (settings.topics.feedback, settings.topics.decisions)
    deadline = time.monotonic() + CATCH_UP_SECONDS
    with suppress(Unavailable):
        while time.monotonic() < deadline and any(map(kafka.lag(settings).get, topics)):
            time.sleep(0.5)


async def _register(
    registry: Registry, round_: Round, folder: Path, confirm: Callable[[], Awaitable[None]]
) -> Trained:
    case = round_.case
    checks = await asyncio.to_thread(gate.judge, case)
    passed, verdict = all(check.passed for check in checks), gate.verdict(checks, case.champion.version)
    digest = await asyncio.to_thread(_package, case, folder / "model")
    card = await asyncio.to_thread(report.write_report, folder, round_, checks, verdict)
    data = {"training": report.description(round_.taught), "held_out": report.description(case.data)}
    metrics = report.metrics(round_)
    params = {
        "champion": case.champion.version,
        "learners": ",".join(round_.trials),
        "kept": ",".join(round_.kept),
        "features": ",".join(case.model.manifest.features),
        "l2_weight": case.model.manifest.blend.l2_weight,
        **{f"{part}_{name}": each[name] for part, each in data.items() for name in ("searches", "jobs")},
        **({"trees": case.trainer.trees.num_trees(), **lambdamart.PARAMETERS} if case.trainer else {}),
    }
    run = await registry.start_run("+".join(round_.trials) or "unchanged")
    await registry.mlflow.log(run.id, params, metrics, card)
    await registry.mlflow.upload(run.artifacts, folder)
    await confirm()
    await registry.mlflow.end_run(run.id, "FINISHED")
    tags = {MANIFEST_TAG: digest, "trained": ",".join(round_.kept)}
    if (folder / "model" / "encoder").exists():
        tags[ENCODER_TAG] = case.model.encoder.id
    version = await registry.register(run, passed=passed, verdict=verdict, tags=tags)
    return Trained(
        version=version.version,
        passed=passed,
        verdict=verdict,
        champion=case.champion.version,
        promoted=False,
        kept=round_.kept,
        checks=[check._asdict() for check in checks],
        metrics=metrics,
        data=data,
    )


def _package(case: gate.Case, folder: Path) -> str:
    """Completes the version's folder from the champion's, and returns the manifest's hash."""
    inherited = case.champion.folder
    for part in ("encoder", "l2"):
        if inherited and (inherited / part).exists() and not (folder / part).exists():
            shutil.copytree(inherited / part, folder / part)
    if case.trainer:
        (folder / L1_FILE).write_bytes(case.trainer.graph)
    else:
        (folder / L1_FILE).write_bytes(
            (inherited / L1_FILE).read_bytes() if inherited else cold_start_graph()
        )
    files = {
        path.relative_to(folder).as_posix(): sha256(path) for path in folder.rglob("*") if path.is_file()
    }
    update = {
        "files": files,
        "encoder": case.model.encoder.id,
        "l2": case.model.l2.id,
        "trained": datetime.now(UTC),
    }
    (folder / MANIFEST_FILE).write_text(
        case.model.manifest.model_copy(update=update).model_dump_json(indent=2)
    )
    # A version that a worker would refuse is never registered.
    Model.load("in training", folder, case.settings)
    return sha256(folder / MANIFEST_FILE)
