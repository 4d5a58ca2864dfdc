"""Pretrained sentence encoders that the students learn from, with their vectors cached on disk by text."""

import re
import uuid
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

ENGLISH = "sentence-transformers/all-mpnet-base-v2"
MAX_TOKENS = 80
BATCH_TOKENS = 1024
SHARD_TEXTS = 5000


class Teacher:
    """Mean-pooled unit vectors. An interrupted run loses one shard of work at most."""

    def __init__(self, name: str, cache: Path) -> None:
        self.name = name
        self._folder = cache / name.rpartition("/")[2]
        self._folder.mkdir(parents=True, exist_ok=True)
        self._known: dict[str, NDArray[np.float16]] = {}
        for path in sorted(self._folder.glob("*.npz")):
            with np.load(path) as shard:
                texts = shard["texts"].tobytes().decode().split("\0")
                self._known.update(zip(texts, shard["vectors"], strict=True))

    def __call__(self, texts: Sequence[str]) -> torch.Tensor:
        if missing := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._embed(missing)
        return torch.from_numpy(np.stack([self._known[text] for text in texts])).float()

    def vocabulary(self) -> list[str]:
        """The whole words that the teacher knows, roughly from common to rare."""
        ids = AutoTokenizer.from_pretrained(self.name).get_vocab()
        return sorted((word for word in ids if re.fullmatch("[a-z]{2,}", word)), key=ids.get)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _embed(self, texts: list[str]) -> None:
        tokenizer = AutoTokenizer.from_pretrained(self.name)
        model = AutoModel.from_pretrained(self.name, dtype=torch.bfloat16).eval()
        for start in range(0, len(texts), SHARD_TEXTS):
            shard = texts[start : start + SHARD_TEXTS]
            ids = tokenizer(shard, truncation=True, max_length=MAX_TOKENS)["input_ids"]
            vectors = np.empty((len(shard), model.config.hidden_size), np.float16)
            lengths = np.array([len(row) for row in ids])
            # Batches of one length need no padding.
            for length in np.unique(lengths):
                rows = np.flatnonzero(lengths == length)
                for batch in np.array_split(rows, -(-len(rows) * length // BATCH_TOKENS)):
                    hidden = model(input_ids=torch.tensor([ids[row] for row in batch])).last_hidden_state
                    vectors[batch] = torch.nn.functional.normalize(hidden.float().mean(1), dim=1).numpy()
            path = self._folder / f"{uuid.uuid4().hex}.part"
            with path.open("wb") as file:
                np.savez(file, texts=np.frombuffer("\0".join(shard).encode(), np.uint8), vectors=vectors)
            path.rename(path.with_suffix(".npz"))
            self._known.update(zip(shard, vectors, strict=True))
