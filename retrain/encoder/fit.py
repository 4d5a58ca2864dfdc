"""The training loop."""

import logging
import random
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from talentloop.retrain.encoder.lessons import Lesson
from talentloop.retrain.encoder.student import Student

log = logging.getLogger(__name__)

TABLE_RATE = 0.1
NETWORK_RATE = 1e-3
DROPPED_PIECES = 0.2
SHARPNESS = 12.0
RANKING_WEIGHT = 0.3
SUM_WEIGHT = 0.3


def fit(
    student: Student,
    titles: Sequence[Lesson],
    passages: Sequence[Lesson],
    steps: int,
    rng: random.Random,
    cooling: float,
) -> None:
    """Titles learn through the network and as plain sums, which keeps passages in the same space.

    The rates fall to zero over the last `cooling` share of the steps.
    """
    optimiser = torch.optim.AdamW(student.network.parameters(), NETWORK_RATE, weight_decay=0.05, fused=True)
    for step in range(steps):
        share = min((step + 1) / 50, 1.0, (1 - step / steps) / cooling)
        optimiser.param_groups[0]["lr"] = NETWORK_RATE * share
        texts, wanted = zip(*(lesson.draw(rng) for lesson in [*titles, *passages]), strict=True)
        flat = [text for drawn in texts for text in drawn]
        count, targets = sum(lesson.count for lesson in titles), torch.cat(wanted)
        read, summed = student.encode(flat[:count], flat[count:], DROPPED_PIECES)
        misses = 1 - (summed * targets).sum(1)
        title_loss = _distance(read, targets[:count])
        loss = title_loss + (SUM_WEIGHT * misses[:count].sum() + misses[count:].sum()) / count
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        student.update_table(TABLE_RATE * share)
        if step % 500 == 0:
            log.info("step %d of %d: loss %.3f", step, steps, loss.item())


def _distance(vectors: Tensor, targets: Tensor) -> Tensor:
    """Be near the target, and rank the batch's other targets as it does."""
    wanted = (SHARPNESS * targets @ targets.T).softmax(1)
    ranking = cross_entropy(SHARPNESS * vectors @ targets.T, wanted)
    return 1 - (vectors * targets).sum(1).mean() + RANKING_WEIGHT * ranking
