"""The encoder in trainable form: it is read from, and written to, the folder that `OwnEncoder` serves."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from talentloop.retrain.encoder.network import DIM, TitleNetwork
from talentloop.retrain.encoder.onnx_file import export, restore
from talentloop.serving.text.folder import FORMAT, description
from talentloop.serving.text.words import SPARE_ROWS, piece_rows

Words = Sequence[str]
FIRST_SIZE = 0.1
SALIENCE_PACE = 4.0


class Student:
    """A piece table and a title network. Only the rows that a batch uses are updated, by row-wise Adagrad."""

    def __init__(self, pieces: list[str], table: Tensor | None = None) -> None:
        self.pieces = pieces
        self.table = FIRST_SIZE * torch.randn(SPARE_ROWS + len(pieces), DIM + 1) if table is None else table
        self.network = TitleNetwork(self.table.shape[1] - 1)
        self._vocabulary = {piece: row for row, piece in enumerate(pieces, SPARE_ROWS)}
        self._rows: dict[str, NDArray[np.int64]] = {}
        self._squares = torch.zeros(len(self.table))
        self._pending: list[tuple[csr_matrix, Tensor]] = []

    @classmethod
    def load(cls, folder: Path) -> "Student":
        table = np.load(folder / "pieces.npy") * np.load(folder / "scales.npy")[:, None]
        student = cls(description(folder / "encoder.json")["pieces"], torch.from_numpy(table))
        restore(student.network, folder / "model.onnx")
        return student

    def save(self, folder: Path) -> None:
        """Each row is stored as bytes with its own scale, so no text's vector depends on another's."""
        folder.mkdir(parents=True, exist_ok=True)
        scales = self.table.abs().amax(1).clamp(min=1e-8) / 127
        np.save(folder / "pieces.npy", (self.table / scales[:, None]).round().to(torch.int8).numpy())
        np.save(folder / "scales.npy", scales.numpy())
        about = json.dumps(
            {"format": FORMAT, "pieces": self.pieces}, ensure_ascii=False, separators=(",", ":")
        )
        (folder / "encoder.json").write_text(about + "\n", encoding="utf-8")
        with torch.no_grad():
            words, owners, lengths = self._packed([["a", "b"], ["c", "d", "e"]], 0)
        export(
            self.network,
            {"words": words[:, :-1], "owners": owners, "lengths": lengths},
            folder / "model.onnx",
        )

    def encode(
        self, titles: Sequence[Words], passages: Sequence[Words] = (), drop: float = 0
    ) -> list[Tensor]:
        """Unit vectors of the titles through the network, and of titles and passages as plain sums of words.

        No text may be empty. `drop` is the share of pieces left out, which teaches the others to stand in.
        """
        words, owners, lengths = self._packed([*titles, *passages], drop)
        words, salience = words.split(words.shape[1] - 1, dim=1)
        sums = words.new_zeros(len(lengths), words.shape[1]).index_add(0, owners, words * salience.sigmoid())
        count = sum(map(len, titles))
        if not count:
            return [sums[:0], normalize(sums, dim=1)]
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            read = self.network(words[:count], owners[:count], lengths[: len(titles)])
        return [normalize(read.float(), dim=1), normalize(sums, dim=1)]

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def update_table(self, rate: float, floor: float = 1e-12) -> None:
        """Apply the gradients that `backward` left; those whose squares stay under `floor` move rows little."""
        for bags, vectors in self._pending:
            used, columns = np.unique(bags.indices, return_inverse=True)
            by_piece = csr_matrix((bags.data, columns, bags.indptr), (bags.shape[0], len(used))).T.tocsr()
            gradient, rows = _sum_rows(by_piece, vectors.grad), torch.from_numpy(used).long()
            squares = self._squares[rows] + gradient.norm(dim=1).square() / gradient.shape[1]
            self._squares[rows] = squares
            steps = (-rate * (squares + floor).rsqrt()).masked_fill(rows < SPARE_ROWS, 0)
            gradient[:, -1] *= SALIENCE_PACE
            self.table.index_add_(0, rows, gradient.mul_(steps[:, None]))
        self._pending.clear()

    def _packed(self, texts: Sequence[Words], drop: float) -> tuple[Tensor, Tensor, Tensor]:
        places: dict[str, int] = {}
        order = torch.tensor([places.setdefault(word, len(places)) for text in texts for word in text])
        for word in places.keys() - self._rows.keys():
            self._rows[word] = np.array(piece_rows(word, self._vocabulary))
        rows = [self._rows[word] for word in places]
        sizes = np.array([len(row) for row in rows])
        weights = np.repeat(sizes**-0.5, sizes).astype(np.float32)
        if drop:
            # A word of one piece has nothing to stand in for it.
            kept = torch.rand(len(weights)).numpy() >= drop
            weights = np.where(weights == 1, 1, weights * kept / (1 - drop)).astype(np.float32)
        bags = csr_matrix(
            (weights, np.concatenate(rows), np.r_[0, sizes.cumsum()]), (len(rows), len(self.table))
        )
        bags.eliminate_zeros()
        vectors = _sum_rows(bags, self.table)
        if torch.is_grad_enabled():
            self._pending.append((bags, vectors.requires_grad_()))
        lengths = torch.tensor([len(text) for text in texts])
        return vectors.index_select(0, order), torch.repeat_interleave(lengths), lengths


def _sum_rows(weights: csr_matrix, rows: Tensor) -> Tensor:
    """`weights @ rows`, several times faster than SciPy's or PyTorch's sparse product."""
    indices, offsets = torch.from_numpy(weights.indices), torch.from_numpy(weights.indptr[:-1])
    return embedding_bag(
        indices, rows, offsets, mode="sum", per_sample_weights=torch.from_numpy(weights.data)
    )
