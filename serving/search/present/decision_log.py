"""The record of a served page, and its way to Kafka."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel

from talentloop.infra.clients import Clients
from talentloop.schemas import limits
from talentloop.schemas.decision import Decision
from talentloop.serving.profiles.cards import Cards, Rows
from talentloop.serving.search.present.cursors import Context
from talentloop.serving.search.present.page import Page
from talentloop.serving.search.rank.ranking import Ranking
from talentloop.serving.search.trace import Trace

TOP_ROWS = 40
DEEP_ROWS = 20
"""Sampled from the rest: a model trained on the top alone misranks the others."""
APPLICANT_ROWS = 1000
"""In place of that sample where a job's own applicants are ranked, so that an audit can count every one."""
QUERY_BYTES = 16_000
"""A longer query, or a job's longer filters, is logged in part."""
PATIENCE_SECONDS = 1
"""How long an answer waits for Kafka to confirm its record. The attempt goes on afterwards."""
_CUTS = ((4000, 100), (1000, 20), (limits.ID_CHARACTERS, 3))
"""Characters of each text and items of each list, tried in turn."""
Record = TypeVar("Record", bound=BaseModel)


@dataclass(frozen=True)
class Asker:
    tenant: str
    actor: str | None
    key: str | None
    at: datetime


class DecisionLog:
    def __init__(self, clients: Clients) -> None:
        self._clients = clients
        self._sending: set[asyncio.Task[None]] = set()

    async def record(self, making: Awaitable[Decision], trace: Trace, *, wait: bool = True) -> None:
        async def send() -> None:
            with trace.optional("decision_log"):
                made = await making
                topic = self._clients.settings.topics.decisions
                await self._clients.publisher.publish(
                    [(topic, made.search_id, made.model_dump_json().encode())]
                )

        task = asyncio.create_task(send())
        self._sending.add(task)
        task.add_done_callback(self._sending.discard)
        if wait:
            with trace.optional("decision_log"):
                await asyncio.wait_for(asyncio.shield(task), PATIENCE_SECONDS)

    async def flush(self) -> None:
        await asyncio.gather(*self._sending, return_exceptions=True)


def unseen_rows(ranked: int, after: int, seed: int, *, applicants: bool) -> Rows:
    """The rows to log beside a first page that ends before position `after`."""
    top_end = min(max(TOP_ROWS, after), ranked)
    count = min(APPLICANT_ROWS if applicants else DEEP_ROWS, ranked - top_end)
    deep = np.random.default_rng(seed).choice(ranked - top_end, count, replace=False)
    return np.concatenate([np.arange(after, top_end), np.sort(deep) + top_end])


def decision(
    context: Context, ranking: Ranking, rows: Rows, cards: Cards, page: Page, asker: Asker, trace: Trace
) -> Decision:
    """`cards` follow `rows`, which start with those of the page."""
    logged = ranking.take(rows)
    shared = {name: value for name, value in context if name in Decision.model_fields}
    query, job_filters = bounded(context.query), context.job_filters and bounded(context.job_filters)
    return Decision(
        **shared | vars(asker) | {"query": query, "job_filters": job_filters},
        shortened=query is not context.query or job_filters is not context.job_filters,
        offset=page.start,
        degraded=sorted(trace.degraded),
        ranked=len(ranking),
        shown=len(page.rows),
        candidates=cards.ids,
        positions=rows.tolist(),
        scores=logged.stages["final"].tolist(),
        tiers=np.searchsorted(np.union1d(ranking.stages["tier"], 0), logged.stages["tier"]).tolist(),
        l2_scores=[None if score != score else score for score in logged.stages["l2"].tolist()],
        feature_names=list(logged.features),
        features=np.stack(list(logged.features.values()), axis=1).astype("<f4").tobytes(),
    )


def bounded(record: Record) -> Record:
    """The record itself if it is small enough, or else a copy with its texts and lists cut."""
    for characters, items in _CUTS:
        if len(record.model_dump_json(exclude_defaults=True).encode()) <= QUERY_BYTES:
            break
        record = _cut(record, characters, items)
    return record


def _cut(value: Any, characters: int, items: int) -> Any:
    match value:
        case BaseModel():
            # Erasure finds a page by its example people, so they all stay.
            fields = {name: _cut(one, characters, items) for name, one in value if name != "like"}
            return value.model_copy(update=fields)
        case dict():
            return {
                key[:characters]: _cut(one, characters, items) for key, one in list(value.items())[:items]
            }
        case list():
            return [_cut(one, characters, items) for one in value[:items]]
    return value[:characters] if isinstance(value, str) else value
