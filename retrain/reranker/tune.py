"""Fine-tune our L2 on feedback."""

import copy
from collections.abc import Sequence
from pathlib import Path

import torch

from talentloop.retrain.encoder.examples import Example, contests
from talentloop.retrain.reranker import files
from talentloop.serving.text.phrases import Phrases

EPOCHS = 10
MAX_STEPS = 1000
RATE = 2e-3
LOYALTY = 0.05


def tune(base: Path, examples: Sequence[Example[Phrases]], out: Path, seed: int) -> None:
    """Teach L2 to put each chosen person above its rivals, staying near the base's scores, and write it to `out`."""
    if (base / "tokenizer.json").is_file():
        raise ValueError(
            f"{base} is a Hugging Face cross-encoder, and only talentloop's own reranker can be tuned on feedback. "
            "Use the shipped reranker, or keep this one as it is."
        )
    network = files.load(base)
    before = copy.deepcopy(network).requires_grad_(False)
    optimiser = torch.optim.Adam(network.parameters(), RATE)
    for batch in contests(examples, EPOCHS, MAX_STEPS, seed):
        queries, people = zip(*((query, text) for query, rivals in batch for text in rivals), strict=True)
        inputs = files.tensors(queries, people)
        logits = network(**inputs)[:, 0]
        losses = [-group.log_softmax(0)[0] for group in logits.split([len(rivals) for _, rivals in batch])]
        drift = (logits - before(**inputs)[:, 0]).square().mean()
        (torch.stack(losses).mean() + LOYALTY * drift).backward()
        optimiser.step()
        optimiser.zero_grad()
    files.save(network, out)
