"""From the best order to the order served: by activity, with exploration, or as a trial of another version."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import date
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from talentloop.schemas.decision import Trial
from talentloop.schemas.search import Query
from talentloop.serving.models.tenant_champion import Rival
from talentloop.serving.profiles.cards import Rows
from talentloop.serving.search.funnel import Funnel, Ranked
from talentloop.serving.search.rank.exploration import explore, interleave
from talentloop.serving.search.rank.ranking import Ranking
from talentloop.serving.search.trace import Trace


class Tried(NamedTuple):
    """Another version's part in a search."""

    of: Callable[[Rows], Awaitable[Trial]]
    """The record for these rows of the served ranking."""
    in_shadow: bool
    """It then ranks only when `of` is called, after the answer has gone, and so delays nobody."""


def seed_of(query: Query, version: str, day: date) -> int:
    """The same all day for one query and model, so that repeating a search repeats its order."""
    named = f"{query.model_dump_json(exclude_defaults=True)}|{version}|{day}"
    return int.from_bytes(blake2b(named.encode(), digest_size=8).digest())


async def served(funnel: Funnel, best: Ranked, rival: Rival | None, seed: int) -> tuple[Ranked, Tried | None]:
    """Nobody leaves their tier, and a list of applicants keeps its order."""
    fixed = bool(best.intent.applicants)
    if rival and rival.mode == "interleave" and not fixed:
        return await _interleaved(funnel, best, rival, seed)
    stages = best.ranking.stages
    ranked = best if fixed else _shuffled(best, explore(stages["final"], seed, stages["tier"]))
    if rival is None:
        return ranked, None

    async def shadow(rows: Rows) -> Trial:
        positions = await _positions(funnel, rival, ranked.ranking)
        return Trial(version=rival.model.version, mode="shadow", positions=positions[rows].tolist())

    return ranked, Tried(shadow, in_shadow=True)


def by_activity(best: Ranked) -> Ranked:
    """The most recently active first, within each tier."""
    active = np.nan_to_num(best.cards.fact("active_day"), nan=-np.inf)
    order = np.lexsort((-active, best.ranking.stages["tier"]))
    return replace(best, cards=best.cards.take(order), ranking=best.ranking.take(order))


async def _interleaved(funnel: Funnel, best: Ranked, rival: Rival, seed: int) -> tuple[Ranked, Tried]:
    positions = await _positions(funnel, rival, best.ranking)
    # Both orders are by tier, so a team can reach the next tier only once this one is used up.
    theirs = np.lexsort((positions, best.ranking.stages["tier"]))
    order, picked = interleave(np.arange(len(theirs)), theirs, seed)

    async def record(rows: Rows) -> Trial:
        return Trial(
            version=rival.model.version,
            mode="interleave",
            positions=positions[order][rows].tolist(),
            picked=[picked[row] for row in rows],
        )

    return _shuffled(best, order), Tried(record, in_shadow=False)


def _shuffled(best: Ranked, order: Rows) -> Ranked:
    """Scores stay in their places, so that they still fall down the page."""
    moved = (order != np.arange(len(order))).astype(np.float32)
    ranking = best.ranking.take(order).with_stages(score=best.ranking.stages["score"], moved=moved)
    return replace(best, cards=best.cards.take(order), ranking=ranking)


async def _positions(funnel: Funnel, rival: Rival, ranking: Ranking) -> Rows:
    """Where the rival puts each of the ranking's rows. Those that its fusion cut come last."""
    # Its timings and failures are not the search's.
    _, theirs = await funnel.rank(rival.model, Trace())
    places = {ref: place for place, ref in enumerate(theirs.refs.tolist())}
    keys = [places.get(ref, len(places)) for ref in ranking.refs.tolist()]
    return np.argsort(np.argsort(keys, kind="stable"))
