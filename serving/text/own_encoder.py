"""The shipped encoder: word vectors summed from pieces, then a small network that reads a title's words."""

import math
import threading
from collections import Counter, OrderedDict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from talentloop.serving.text.encoder import Vectors, unit
from talentloop.serving.text.folder import WEIGHTS, description, digest
from talentloop.serving.text.runtime import session
from talentloop.serving.text.words import MAX_WORD_LETTERS, SPARE_ROWS, piece_rows, title_key, words

SHIPPED = WEIGHTS / "encoder"
FILES = ("encoder.json", "pieces.npy", "scales.npy", "model.onnx")
MAX_PASSAGE_CHARACTERS = 50_000
REPEAT_POWER = 0.75
EARLY_WORDS = 10
CACHED_TITLES = 50_000
CACHED_WORDS = 60_000
BATCH_TITLES = 128


class OwnEncoder:
    """An `Encoder` for English, German, Spanish and Chinese. Queries and profiles are encoded alike."""

    def __init__(self, folder: Path = SHIPPED, threads: int = 1) -> None:
        vocabulary = description(folder / "encoder.json")["pieces"]
        self._vocabulary = {piece: row for row, piece in enumerate(vocabulary, SPARE_ROWS)}
        # Mapped, so that the workers of one machine share a single copy.
        self._table = np.asarray(np.load(folder / "pieces.npy", mmap_mode="r"))
        self._scales = np.load(folder / "scales.npy")
        self._network = session(folder / "model.onnx", threads)
        self._word = lru_cache(CACHED_WORDS)(self._word_vector)
        self._titles: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = threading.Lock()
        self.id = digest(folder / name for name in FILES)
        self.dim: int = self._table.shape[1] - 1

    def titles(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        """Encode the first 24 words of each text, in context."""
        keys = [title_key(text) for text in texts]
        found = {"": np.zeros(self.dim, np.float32)}
        with self._lock:
            for key in keys:
                if key in self._titles:
                    self._titles.move_to_end(key)
                    found[key] = self._titles[key]
        missing = [key for key in dict.fromkeys(keys) if key not in found]
        for start in range(0, len(missing), BATCH_TITLES):
            batch = missing[start : start + BATCH_TITLES]
            # Copies, so that one cached row does not keep its whole batch alive.
            fresh = {key: row.copy() for key, row in zip(batch, self._read(batch), strict=True)}
            found.update(fresh)
            with self._lock:
                self._titles.update(fresh)
                while len(self._titles) > CACHED_TITLES:
                    self._titles.popitem(last=False)
        return np.array([found[key] for key in keys], np.float32).reshape(len(keys), self.dim)

    def passages(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        """Sum the word vectors of each text's first 50,000 characters.

        Words count by their learned salience, and more when they come early: résumés and job descriptions
        open with what matters most. Each repeat adds less than the one before.
        """
        sums = np.zeros((len(texts), self.dim), np.float32)
        for row, text in enumerate(texts):
            counts = Counter(words(text[:MAX_PASSAGE_CHARACTERS]))
            vectors = self._word_vectors([word[:MAX_WORD_LETTERS] for word in counts])
            repeats = np.fromiter(counts.values(), np.float32, len(counts)) ** REPEAT_POWER
            sums[row] = (repeats * vectors[:, -1] / _lateness(len(counts))) @ vectors[:, :-1]
        return unit(sums)

    def word_weights(self, listed: list[str]) -> Vectors:
        """How much each word says about a job: "nurse" much, "the" next to nothing."""
        vectors = self._word_vectors(listed)
        return np.asarray(vectors[:, -1] * np.linalg.norm(vectors[:, :-1], axis=1), np.float32)

    def _read(self, keys: list[str]) -> Vectors:
        titles = [key.split() for key in keys]
        lengths = np.array([len(title) for title in titles], np.int64)
        inputs = {
            "words": self._word_vectors(list(chain.from_iterable(titles)))[:, :-1],
            "owners": np.repeat(np.arange(len(titles), dtype=np.int64), lengths),
            "lengths": lengths,
        }
        return unit(self._network.run(None, inputs)[0])

    def _word_vectors(self, listed: list[str]) -> Vectors:
        # Joining cached bytes is several times faster than stacking cached arrays.
        return np.frombuffer(b"".join(map(self._word, listed)), np.float32).reshape(-1, self.dim + 1)

    def _word_vector(self, word: str) -> bytes:
        """The word's vector, then its salience in a passage, from 0 to 1."""
        rows = np.array(piece_rows(word, self._vocabulary))
        vector: Vectors = self._scales[rows] @ self._table.take(rows, axis=0).astype(np.float32)
        vector *= np.float32(len(rows) ** -0.5)
        vector[-1] = (1 + math.tanh(vector[-1] / 2)) / 2
        return vector.tobytes()


@lru_cache(1_000)
def _lateness(count: int) -> Vectors:
    return np.asarray(np.sqrt(1 + np.arange(count, dtype=np.float32) / EARLY_WORDS), np.float32)
