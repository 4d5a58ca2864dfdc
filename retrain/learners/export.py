"""L1 as one ONNX graph."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
from onnx import ModelProto, helper, numpy_helper, parser

from talentloop.retrain.learners.curves import Curves

if TYPE_CHECKING:
    from lightgbm import Booster

_GRAPH = """
<ir_version: 9, opset_import: ["": 18, "ai.onnx.ml": 3]>
l1 (float[rows, columns] features) => (float[rows] score)
<float zero = {0}, float one = {1}, int64[1] flat = {-1}> {
    unknown = IsNaN(features)
    filled = Where(unknown, missing, features)
    flags = Cast<to = 1>(unknown)
    picked = MatMul(filled, selector)
    shifted = Sub(picked, start)
    scaled = Div(shifted, width)
    ramps = Clip(scaled, zero, one)
    basis = Concat<axis = 1>(filled, flags, ramps)
    smooth = MatMul(basis, weights)
    leaves = ai.onnx.ml.TreeEnsembleRegressor<n_targets = 1>(features)
    boosted = Reshape(leaves, flat)
    score = Add(smooth, boosted)
}
"""
_TREES = """
<ir_version: 9, opset_import: ["": 18, "ai.onnx.ml": 3]>
l1 (float[rows, columns] features) => (float[rows] score)
<int64[1] flat = {-1}> {
    leaves = ai.onnx.ml.TreeEnsembleRegressor<n_targets = 1>(features)
    score = Reshape(leaves, flat)
}
"""


def export_trees(booster: "Booster") -> bytes:
    return _with_trees(parser.parse_model(_TREES), booster)


def export(curves: Curves, booster: "Booster") -> bytes:
    model = parser.parse_model(_GRAPH)
    constants = {
        "missing": curves.missing,
        "selector": np.equal.outer(np.arange(len(curves.names)), curves.feature),
        "start": curves.start,
        "width": curves.width,
        "weights": curves.weights,
    }
    model.graph.initializer.extend(
        numpy_helper.from_array(values.astype(np.float32), name) for name, values in constants.items()
    )
    return _with_trees(model, booster)


def _with_trees(model: ModelProto, booster: "Booster") -> bytes:
    ensemble = next(node for node in model.graph.node if node.domain)
    ensemble.attribute.extend(
        helper.make_attribute(name, values) for name, values in _forest(booster).items()
    )
    return bytes(model.SerializeToString())


def _forest(booster: "Booster") -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = defaultdict(list)

    def add(prefix: str, **values: Any) -> None:
        for name, value in values.items():
            columns[f"{prefix}_{name}"].append(value)

    trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]] or [{"leaf_value": 0}]
    for tree, root in enumerate(trees):
        nodes = [root]
        for number, node in enumerate(nodes):
            leaf = "leaf_value" in node
            if leaf:
                add("target", treeids=tree, nodeids=number, ids=0, weights=float(node["leaf_value"]))
            else:
                nodes += [node["left_child"], node["right_child"]]
            add(
                "nodes",
                treeids=tree,
                nodeids=number,
                modes="LEAF" if leaf else "BRANCH_LEQ",
                featureids=node.get("split_feature", 0),
                values=_floored(node.get("threshold", 0.0)),
                truenodeids=0 if leaf else len(nodes) - 2,
                falsenodeids=0 if leaf else len(nodes) - 1,
                missing_value_tracks_true=0 if leaf else int(_unknown_goes_left(node)),
            )
    return columns


def _floored(threshold: float) -> float:
    """The largest float32 not above LightGBM's double. Rounding up would send some rows the other way."""
    single = np.float32(np.clip(threshold, np.finfo(np.float32).min, np.finfo(np.float32).max))
    return float(np.nextafter(single, np.float32(-np.inf)) if float(single) > threshold else single)


def _unknown_goes_left(node: dict[str, Any]) -> bool:
    # Where training saw no NaN, LightGBM reads one as zero.
    return bool(node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] >= 0)
