"""Exports a Hugging Face folder to ONNX and checks the result against PyTorch. `hub` runs it as a program."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from talentloop.serving.text.encoder import unit
from talentloop.serving.text.runtime import session

PROBES = [
    "nurse",
    "Senior Data Engineer; Analyst; Python, SQL, Kafka",
    "Stellvertretende Leiterin der Finanzbuchhaltung",
    "técnico de mantenimiento industrial",
    "高级软件工程师",
    "Ran the kitchen of a hotel with 200 rooms, planned seasonal menus, trained twelve cooks and cut waste.",
    "intensive care nurse",
    "data engineer",
]
QUERIES = ["registered nurse", "data engineer", "Buchhalter", "head chef"] * 2
EXACT = 1e-3
FAITHFUL = 0.05
"""How far int8 may move a unit vector (to a cosine of 0.9987), or a score in [0, 1]."""
ONE_FILE_BYTES = 1_500_000_000
"""Protobuf cannot hold 2 GB."""
SAFE = {"trust_remote_code": False, "local_files_only": True}
WEIGHTS = {"use_safetensors": True, "dtype": torch.float32, "attn_implementation": "eager"}


class Embedder(torch.nn.Module):  # type: ignore[misc]
    """The model's whole pipeline: transformer, pooling and any dense layers."""

    def __init__(self, source: str, pooling: str) -> None:
        super().__init__()
        self.model = SentenceTransformer(source, device="cpu", model_kwargs=WEIGHTS, **SAFE)
        self.static = type(self.model[0]).__name__ == "StaticEmbedding"
        for module in self.model:
            if hasattr(module, "pooling_mode") and "+" not in pooling:
                module.pooling_mode = pooling
        self.tokenizer = self.model.tokenizer if self.static else self.model.tokenizer.backend_tokenizer

    def inputs(self, rows: slice) -> dict[str, torch.Tensor]:
        self.tokenizer.enable_padding()
        found = self.tokenizer.encode_batch(PROBES[rows])
        self.tokenizer.no_padding()
        mask = torch.tensor([text.attention_mask for text in found])
        ids = torch.tensor([text.ids for text in found])
        return {"input_ids": ids, "attention_mask": mask, "pooling_mask": mask.clone()}

    def forward(self, ids: torch.Tensor, mask: torch.Tensor, pooled: torch.Tensor) -> torch.Tensor:
        first, *later = self.model
        if self.static:
            features = {"sentence_embedding": (first.embedding.weight[ids] * pooled[..., None]).sum(1)}
        else:
            features = first({"input_ids": ids, "attention_mask": mask}) | {"attention_mask": pooled}
        for module in later:
            features = module(features)
        return features["sentence_embedding"]


class Reranker(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, source: str) -> None:
        super().__init__()
        self.model = AutoModelForSequenceClassification.from_pretrained(source, **SAFE, **WEIGHTS)
        self.pairs = AutoTokenizer.from_pretrained(source, **SAFE)
        self.tokenizer = self.pairs.backend_tokenizer
        self.names = [
            name
            for name in ("input_ids", "attention_mask", "token_type_ids")
            if name in self.pairs.model_input_names
        ]

    def inputs(self, rows: slice) -> dict[str, torch.Tensor]:
        found = self.pairs(QUERIES[rows], PROBES[rows], padding=True, return_tensors="pt")
        return {name: found[name] for name in self.names}

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.model(**dict(zip(self.names, inputs, strict=True))).logits


def export(kind: str, source: str, out: Path, pooling: str, int8: bool) -> None:
    module = (Embedder(source, pooling) if kind == "embedder" else Reranker(source)).eval()
    compared: Callable[[Any], Any] = unit if kind == "embedder" else lambda odds: (1 + np.tanh(odds / 2)) / 2
    # Checked on other sizes than it was traced with, which shows a shape that tracing froze.
    traced, probes = module.inputs(slice(2)), module.inputs(slice(None))
    with torch.no_grad():
        expected = compared(module(*probes.values()).numpy())

    def error(path: Path) -> float:
        network = session(path, 1)
        feed = {wanted.name: probes[wanted.name].numpy() for wanted in network.get_inputs()}
        return float(np.linalg.norm(compared(network.run(None, feed)[0]) - expected, axis=1).max())

    full, small = out / "float" / "model.onnx", out / "int8" / "model.onnx"
    _trace(module, traced, full)
    if not (found := error(full)) < EXACT:
        raise ValueError(f"the exported model's outputs are {found:.3g} away from PyTorch's")
    if int8:
        _quantise(full, small)
    faithful = int8 and error(small) < FAITHFUL
    for path in (small if faithful else full).parent.glob("model.onnx*"):
        path.rename(out / path.name)
    for path in (full, small):
        shutil.rmtree(path.parent, ignore_errors=True)
    module.tokenizer.no_padding()
    module.tokenizer.save(str(out / "tokenizer.json"))


def _trace(module: torch.nn.Module, inputs: dict[str, torch.Tensor], path: Path) -> None:
    path.parent.mkdir()
    torch.onnx.export(
        module,
        tuple(inputs.values()),
        str(path),
        input_names=list(inputs),
        output_names=["output"],
        dynamic_axes={name: {0: "rows", 1: "tokens"} for name in inputs} | {"output": {0: "rows"}},
        opset_version=18,
        dynamo=False,
    )
    if len(list(path.parent.iterdir())) > 1:  # a large model comes as one file for each tensor
        _save(onnx.load(path), path)


def _quantise(full: Path, small: Path) -> None:
    """In blocks within each row. Dynamic int8 would make a score depend on the rest of its batch."""
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    quantiser = MatMulNBitsQuantizer(
        onnx.load(full), bits=8, block_size=128, is_symmetric=True, accuracy_level=4
    )
    quantiser.process()
    small.parent.mkdir()
    _save(quantiser.model.model, small)


def _save(model: onnx.ModelProto, path: Path) -> None:
    large = sum(len(tensor.raw_data) for tensor in model.graph.initializer) > ONE_FILE_BYTES
    onnx.save(model, path, save_as_external_data=large, location="model.onnx_data")


if __name__ == "__main__":
    kind, source, out, pooling, int8 = sys.argv[1:]
    export(kind, source, Path(out), pooling, int8 == "True")
