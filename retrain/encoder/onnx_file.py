"""PyTorch modules to ONNX files and back, so that a served model is also its own checkpoint."""

import warnings
from collections.abc import Mapping
from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array


def export(module: torch.nn.Module, inputs: Mapping[str, torch.Tensor], path: Path) -> None:
    """Write the module; the first axis of each input may have any size."""
    free = {name: {0: f"{name}_0"} for name in inputs}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The tracing exporter without folding keeps each parameter under its own name, which `restore` needs.
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=["output"],
            dynamic_axes=free | {"output": {0: "rows"}},
            do_constant_folding=False,
            opset_version=18,
            dynamo=False,
        )


def restore(module: torch.nn.Module, path: Path) -> None:
    """Load into the module the parameters that `export` wrote."""
    graph = onnx.load(path).graph
    stored = {tensor.name: torch.tensor(to_array(tensor)) for tensor in graph.initializer}
    # The exporter stores equal parameters once, and the others as aliases.
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
    module.load_state_dict({name: stored[name] for name in module.state_dict()})
