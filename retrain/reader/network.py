"""The tagger's network, and its export to ONNX."""

import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from talentloop.serving.profiles.resume.decoding import BEGINS
from talentloop.serving.profiles.resume.tagger import HAS_FIELDS, OPENS, WORTH_READING
from talentloop.serving.profiles.resume.tokens import FEATURES

NARROW, WIDE = 48, 64


class BothWays(nn.Module):  # type: ignore[misc]
    """An LSTM in each direction, over one résumé or over several that lie end to end."""

    def __init__(self) -> None:
        super().__init__()
        self.onward, self.back = nn.LSTM(WIDE, WIDE), nn.LSTM(WIDE, WIDE)
        self.out = nn.Linear(2 * WIDE, WIDE)
        for lstm in (self.onward, self.back):
            # Forget gates that start open let it learn from far away early on.
            nn.init.constant_(lstm.get_parameter("bias_hh_l0")[WIDE : 2 * WIDE], 1)

    def forward(self, x: Tensor, resumes: Tensor | None) -> Tensor:
        if resumes is None:
            onward, back = self.onward(x[:, None])[0][:, 0], self.back(x.flip(0)[:, None])[0][:, 0].flip(0)
        else:
            lengths = torch.bincount(resumes)
            places = torch.arange(len(x)) - (lengths.cumsum(0) - lengths)[resumes]
            padded = x.new_zeros(int(lengths.max()), len(lengths), WIDE)
            onward, back = (
                lstm(padded.index_put((at, resumes), x))[0][at, resumes]
                for lstm, at in ((self.onward, places), (self.back, lengths[resumes] - 1 - places))
            )
        return x + torch.relu(self.out(torch.cat([onward, back], 1)))


class Neighbours(nn.Module):  # type: ignore[misc]
    """Adds to each row what it makes of the rows beside it."""

    def __init__(self, width: int, step: int = 1) -> None:
        super().__init__()
        self.step, self.mix = step, nn.Linear(3 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        edge = x.new_zeros(self.step, x.shape[1])
        padded = torch.cat([edge, x, edge])
        return x + torch.relu(self.mix(torch.cat([padded[: -2 * self.step], x, padded[2 * self.step :]], 1)))


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, features: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(features, NARROW) / 10, requires_grad=False)
        self.table[0] = 0
        self.words = Neighbours(NARROW)
        self.line_in, self.lines, self.near_lines = nn.Linear(4 * NARROW, WIDE), BothWays(), Neighbours(WIDE)
        self.line_out = nn.Linear(WIDE, OPENS + 1)
        self.token_in, self.context = nn.Linear(NARROW, WIDE), nn.Linear(WIDE, WIDE)
        self.tokens, self.near_tokens = BothWays(), Neighbours(WIDE)
        self.token_out = nn.Linear(WIDE, BEGINS + 1)

    def forward(self, rows: Tensor, counts: Tensor, owners: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For one résumé: its lines' scores, which lines were read on, and their tokens' scores."""
        return self.read(self.table[rows.T].float().sum(0), counts, owners)

    def read(
        self,
        x: Tensor,
        counts: Tensor,
        owners: Tensor,
        resumes: Tensor | None = None,
        also: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """`owners` is each token's line, and `resumes` each line's résumé. Training reads the lines of `also` too."""
        x = self.words(x)
        ends = counts.cumsum(0)
        starts, sums = ends - counts, x.cumsum(0)
        pooled = (sums[ends - 1] - sums[starts]) / counts[:, None].float().sqrt()
        lines = self.line_in(torch.cat([pooled, x[starts], x[starts + 1], x[ends - 1]], 1))
        lines = self.near_lines(self.lines(lines, resumes))
        of_lines = self.line_out(lines)
        # An LSTM needs something to read, so the first line is always chosen.
        chosen = (of_lines[:, HAS_FIELDS] > WORTH_READING) | (starts == 0)
        chosen = chosen if also is None else chosen | also
        kept = chosen[owners].nonzero()[:, 0]
        hidden = self.token_in(x[kept]) + self.context(lines)[owners[kept]]
        hidden = self.near_tokens(self.tokens(hidden, None if resumes is None else resumes[owners[kept]]))
        return of_lines, chosen, self.token_out(hidden)

    def export(self, path: Path) -> None:
        self.table.data = self.table.half()
        counts = torch.tensor([3, 4, 5])
        given = torch.ones(12, FEATURES, dtype=torch.int32), counts, torch.arange(3).repeat_interleave(counts)
        inputs, outputs = ["rows", "counts", "owners"], ["of_lines", "chosen", "of_tokens"]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            torch.onnx.export(
                self.eval(),
                given,
                path,
                input_names=inputs,
                output_names=outputs,
                dynamic_axes={name: {0: f"{name}_length"} for name in inputs + outputs},
                opset_version=18,
                dynamo=False,
            )
