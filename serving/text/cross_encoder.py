"""L2: a model that reads the query and a candidate's digest together."""

import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from talentloop.serving.text.encoder import Encoder
from talentloop.serving.text.folder import WEIGHTS, description, digest
from talentloop.serving.text.own_encoder import OwnEncoder
from talentloop.serving.text.runtime import session

SHIPPED = WEIGHTS / "reranker"
QUERY_PHRASES = 6
DIGEST_PHRASES = 10
ROLES = 4
"""Padding, the headline, a later section that stands alone (a title), an item of a list (a skill)."""
MAX_HUB_TOKENS = 64
BATCH_PAIRS = 128

Inputs = dict[str, NDArray[Any]]


class CrossEncoder:
    """Runs our own reranker, or a Hugging Face one exported as `model.onnx` beside its `tokenizer.json`."""

    def __init__(self, folder: Path = SHIPPED, threads: int = 1) -> None:
        hub = (folder / "tokenizer.json").is_file()
        self._reader = TokenReader(folder) if hub else PhraseReader(folder)
        self._network = session(folder / "model.onnx", threads)
        self._wanted = [wanted.name for wanted in self._network.get_inputs()]
        self.id = digest([folder / "model.onnx", folder / ("tokenizer.json" if hub else "reranker.json")])

    def score(self, query: str, digests: Sequence[str]) -> NDArray[np.float32]:
        """Relevance of each digest, in [0, 1], whatever else is in the batch."""
        scores = np.empty(len(digests), np.float32)
        for start in range(0, len(digests), BATCH_PAIRS):
            inputs = self._reader(query, digests[start : start + BATCH_PAIRS])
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

    def __call__(self, query: str, digests: Sequence[str]) -> Inputs:
        return phrase_inputs(self._encoder, [query], digests)


class TokenReader:
    """Tokenises pairs for a Hugging Face model."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_HUB_TOKENS)
        config = folder / "config.json"
        pad_id = json.loads(config.read_bytes()).get("pad_token_id") if config.is_file() else None
        self._tokenizer.enable_padding(pad_id=pad_id or 0)

    def __call__(self, query: str, digests: Sequence[str]) -> Inputs:
        pairs = self._tokenizer.encode_batch([(query, text) for text in digests])
        return {
            "input_ids": np.array([pair.ids for pair in pairs], np.int64),
            "attention_mask": np.array([pair.attention_mask for pair in pairs], np.int64),
            "token_type_ids": np.array([pair.type_ids for pair in pairs], np.int64),
        }


@cache
def phrase_encoder() -> OwnEncoder:
    """Always the shipped encoder, so that replacing the retriever's encoder leaves L2 as it was trained."""
    return OwnEncoder()


def phrase_inputs(encoder: Encoder, queries: Sequence[str], digests: Sequence[str]) -> Inputs:
    """The network's inputs, for one query and many digests or for one query per digest."""
    query, query_roles = _embedded(encoder, queries, QUERY_PHRASES)
    profile, profile_roles = _embedded(encoder, digests, DIGEST_PHRASES)
    return {"query": query, "query_roles": query_roles, "profile": profile, "profile_roles": profile_roles}


def phrases(text: str) -> list[tuple[str, int]]:
    """Each phrase of "title; title; skill, skill" with its role. The headline keeps its commas."""
    headline, *sections = [section for section in text.split(";") if section.strip()] or [""]
    found = [(headline, 1)]
    for section in sections:
        items = [item for item in re.split("[,，、]", section) if item.strip()]
        found += [(item, 2 if len(items) == 1 else 3) for item in items]
    return found


def _embedded(encoder: Encoder, texts: Sequence[str], width: int) -> tuple[NDArray[Any], NDArray[Any]]:
    roles = np.zeros((len(texts), width), np.int64)
    listed: list[str] = []
    for row, text in enumerate(texts):
        kept = phrases(text)[:width]
        listed += [phrase for phrase, _ in kept]
        roles[row, : len(kept)] = [role for _, role in kept]
    vectors = np.zeros((len(texts), width, encoder.dim), np.float32)
    vectors[roles > 0] = encoder.titles(listed)
    return vectors, roles
