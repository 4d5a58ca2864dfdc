"""A Hugging Face embedder on ONNX Runtime, from a folder that `hub.prepared` wrote."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from talentloop.serving.text.encoder import Vectors
from talentloop.serving.text.folder import description
from talentloop.serving.text.hub_base import PrefixedEncoder
from talentloop.serving.text.runtime import session

BATCH_TOKENS = 1024
TOKENISED_AT_ONCE = 2048


class HubEncoder(PrefixedEncoder):
    def __init__(self, folder: Path, threads: int) -> None:
        self._use = description(folder / "embedder.json")
        super().__init__(self._use["query_prefix"], self._use["passage_prefix"])
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self._use["max_tokens"])
        self._network = session(folder / "model.onnx", threads)
        self._wanted = [wanted.name for wanted in self._network.get_inputs()]
        outputs = [output.name for output in self._network.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self.id = self._use["id"]
        self.dim = self._run(self._tokens(["engineer"]), 0).shape[1]

    def _embed(self, prefix: str, texts: list[str]) -> Vectors:
        skipped = 0 if self._use["include_prompt"] or not prefix else len(self._tokens([prefix])[0]) - 1
        vectors = np.zeros((len(texts), self.dim), np.float32)
        for start in range(0, len(texts), TOKENISED_AT_ONCE):
            tokens = self._tokens([prefix + text for text in texts[start : start + TOKENISED_AT_ONCE]])
            for rows in _batches([len(ids) for ids in tokens]):
                vectors[start + np.array(rows)] = self._run([tokens[row] for row in rows], skipped)
        return vectors

    def _tokens(self, texts: list[str]) -> list[list[int]]:
        texts = [text.lower() for text in texts] if self._use["lower_case"] else texts
        found = self._tokenizer.encode_batch_fast(texts, add_special_tokens=self._use["special_tokens"])
        return [encoding.ids for encoding in found]

    def _run(self, tokens: list[list[int]], skipped: int) -> Vectors:
        """All rows are equally long, so there is no padding to pay for or to sway a vector."""
        ids = np.array(tokens, np.int64)
        positions = np.zeros_like(ids) + np.arange(ids.shape[1])
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": positions,
            "pooling_mask": (positions >= skipped).astype(np.int64),
        }
        found = self._network.run([self._output], {name: inputs[name] for name in self._wanted})[0]
        return np.asarray(
            found if found.ndim == 2 else pool(found, self._use["pooling"], skipped), np.float32
        )


def pool(tokens: NDArray[Any], mode: str, skipped: int) -> Any:
    """One vector from each text's token vectors, up to a factor."""
    if mode in ("cls", "lasttoken"):
        return tokens[:, 0 if mode == "cls" else -1]
    if mode == "weightedmean":
        tokens = tokens * np.arange(1, tokens.shape[1] + 1)[:, None]
    return tokens[:, skipped:].max(axis=1) if mode == "max" else tokens[:, skipped:].mean(axis=1)


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    by_length: dict[int, list[int]] = {}
    for row, length in enumerate(lengths):
        if length:
            by_length.setdefault(length, []).append(row)
    for length, rows in by_length.items():
        size = max(1, BATCH_TOKENS // length)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))
