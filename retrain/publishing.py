"""Registers a judged model in MLflow, with its files, its report and what is needed to repeat the run."""

import asyncio
import hashlib
import shutil
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from importlib.metadata import version as installed
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from talentloop.infra.mlflow.records import ENCODER_TAG
from talentloop.infra.mlflow.registry import Registry
from talentloop.retrain.data.selection import Selection
from talentloop.retrain.evaluation import gate, report
from talentloop.retrain.learners import lambdamart
from talentloop.retrain.learners.fitting import Learner, Round
from talentloop.retrain.learners.ranker import L1
from talentloop.schemas.gate import Check
from talentloop.schemas.manifest import L1_FILE, MANIFEST_FILE
from talentloop.serving.models.cache import MANIFEST_TAG
from talentloop.serving.models.version import Model, cold_start_graph, sha256

RECIPE_FILE = "recipe.json"
_PARAMETER_CHARACTERS = 5000


class Recipe(BaseModel):
    """All that decides a run's result, besides the data themselves."""

    format: Literal[1] = 1
    learners: list[Learner]
    """Empty for a ranker that was trained elsewhere."""
    selection: Selection
    champion: str
    learning: dict[str, Any]
    """The settings that shape the training set."""
    data_sha256: str
    build: str


class Trained(BaseModel):
    version: str
    passed: bool
    verdict: str
    champion: str
    """The version that it was compared with."""
    promoted: bool = False
    kept: list[Learner]
    checks: list[Check]
    metrics: dict[str, float]
    data: dict[str, Any]
    left_out: list[str] = []
    """What of the logs the run did not read, and why."""
    data_sha256: str
    build: str


def build() -> str:
    """The release, and a digest of the code that makes features and models, which tells two checkouts apart."""
    digest = hashlib.sha256()
    for package in ("talentloop.serving", "talentloop.retrain"):
        for path in sorted(Path(str(files(package))).rglob("*.py")):
            digest.update(path.read_bytes())
    return f"{installed('talentloop')}+{digest.hexdigest()[:12]}"


async def publish(
    registry: Registry, round_: Round, recipe: Recipe, folder: Path, confirm: Callable[[], Awaitable[None]]
) -> Trained:
    """`folder/model` holds the tuned text models that were kept. The version appears only once all is stored."""
    case = round_.case
    checks = await asyncio.to_thread(gate.judge, case)
    passed, verdict = all(check.passed for check in checks), gate.verdict(checks, case.champion.version)
    digest = await asyncio.to_thread(_package, case, folder / "model")
    card = await asyncio.to_thread(report.write_report, folder, round_, checks, verdict)
    (folder / RECIPE_FILE).write_text(recipe.model_dump_json(indent=2), encoding="utf-8")
    data = report.description(round_)
    metrics = report.metrics(round_)
    params = {
        "champion": case.champion.version,
        "learners": ",".join(round_.trials),
        "kept": ",".join(round_.kept),
        "features": ",".join(case.model.manifest.features)[:_PARAMETER_CHARACTERS],
        "l2_weight": case.model.manifest.blend.l2_weight,
        "data_sha256": recipe.data_sha256,
        "build": recipe.build,
        **{f"{part}_{name}": each[name] for part, each in data.items() for name in ("searches", "jobs")},
    }
    if isinstance(case.trainer, L1):
        params |= {"trees": case.trainer.trees.num_trees(), **lambdamart.PARAMETERS}
    run = await registry.start_run("+".join(recipe.learners) or "trained elsewhere")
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
        kept=round_.kept,
        checks=checks,
        metrics=metrics,
        data=data,
        left_out=list(round_.left_out),
        data_sha256=recipe.data_sha256,
        build=recipe.build,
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
