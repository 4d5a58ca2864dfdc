"""L2: a model that reads the query and a person's titles and skills together."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from talentloop.serving.text.folder import WEIGHTS, description, digest
from talentloop.serving.text.own_encoder import OwnEncoder
from talentloop.serving.text.phrases import Inputs, Phrases, phrase_inputs
from talentloop.serving.text.runtime import session

SHIPPED = WEIGHTS / "reranker"
MAX_HUB_TOKENS = 64
BATCH_PAIRS = 128


class CrossEncoder:
    """Runs our own reranker, or a Hugging Face one exported as `model.onnx` beside its `tokenizer.json`."""

    def __init__(self, folder: Path = SHIPPED, threads: int = 1) -> None:
        hub = (folder / "tokenizer.json").is_file()
        self._reader = TokenReader(folder) if hub else PhraseReader(folder)
        self._network = session(folder / "model.onnx", threads)
        self._wanted = [wanted.name for wanted in self._network.get_inputs()]
        self.id = digest([folder / "model.onnx", folder / ("tokenizer.json" if hub else "reranker.json")])

    def score(self, query: Phrases | str, people: Sequence[Phrases | str]) -> NDArray[np.float32]:
        """Relevance of each person, in [0, 1], whatever else is in the batch."""
        scores = np.empty(len(people), np.float32)
        for start in range(0, len(people), BATCH_PAIRS):
            inputs = self._reader(
                Phrases.of(query), list(map(Phrases.of, people[start : start + BATCH_PAIRS]))
            )
            logits = self._network.run(None, {name: inputs[name] for name in self._wanted})[0]
            # A model with two classes puts "relevant" last.
            odds = logits[:, 0] if logits.shape[1] == 1 else logits[:, -1] - logits[:, 0]
            scores[start : start + BATCH_PAIRS] = (1 + np.tanh(odds / 2)) / 2
        return scores


class PhraseReader:
    """Our reranker's tokens are whole phrases (a title, a skill), embedded by the shipped encoder."""

    def __init__(self, folder: Path) -> None:
        self._encoder = phrase_encoder()
        trained_on = description(folder / "reranker.json")["encoder"]
        if trained_on != self._encoder.id:
            raise ValueError(
                f"The reranker in {folder} reads vectors of encoder {trained_on}, and this build ships "
                f"{self._encoder.id}. Train the reranker again, or use the shipped one."
            )

    def __call__(self, query: Phrases, people: Sequence[Phrases]) -> Inputs:
        return phrase_inputs(self._encoder, [query], people)


class TokenReader:
    """Tokenises pairs for a Hugging Face model."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_HUB_TOKENS)
        config = folder / "config.json"
        pad_id = json.loads(config.read_bytes()).get("pad_token_id") if config.is_file() else None
        self._tokenizer.enable_padding(pad_id=pad_id or 0)

    def __call__(self, query: Phrases, people: Sequence[Phrases]) -> Inputs:
        pairs = self._tokenizer.encode_batch([(str(query), str(person)) for person in people])
        return {
            "input_ids": np.array([pair.ids for pair in pairs], np.int64),
            "attention_mask": np.array([pair.attention_mask for pair in pairs], np.int64),
            "token_type_ids": np.array([pair.type_ids for pair in pairs], np.int64),
        }


@cache
def shipped_id() -> str:
    return digest([SHIPPED / "model.onnx", SHIPPED / "reranker.json"])


@cache
def phrase_encoder() -> OwnEncoder:
    """Always the shipped encoder, so that replacing the retriever's encoder leaves L2 as it was trained."""
    return OwnEncoder()
