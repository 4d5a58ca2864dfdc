"""Small, seeded departures from the best order, from which training learns what position alone does."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

NEAR_TIE = 0.02
"""No one is moved past a person whose final score is more than this above theirs."""
LARGEST_RUN = 8


def explore(
    scores: NDArray[np.floating], seed: int, tiers: NDArray[np.floating] | None = None
) -> NDArray[np.intp]:
    """Shuffle each short run of near-ties in a ranking by tier, then by descending score.

    Returns, for each position, the row to put there. No run reaches from one tier into the next.
    """
    if tiers is not None:
        scores = scores - 2.0 * np.unique(tiers, return_inverse=True)[1]
    reach = np.searchsorted(-scores, NEAR_TIE - scores, side="right").tolist()
    sizes, start = [], 0
    while start < len(reach):
        # Runs are shortest at the top, where a place is worth most.
        size = max(1, min(reach[start] - start, 3 + start // 3, LARGEST_RUN))
        sizes.append(size)
        start += size
    runs = np.repeat(np.arange(len(sizes)), np.array(sizes, np.intp))
    return np.argsort(runs + np.random.default_rng(seed % 2**64).random(len(runs)), kind="stable")


def interleave(
    champion: Sequence[int] | NDArray[np.intp], challenger: Sequence[int] | NDArray[np.intp], seed: int
) -> tuple[NDArray[np.intp], list[bool | None]]:
    """Team-draft two orders of the same rows.

    Returns the rows in their new order, and for each position whether the challenger picked it. A row that
    both would have picked next is neither's, since a click on it says nothing about them.
    """
    coin = random.Random(seed)
    teams = (np.asarray(champion).tolist(), np.asarray(challenger).tolist())
    cursors, picks = [0, 0], [0, 0]
    picked: dict[int, bool | None] = {}
    while len(picked) < len(teams[0]):
        for team in (0, 1):
            while teams[team][cursors[team]] in picked:
                cursors[team] += 1
        wanted = (teams[0][cursors[0]], teams[1][cursors[1]])
        if wanted[0] == wanted[1]:
            picked[wanted[0]] = None
            continue
        team = int(coin.random() < 0.5 if picks[0] == picks[1] else picks[1] < picks[0])
        picked[wanted[team]] = bool(team)
        picks[team] += 1
    return np.fromiter(picked, np.intp, len(picked)), list(picked.values())
