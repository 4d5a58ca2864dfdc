"""An L1 that was trained elsewhere: a LightGBM model in its text format, or an ONNX graph."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from talentloop.retrain.data.dataset import Dataset, Floats
from talentloop.retrain.learners.export import export_trees
from talentloop.schemas.errors import InvalidInput
from talentloop.serving.search.rank.features import FEATURES, attribute_of, load_plugins
from talentloop.serving.text.runtime import session

if TYPE_CHECKING:
    from lightgbm import Booster

LARGEST_BYTES = 100 * 2**20
NAMES_KEY = "feature_names"
"""In an ONNX file's metadata: the input's columns, between commas."""
_UNSUPPORTED = {
    "categorical splits": lambda line: line.startswith("num_cat=") and line != "num_cat=0",
    "linear trees": lambda line: line == "is_linear=1",
    "`zero_as_missing`": lambda line: line == "[zero_as_missing: 1]",
    "several classes": lambda line: line.startswith("num_class=") and line != "num_class=1",
}


@dataclass(frozen=True)
class Outside:
    graph: bytes
    names: list[str]
    trees: "Booster | None" = None
    """The model that the graph was converted from."""

    def __call__(self, data: Dataset) -> Floats:
        assert self.trees
        return np.asarray(self.trees.predict(data.matrix(self.names), raw_score=True, num_threads=1))


def read_ranker(path: Path, names: Sequence[str], attributes: Collection[str]) -> Outside:
    """`names` are its input's columns, where the file does not name them."""
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise InvalidInput(f"{path} is over {LARGEST_BYTES // 2**20} MB, far more than L1 has time for.")
        content = path.read_bytes()
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from None
    try:
        ranker = _lightgbm(content, names) if content.startswith(b"tree") else _onnx(content, names)
        if not np.isfinite(scores := _on_unknowns(ranker)).all() and not ranker.trees:
            scores = _on_unknowns(ranker := _onnx(content, names, unknown=0))
    except InvalidInput:
        raise
    except Exception as error:  # neither library's errors have a common base
        raise InvalidInput(
            f"{path} does not run as a LightGBM model (from `save_model`) or as an ONNX graph whose one input is a "
            f"float matrix with a column for each feature: {str(error)[:300]}"
        ) from None
    if scores.shape != (2,):
        raise InvalidInput(
            f"{path} gives {scores.size} numbers for 2 people. A ranker gives one score for each."
        )
    if not np.isfinite(scores).all():
        raise InvalidInput(f"{path} gives a score that is not a number where features are unknown or 0.")
    load_plugins()
    if lacking := [
        name for name in ranker.names if name not in FEATURES and not attribute_of(name, attributes)
    ]:
        raise InvalidInput(
            f"{path} reads `{lacking[0]}`, which is not a feature here. Use the column names of "
            "`talentloop models export`, and give them with --features if the file does not hold them."
        )
    if len(set(ranker.names)) < len(ranker.names):
        raise InvalidInput(f"{path} names a feature twice. Give each once.")
    return ranker


def _on_unknowns(ranker: Outside) -> Floats:
    rows = np.full((2, len(ranker.names)), np.nan, np.float32)
    return np.asarray(session(ranker.graph, 1).run(None, {"features": rows})[0])


def _lightgbm(content: bytes, names: Sequence[str]) -> Outside:
    import lightgbm

    text = "\n".join(lines := content.decode().splitlines()) + "\n"
    for what, found_in in _UNSUPPORTED.items():
        if any(map(found_in, lines)):
            raise InvalidInput(f"This LightGBM model has {what}, which cannot be served. Train it without.")
    trees = lightgbm.Booster(model_str=text)
    if names and len(names) != trees.num_feature():
        raise InvalidInput(
            f"--features has {len(names)} names, and the model reads {trees.num_feature()} features."
        )
    return Outside(export_trees(trees), list(names or trees.feature_name()), trees)


def _onnx(content: bytes, names: Sequence[str], unknown: float = np.nan) -> Outside:
    """With L1's names for its input and its first output, which is made flat. It reads `unknown` for NaN."""
    model = onnx.compose.add_prefix(onnx.load_from_string(content), "outside_")
    graph = model.graph
    stated: list[str] = next(
        (entry.value.split(",") for entry in model.metadata_props if entry.key == NAMES_KEY), []
    )
    if not (names := list(names) or [name.strip() for name in stated]):
        raise InvalidInput("Name the columns of the graph's input, in order, with --features a,b,c.")
    if any(tensor.data_location == TensorProto.EXTERNAL for tensor in graph.initializer):
        raise InvalidInput("The graph keeps its weights in other files. Save it as one file.")
    if not any(each.domain in ("", "ai.onnx") for each in model.opset_import):
        model.opset_import.append(helper.make_opsetid("", 13))
    constants = {tensor.name for tensor in graph.initializer}
    (given,) = (each for each in graph.input if each.name not in constants)
    graph.node.insert(
        0, helper.make_node("Cast", ["filled"], [given.name], to=given.type.tensor_type.elem_type)
    )
    graph.node.insert(0, helper.make_node("Where", ["is_unknown", "unknown", "features"], ["filled"]))
    graph.node.insert(0, helper.make_node("IsNaN", ["features"], ["is_unknown"]))
    graph.initializer.append(numpy_helper.from_array(np.array(unknown, np.float32), "unknown"))
    graph.node.append(helper.make_node("Reshape", [graph.output[0].name, "flat"], ["flattened"]))
    graph.node.append(helper.make_node("Cast", ["flattened"], ["score"], to=TensorProto.FLOAT))
    graph.initializer.append(numpy_helper.from_array(np.array([-1], np.int64), "flat"))
    graph.input.remove(given)
    graph.input.append(helper.make_tensor_value_info("features", TensorProto.FLOAT, ["rows", len(names)]))
    del graph.output[:]
    graph.output.append(helper.make_tensor_value_info("score", TensorProto.FLOAT, ["rows"]))
    return Outside(bytes(model.SerializeToString()), names)
