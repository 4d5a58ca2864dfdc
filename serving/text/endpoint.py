"""An encoder behind an OpenAI-compatible embeddings endpoint."""

import hashlib

import numpy as np

from talentloop.infra.llm.client import Embeddings, Unusable
from talentloop.infra.settings.text import TextSettings
from talentloop.schemas.errors import Unavailable
from talentloop.serving.text.encoder import Vectors
from talentloop.serving.text.hub_base import PrefixedEncoder, conventions

BATCH_TEXTS = 32
"""The least that a common server takes by default."""
_PLAIN = "engineer"


class EndpointEncoder(PrefixedEncoder):
    """Every call, the constructor too, blocks on the network and raises `Unavailable` when that fails."""

    def __init__(self, text: TextSettings) -> None:
        use = conventions(text.encoder or "", {}, text)
        super().__init__(use["query_prefix"], use["passage_prefix"])
        self._endpoint = Embeddings(text)
        self.dim = len(self._endpoint.embed([_PLAIN])[0])
        # Without the address: one model gives the same vectors wherever it is served.
        space = (text.encoder, self.dim, use["query_prefix"], use["passage_prefix"])
        self.id = hashlib.sha256(repr(space).encode()).hexdigest()[:12]

    def _embed(self, prefix: str, texts: list[str]) -> Vectors:
        vectors = np.empty((len(texts), self.dim), np.float32)
        for start in range(0, len(texts), BATCH_TEXTS):
            rows = self._rows([prefix + text for text in texts[start : start + BATCH_TEXTS]])
            if any(len(row) != self.dim for row in rows):
                raise Unavailable(
                    f"The embeddings endpoint no longer gives {self.dim} dimensions. Serve the same model "
                    "there, or name the new one in `text.encoder`."
                )
            vectors[start : start + BATCH_TEXTS] = rows
        return vectors

    def _rows(self, texts: list[str]) -> list[list[float]]:
        """A text that the endpoint refuses however short, while it takes others, counts as one without words."""
        try:
            return self._endpoint.embed(texts)
        except Unusable:
            self._endpoint.embed([_PLAIN])
        return [row for text in texts for row in self._rows([text])] if len(texts) > 1 else [[0.0] * self.dim]
