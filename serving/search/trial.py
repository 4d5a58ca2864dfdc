"""From the best order to the order served: exploration, or a trial of the challenger."""

from dataclasses import replace
from datetime import date
from hashlib import blake2b

import numpy as np

from talentloop.schemas.search import Query
from talentloop.serving.profiles.cards import Cards, Rows
from talentloop.serving.search.present.decision_log import Tried
from talentloop.serving.search.rank.exploration import explore, interleave
from talentloop.serving.search.rank.ranking import Ranking


def seed_of(query: Query, version: str, day: date) -> int:
    """The same all day for one query and model, so that repeating a search repeats its order."""
    named = f"{query.model_dump_json(exclude_defaults=True)}|{version}|{day}"
    return int.from_bytes(blake2b(named.encode(), digest_size=8).digest())


def explored(cards: Cards, ranking: Ranking, seed: int) -> tuple[Cards, Ranking]:
    order, propensities = explore(ranking.stages["final"], seed)
    shuffled = ranking.take(order)
    return cards.take(order), replace(shuffled, stages=shuffled.stages | {"propensity": propensities})


def interleaved(
    cards: Cards, ranking: Ranking, rival: Ranking, version: str, seed: int
) -> tuple[Cards, Ranking, Tried]:
    positions = positions_in(rival, ranking)
    order, picked = interleave(np.arange(len(ranking)), np.argsort(positions), seed)
    return cards.take(order), ranking.take(order), Tried(version, positions[order], picked)


def positions_in(rival: Ranking, ranking: Ranking) -> Rows:
    """Where the rival puts each of the ranking's rows. Those that its fusion cut come last."""
    places = {ref: place for place, ref in enumerate(rival.refs.tolist())}
    keys = [places.get(ref, len(places)) for ref in ranking.refs.tolist()]
    return np.argsort(np.argsort(keys, kind="stable"))
