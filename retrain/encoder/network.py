"""The part of the encoder that reads a title's word vectors in context."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, pad

DIM = 256


class TitleNetwork(nn.Module):  # type: ignore[misc]
    """Each word sees its neighbours and the whole title, and decides how much it counts.

    Titles are packed end to end, with no padding. Untrained, the network is the mean of the words.
    """

    def __init__(self, dim: int) -> None:
        super().__init__()
        hidden = 2 * dim
        self.norm = nn.LayerNorm(dim)
        self.word = nn.Linear(dim, hidden)
        self.neighbours = nn.Linear(dim, dim, bias=False)
        self.title = nn.Linear(dim, hidden, bias=False)
        self.ends = nn.Linear(2, hidden, bias=False)
        self.gate = nn.Linear(hidden, 1)
        self.pooled = nn.Linear(dim, hidden)
        self.out = nn.Linear(2 * hidden, dim)
        for layer in (self.gate, self.out):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, words: Tensor, owners: Tensor, lengths: Tensor) -> Tensor:
        """`words` is [words, dim], `owners` names each word's title, `lengths` counts each title's words."""

        def mean(values: Tensor) -> Tensor:
            total = values.new_zeros(lengths.shape[0], values.shape[1])
            return total.scatter_add(0, owners[:, None].expand_as(values), values) / lengths[:, None]

        joined = (owners[1:] == owners[:-1]).to(words.dtype)[:, None]
        normed = self.norm(words)
        to_next, to_previous = self.neighbours(normed).chunk(2, dim=1)
        around = torch.cat(
            [pad(to_next[:-1] * joined, (0, 0, 1, 0)), pad(to_previous[1:] * joined, (0, 0, 0, 1))], dim=1
        )
        inside = torch.cat([pad(joined, (0, 0, 1, 0)), pad(joined, (0, 0, 0, 1))], dim=1)
        context = self.title(self.norm(mean(words))).index_select(0, owners) + self.ends(inside)
        hidden = gelu(self.word(normed) + context + torch.cat([around, torch.zeros_like(around)], dim=1))
        gates = 2 * torch.sigmoid(self.gate(hidden).float())
        pooled = self.norm.weight.shape[0] ** 0.5 * nn.functional.normalize(mean(words * gates), dim=1)
        features = torch.cat([mean(hidden.float()), gelu(self.pooled(pooled)).float()], dim=1)
        result: Tensor = pooled + self.out(features)
        return result
