"""BM25 and HNSW in parallel, both under the hard filters, joined into one table."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from talentloop.infra.opensearch.client import Json
from talentloop.infra.opensearch.search_index import Hits, SearchIndex
from talentloop.infra.settings.serving import FunnelSettings
from talentloop.serving.llm.enrichment import Enrichment, Related
from talentloop.serving.profiles.cards import REF_CHARACTERS, Cards, Column
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.rank.ranking import ranks
from talentloop.serving.search.retrieve import clauses
from talentloop.serving.text.encoder import Encoder, known


@dataclass(frozen=True)
class Retrieved:
    cards: Cards
    columns: dict[str, Column]
    """Each retriever's score and rank. NaN where it missed the person, but for `cosine`."""
    keep: int
    """How many go on to L1."""
    protected: NDArray[np.bool_]
    """Those found by an LLM's description of their title, who go on whatever fusion says."""
    related: Related | None


async def retrieve(
    intent: Intent,
    hard: Sequence[Json],
    index: SearchIndex,
    encoder: Encoder,
    enrichment: Enrichment,
    settings: FunnelSettings,
) -> Retrieved:
    # A job's own applicants are all ranked, however many they are.
    depth = max(settings.retrieve, intent.applicants)

    async def by_words() -> Hits:
        clause = clauses.lexical(intent.query.text or "", intent.preferences)
        return await index.match(clause, hard, depth) if clause else Hits([], [])

    async def by_vector() -> list[str]:
        if intent.vector.any():
            return (await index.nearest(intent.vector, hard, depth)).cards
        return await index.latest(hard, depth)

    semantic, lexical, related = await asyncio.gather(
        by_vector(), by_words(), enrichment.related(intent.wanted, index.name, encoder, hard)
    )
    packed, (lexical_rows, semantic_rows) = _union(lexical.cards, semantic)
    cards = Cards.unpack(packed, encoder.dim)
    if related:
        cards = cards.with_others(related.cards)

    def spread(rows: list[int], values: Sequence[float] | Column) -> Column:
        column = np.full(len(cards), np.nan, np.float32)
        column[rows] = values
        return column

    bm25 = spread(lexical_rows, lexical.scores)
    # Row by row, so that equal profiles tie exactly. The index's own scores are only near it.
    cosine = known(np.vecdot(cards.profile_vectors, intent.vector))
    columns = {
        "bm25": bm25 / (max(lexical.scores, default=0) or 1),
        "bm25_rank": ranks(bm25),
        "cosine": cosine,
        "vector_rank": ranks(spread(semantic_rows, cosine[semantic_rows])),
        "description_match": related.match(cards) if related else spread([], []),
    }
    protected = np.isin(cards.refs, related.cards.refs if related else [])
    return Retrieved(cards, columns, max(settings.fused, intent.applicants), protected, related)


def _union(*lists: list[str]) -> tuple[list[str], list[list[int]]]:
    """Each person once, also one updated between two requests, and the rows at which each list's people are."""
    refs = [[card[:REF_CHARACTERS] for card in cards] for cards in lists]
    by_ref = dict(zip(chain(*refs), chain(*lists), strict=True))
    rows = dict(zip(by_ref, count()))
    return list(by_ref.values()), [list(map(rows.__getitem__, each)) for each in refs]
