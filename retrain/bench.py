"""An ML engineer's bench: export the training set, repeat a run, judge any version, register an outside ranker."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet
from pydantic import BaseModel

from talentloop.infra.clients import Clients
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.process.openmp import load_openmp
from talentloop.infra.settings import Settings
from talentloop.retrain.data.dataset import Dataset
from talentloop.retrain.data.load import read_training_set
from talentloop.retrain.data.selection import Selection
from talentloop.retrain.evaluation.judged import measure, read_judged
from talentloop.retrain.learners.fitting import TooLittleData, held_out
from talentloop.retrain.learners.outside import read_ranker
from talentloop.retrain.publishing import RECIPE_FILE, Recipe, Trained
from talentloop.retrain.trainer import Progress, caught_up, train
from talentloop.schemas.errors import InvalidInput, NotFound
from talentloop.schemas.manifest import COLD_START
from talentloop.schemas.scope import Scope
from talentloop.serving.models.cache import ModelCache
from talentloop.serving.search.engine import Engine


class Exported(BaseModel):
    rows: int
    searches: int
    features: list[str]
    data_sha256: str


class Evaluation(BaseModel):
    version: str
    ndcg10: float
    recall100: float
    ndcg10_by_query: list[float]


async def export(settings: Settings, path: Path, selection: Selection, progress: Progress) -> Exported:
    """What `train` would read, a row for each person in each search or past job."""
    if not path.parent.is_dir():
        raise InvalidInput(f"Cannot write {path}. Name a file in a folder that exists.")
    async with Registry(settings) as registry, caught_up(settings) as stores:
        data = await read_training_set(
            stores, await ModelCache(settings).serving(registry), selection, progress
        )
    if data is None:
        raise TooLittleData("There is nothing to export: no search or past job has feedback.")
    found = Exported(
        rows=len(data.rows.grade), searches=len(data), features=data.names, data_sha256=data.digest()
    )
    _write(data, found.data_sha256, path)
    return found


async def repeat(settings: Settings, version: str, progress: Progress) -> Trained:
    """The same run again, on what the logs now hold of its period."""
    async with Registry(settings) as registry:
        found = await registry.version(version)
        try:
            stored = await registry.mlflow.download(found.source.removesuffix("/model"), RECIPE_FILE)
        except NotFound:
            raise InvalidInput(f"Model {version}'s run holds no recipe, so it cannot be repeated.") from None
    if not (recipe := Recipe.model_validate_json(stored)).learners:
        raise InvalidInput(f"Model {version} was trained elsewhere. Register its file again.")
    learning = settings.learning.model_validate(dict(settings.learning) | recipe.learning)
    against = recipe.champion if recipe.champion.isdigit() else COLD_START
    settings = settings.model_copy(update={"learning": learning})
    trained = await train(settings, recipe.learners, progress, recipe.selection, against=against)
    if trained.data_sha256 != recipe.data_sha256:
        progress(
            f"The data differ from model {version}'s: records have been erased, have expired or came late."
        )
    if trained.build != recipe.build:
        progress(f"This is build {trained.build}, and model {version} came from {recipe.build}.")
    return trained


async def register(
    settings: Settings, path: Path, features: Sequence[str], selection: Selection, progress: Progress
) -> Trained:
    load_openmp(settings)
    ranker = read_ranker(path, features, settings.learning.attributes)
    return await train(settings, (), progress, selection, outside=ranker)


async def evaluate(settings: Settings, path: Path, versions: Sequence[str]) -> list[Evaluation]:
    """Without `versions`, the one that serves."""
    judged, found = read_judged(path), []
    async with Clients(settings) as clients, Engine(clients) as engine:
        champion = await engine.champions.of(settings.tenant)
        for model in [await champion.comparable(version) for version in versions] or [champion.model]:
            ndcg, recall = await measure(engine, Scope(settings.tenant), model, judged)
            found.append(
                Evaluation(
                    version=model.version,
                    ndcg10=ndcg.mean(),
                    recall100=recall.mean(),
                    ndcg10_by_query=ndcg.tolist(),
                )
            )
    return found


def _write(data: Dataset, digest: str, path: Path) -> None:
    table = pa.table(_columns(data), metadata={"talentloop_format": "1", "data_sha256": digest})
    # It names people, so only its owner may read it.
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        path.chmod(0o600)  # also a file that was there before
        parquet.write_table(table, file)


def _columns(data: Dataset) -> dict[str, Any]:
    rows, searches = data.rows, data.searches
    past = searches.past[rows.search]
    kinds = np.select([~rows.shown, rows.stand_in, past], ["unseen", "stand_in", "applicant"], "shown")
    return {
        "group": rows.search,
        "search_id": searches.id[rows.search],
        "job_id": searches.job_id[rows.search],
        "at": (searches.at[rows.search] * 1000).astype("datetime64[ms]"),
        "candidate_id": rows.candidate,
        "kind": kinds,
        "position": np.where(past, np.nan, rows.position),
        "held_out": held_out(data)[rows.search],
        "grade": rows.grade,
        "l2": rows.l2,
    } | {name: np.ascontiguousarray(column) for name, column in data.columns.items()}
