"""L2's network to and from the folder that `CrossEncoder` serves."""

import json
from collections.abc import Sequence
from pathlib import Path

import torch

from talentloop.retrain.encoder.onnx_file import export, restore
from talentloop.retrain.reranker.network import PairNetwork
from talentloop.serving.text.cross_encoder import PhraseReader, phrase_encoder
from talentloop.serving.text.folder import FORMAT
from talentloop.serving.text.phrases import Phrases, phrase_inputs


def tensors(queries: Sequence[Phrases | str], people: Sequence[Phrases | str]) -> dict[str, torch.Tensor]:
    """The network's inputs, exactly as serving makes them."""
    inputs = phrase_inputs(phrase_encoder(), list(map(Phrases.of, queries)), list(map(Phrases.of, people)))
    return {name: torch.from_numpy(values) for name, values in inputs.items()}


def save(network: PairNetwork, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    export(network, tensors(["nurse"], ["nurse; midwife", "baker"]), folder / "model.onnx")
    about = {"format": FORMAT, "encoder": phrase_encoder().id}
    (folder / "reranker.json").write_text(json.dumps(about) + "\n", encoding="utf-8")


def load(folder: Path) -> PairNetwork:
    PhraseReader(folder)  # refuses a folder of another kind, format or encoder
    network = PairNetwork(phrase_encoder().dim)
    restore(network, folder / "model.onnx")
    return network
