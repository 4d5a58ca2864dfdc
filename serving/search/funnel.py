"""The funnel: retrieve, fuse, L1, L2."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from talentloop.infra.opensearch.client import Json
from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.infra.settings.serving import FunnelSettings
from talentloop.serving.llm.enrichment import Enrichment
from talentloop.serving.models.version import Model
from talentloop.serving.profiles.cards import Cards, Column, day_of
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.rank import l2_input
from talentloop.serving.search.rank.features import Past, Pool, feature_columns
from talentloop.serving.search.rank.fusion import INPUTS
from talentloop.serving.search.rank.outcomes import Outcomes
from talentloop.serving.search.rank.ranking import Ranking
from talentloop.serving.search.retrieve.retrieval import Retrieved, retrieve
from talentloop.serving.search.trace import Trace
from talentloop.serving.text.cross_encoder import phrase_encoder


@dataclass(frozen=True)
class Funnel:
    """One search's way through the stages."""

    intent: Intent
    index: SearchIndex
    outcomes: Outcomes
    enrichment: Enrichment
    depth: FunnelSettings
    now: datetime
    trace: Trace

    async def retrieve(self, model: Model, hard: Sequence[Json]) -> Retrieved:
        with self.trace.timed("retrieve"):
            return await retrieve(self.intent, hard, self.index, model.encoder, self.enrichment, self.depth)

    async def rank(self, model: Model, found: Retrieved) -> tuple[Cards, Ranking]:
        """Everyone who survives fusion, best first."""
        with self.trace.timed("fuse"):
            fused = model.fuse(*(found.columns[name] for name in INPUTS))
            kept = found.cards.best_first(np.where(found.protected, np.inf, fused))[: found.keep]
            cards = found.cards.take(kept)
        with self.trace.timed("l1"):
            columns = {name: column[kept] for name, column in found.columns.items()}
            pool = Pool(cards, columns, day_of(self.now), await self._past(cards, model))
            features = feature_columns(self.intent, pool)
            l1 = model.l1(features)
        with self.trace.timed("l2"):
            l2 = await self._l2(model, cards, l1)
        final = model.blend(l1, l2)
        if found.related:
            final = await self._llm(found, cards, final)
        order = cards.best_first(final)
        stages = {"fused": fused[kept], "l1": l1, "l2": l2, "final": final, "propensity": np.ones_like(final)}
        return cards.take(order), Ranking(cards.refs, features, stages).take(order)

    def quietly(self) -> "Funnel":
        """For a challenger, whose timings and failures are not the search's."""
        return replace(self, trace=Trace())

    async def _past(self, cards: Cards, model: Model) -> Past | None:
        with self.trace.optional("outcomes"):
            # Similar jobs are judged by the shipped encoder, so that promoting another forgets nothing.
            history = await self.outcomes.history(phrase_encoder().titles([self.intent.wanted])[0], cards.ids)
            hired = Cards.unpack(await self.index.cards("id", history.hired), model.encoder.dim)
            weights = history.hired_weights[[history.hired.index(key) for key in hired.ids]]
            return Past(history.contacts, history.replies, hired.profile_vectors, weights)
        return None

    async def _l2(self, model: Model, cards: Cards, l1: Column) -> Column:
        scores = np.full(len(cards), np.nan, np.float32)
        finalists = cards.best_first(l1)[: self.depth.l2]
        if (asked := self.intent.asked) and len(finalists):
            digests = [l2_input.digest(asked, cards.words(row)) for row in finalists]
            # Whatever goes wrong in a text model, L1's order is still a good answer.
            with self.trace.optional("l2", Exception):
                async with asyncio.timeout(self.depth.l2_timeout_ms / 1000):
                    scores[finalists] = await asyncio.to_thread(model.l2.score, asked, digests)
        return scores

    async def _llm(self, found: Retrieved, cards: Cards, scores: Column) -> Column:
        assert found.related
        order = cards.best_first(scores)
        with self.trace.timed("llm"):
            reranked = await self.enrichment.rerank(found.related, cards.take(order), scores[order])
        self.trace.degraded.update(found.related.degraded)
        return np.asarray(reranked[np.argsort(order)], np.float32)
