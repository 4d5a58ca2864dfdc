"""Ranking, as a pure function of an intent, cards, a model and a time. It logs nothing and knows no client.

`rank` is the whole of it. A live search calls the stages one by one, so that it can give L2 a deadline.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Protocol, Self

import numpy as np

from talentloop.serving.profiles.cards import Cards, Column, Rows, day_of
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.rank import judge, l2_input, settling
from talentloop.serving.search.rank.features import Pool, feature_columns
from talentloop.serving.search.rank.fusion import INPUTS
from talentloop.serving.search.rank.judge import Mask
from talentloop.serving.search.rank.ranking import Ranking, ranks
from talentloop.serving.text.encoder import known


class Ranker(Protocol):
    """What ranking needs of a model version."""

    @property
    def manifest(self) -> Any: ...
    @property
    def l2(self) -> Any: ...
    def fuse(self, bm25: Column, bm25_rank: Column, cosine: Column, vector_rank: Column) -> Column: ...
    def l1(self, features: Mapping[str, Column]) -> Column: ...
    def blend(self, l1: Column, l2: Column) -> Column: ...


@dataclass(frozen=True)
class Retrieved:
    """Everyone whom some retriever found."""

    cards: Cards
    bm25: Column
    """NaN where the words missed the person."""
    by_vector: Mask
    protected: Mask
    """Those who go on whatever fusion says, such as the people near the job."""
    whole: bool = False
    """Whether everyone who meets the musts is known to be among them."""
    columns: dict[str, Column] = field(default_factory=dict)
    """What else the index said of each person."""

    def with_others(self, more: Cards) -> Self:
        """Adds these people, and protects them."""
        cards = self.cards.with_others(more)
        added = (0, len(cards) - len(self.cards))
        return replace(
            self,
            cards=cards,
            bm25=np.pad(self.bm25, added, constant_values=np.nan),
            by_vector=np.pad(self.by_vector, added),
            protected=np.pad(self.protected, added) | np.isin(cards.refs, more.refs),
            columns={name: np.pad(one, added, constant_values=np.nan) for name, one in self.columns.items()},
        )


def rank(intent: Intent, pool: Pool, model: Ranker, depth: int) -> tuple[Cards, Ranking]:
    """Everyone in the pool, best first. L2 scores the first `depth`."""
    return blend(pool.cards, l2(intent, pool.cards, l1(intent, pool, model), model, depth), model)


def judged(intent: Intent, found: Retrieved, now: datetime) -> Pool:
    """The people with each retriever's score and rank, and how they meet the requirements."""
    cards, day = found.cards, day_of(now)
    # Row by row, so that equal profiles tie exactly. The index's own scores are only near it.
    cosine = known(np.vecdot(cards.profile_vectors, intent.vector))
    columns = {
        "bm25": found.bm25 / (np.nanmax(found.bm25, initial=0) or np.float32(1)),
        "bm25_rank": ranks(found.bm25),
        "cosine": cosine,
        "vector_rank": ranks(np.where(found.by_vector, cosine, np.nan)),
        "description_match": np.full(len(cards), np.nan, np.float32),
        **found.columns,
    }
    return Pool(cards, columns | judge.columns(intent, cards, columns, day), day, None)


def unretrieved(
    intent: Intent, cards: Cards, now: datetime, columns: Mapping[str, Column] | None = None
) -> Pool:
    """`judged`, for people who came from no retriever, and so have no BM25. `columns` are `judge.phrase_columns`."""
    everyone, unknown = np.ones(len(cards), bool), np.full(len(cards), np.nan, np.float32)
    return judged(intent, Retrieved(cards, unknown, everyone, everyone, columns=dict(columns or {})), now)


def fuse(pool: Pool, protected: Mask, model: Ranker, depth: int) -> Pool:
    """The first `depth` people: those who qualify, then the protected, each by fusion's score."""
    precedence = np.where(pool.retrieval["tier"] == 0, 0, 2) - protected
    kept = pool.cards.best_first(_fused(pool, model), precedence)[:depth]
    columns = {name: column[kept] for name, column in pool.retrieval.items()}
    return replace(pool, cards=pool.cards.take(kept), retrieval=columns)


def l1(intent: Intent, pool: Pool, model: Ranker) -> Ranking:
    """In the pool's order."""
    features = feature_columns(intent, pool, model.manifest.features)
    verdicts = map(judge.verdict_name, range(len(intent.requirements)))
    stages = {name: pool.retrieval[name] for name in ("tier", "fit", *verdicts)}
    if model.manifest.orders_the_rest:  # those who meet every must still come first
        stages["tier"] = np.sign(stages["tier"])
    stages |= {"fused": _fused(pool, model), "l1": model.l1(features)}
    return Ranking(pool.cards.refs, features, stages)


def l2(intent: Intent, cards: Cards, scored: Ranking, model: Ranker, depth: int) -> Ranking:
    """Scores L1's finalists, and settles the tiers of those among them who miss a must."""
    scores, tier = np.full(len(cards), np.nan, np.float32), scored.stages["tier"]
    finalists = cards.best_first(scored.stages["l1"], tier)[:depth]
    if intent.asked and len(finalists):
        scores[finalists] = l2_input.scores(model.l2, intent, cards.take(finalists))
    missing = finalists[tier[finalists] > 0]
    if len(missing) and not model.manifest.orders_the_rest:
        verdicts = {name: column[missing] for name, column in scored.stages.items()}
        if (settled := settling.tiers(intent, cards.take(missing), verdicts)) is not None:
            # Near misses that L2 did not read stay behind those that it did.
            tier = np.where(tier > 0, tier + settled.max(), tier)
            tier[missing] = settled
    return scored.with_stages(l2=scores, tier=tier)


def l2_blocks(model: Ranker) -> bool:
    """Whether L2 runs a network, which needs a thread and a deadline. The shipped L2 does not."""
    return not l2_input.is_shipped(model.l2)


def blend(cards: Cards, scored: Ranking, model: Ranker) -> tuple[Cards, Ranking]:
    """`scored` comes from `l2`, or from `l1` where L2 did not run."""
    l2_scores = scored.stages.get("l2", np.full(len(cards), np.nan, np.float32))
    return ordered(cards, scored.with_stages(l2=l2_scores), model.blend(scored.stages["l1"], l2_scores))


def ordered(cards: Cards, ranking: Ranking, final: Column) -> tuple[Cards, Ranking]:
    """By tier, whatever the model says, and by its final score within a tier."""
    tiers, band = np.unique(ranking.stages["tier"], return_inverse=True)
    # Each tier has its own band of scores, so that they fall down the page.
    score = ((len(tiers) - 1 - band + final) / len(tiers)).astype(np.float32)
    order: Rows = cards.best_first(final, band)
    return cards.take(order), ranking.with_stages(final=final, score=score, moved=np.zeros_like(final)).take(
        order
    )


def _fused(pool: Pool, model: Ranker) -> Column:
    return model.fuse(*(pool.retrieval[name] for name in INPUTS))
