"""Fusion, L1 and the blend, from labelled searches. No client and no clock."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from talentloop.retrain.data.dataset import Dataset, Floats
from talentloop.retrain.data.pairs import preferences
from talentloop.retrain.data.position_bias import PositionBias
from talentloop.retrain.learners import curves, lambdamart
from talentloop.retrain.learners.curves import Curves, fit_curves
from talentloop.retrain.learners.export import export
from talentloop.retrain.learners.logistic import Prior, regress
from talentloop.schemas.manifest import Blend
from talentloop.serving.models.version import Model
from talentloop.serving.search.rank import fusion
from talentloop.serving.search.rank.features import attribute_of
from talentloop.serving.search.rank.features.declaration import declared
from talentloop.serving.text.runtime import session

if TYPE_CHECKING:
    from lightgbm import Booster

TREE_SEARCHES = 40_000
BLEND_SEARCHES = 10_000
_FEW_WEIGHTS_PAIRS = 1_000_000


@dataclass(frozen=True)
class L1:
    """The trainer's own model, against which the export is checked."""

    curves: Curves
    trees: "Booster"
    graph: bytes
    losses: list[float]

    @property
    def names(self) -> list[str]:
        return self.curves.names

    def __call__(self, data: Dataset) -> Floats:
        features = data.matrix(self.curves.names)
        return np.asarray(self.curves(features) + self.trees.predict(features, raw_score=True, num_threads=1))


def fit_fusion(data: Dataset, bias: PositionBias) -> dict[str, float]:
    """Logistic regression over each retriever's rank and score, shrunk towards RRF."""
    terms = fusion.terms(*(data.columns[name] for name in fusion.INPUTS))
    # A reciprocal rank is brought to 1 at the top, like the other terms.
    units = np.array([fusion.RRF_K + 1 if name in fusion.RRF else 1 for name in terms], np.float32)
    pairs = preferences(data, bias, _FEW_WEIGHTS_PAIRS)
    differences = np.stack([pairs.differences(column) for column in terms.values()], axis=1) * units
    prior = Prior.positive(np.array([fusion.RRF.get(name, 0) for name in terms]), 2.0)
    weights = regress(differences, pairs, prior._replace(lower=prior.mean / 100))
    return dict(zip(terms, (weights * units).tolist(), strict=True))


def fit_l1(data: Dataset, bias: PositionBias, names: Sequence[str], threads: int = 1) -> L1:
    smooth = fit_curves(data, list(names), preferences(data, bias, curves.PAIRS))
    data = data.latest(TREE_SEARCHES)
    trees, losses = lambdamart.boost(
        data,
        smooth.names,
        [declared(name).monotone for name in names],
        preferences(data, bias, lambdamart.PAIRS),
        smooth(data.matrix(smooth.names)),
        threads,
    )
    return L1(smooth, trees, export(smooth, trees), losses)


def fit_blend(data: Dataset, bias: PositionBias, l1: Floats) -> Blend:
    """How much L2 adds to L1, among the people whom both scored."""
    pairs = preferences(data, bias, _FEW_WEIGHTS_PAIRS)
    pairs = pairs.where(data.rows.shown[pairs.worse] & ~np.isnan(pairs.differences(data.rows.l2)))
    differences = np.stack([pairs.differences(l1), pairs.differences(data.rows.l2)], axis=1)
    prior = Prior.positive(np.array([1.0, 1.5]), np.array([0.3, 1.5]))
    of_l1, of_l2 = regress(differences, pairs, prior._replace(lower=np.array([0.25, 0])))
    final = l1 + of_l2 / of_l1 * np.nan_to_num(data.rows.l2)
    return Blend(l2_weight=of_l2 / of_l1, centre=float(final.mean()), spread=max(2 * float(final.std()), 0.1))


def with_l1(
    model: Model,
    graph: bytes,
    names: Sequence[str],
    data: Dataset,
    bias: PositionBias,
    attributes: Collection[str],
) -> Model:
    """The model with an L1 that reads these features, and the blend fitted to it."""
    data, typical = data.latest(BLEND_SEARCHES), {}
    for name in names:
        column = data.columns[name][:: 1 + len(data.rows.grade) // 100_000]
        known = column[~np.isnan(column)]
        typical[name] = float(np.median(known)) if len(known) else declared(name).missing
    read = sorted({found for name in names if (found := attribute_of(name, attributes))})
    model = replace(changed(model, features=typical, attributes=read), network=session(graph, 1))
    return changed(model, blend=fit_blend(data, bias, l1_scores(model, data)))


def changed(model: Model, **manifest: object) -> Model:
    return replace(model, manifest=model.manifest.model_copy(update=manifest))


def l1_scores(model: Model, data: Dataset) -> Floats:
    parts = np.array_split(data.rows.features, 1 + len(data.rows.features) // 20_000)
    return np.concatenate([model.l1(dict(zip(data.names, part.T, strict=True))) for part in parts])


def final_scores(model: Model, data: Dataset) -> Floats:
    """Scores in the order that would be served: by tier, and within one by the blend, which is from 0 to 1."""
    blend = model.blend(l1_scores(model, data).astype(np.float32), data.rows.l2.astype(np.float32))
    return blend.astype(np.float64) - tiers(model, data)


def tiers(model: Model, data: Dataset) -> Floats:
    """As this model would serve them, at least 1 apart. The feature has them in hundredths."""
    logged = data.columns["tier"]
    graded = np.where(np.isnan(logged), data.rows.tier, np.rint(100 * logged)).astype(float)
    return np.sign(graded) if model.manifest.orders_the_rest else graded


def fused_scores(model: Model, data: Dataset) -> Floats:
    return model.fuse(*(data.columns[name] for name in fusion.INPUTS))
