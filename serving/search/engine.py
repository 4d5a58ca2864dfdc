"""The one search engine, behind HTTP, the command line and the queries topic."""

import asyncio
from collections.abc import Awaitable, Coroutine
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime
from typing import Any, Self

import numpy as np

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch import search_index
from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.infra.process import logs, metrics
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.schemas.decision import Decision
from talentloop.schemas.errors import Expired, NotFound, TalentloopError
from talentloop.schemas.events import new_id
from talentloop.schemas.response import SearchResponse
from talentloop.schemas.search import Query, Search
from talentloop.serving.language import places
from talentloop.serving.llm.enrichment import Enrichment
from talentloop.serving.models.champion import Champion
from talentloop.serving.models.version import Model
from talentloop.serving.profiles.cards import Cards, Rows
from talentloop.serving.search import trial
from talentloop.serving.search.admission import Admission
from talentloop.serving.search.funnel import Funnel
from talentloop.serving.search.present import cursors
from talentloop.serving.search.present.cursors import Context, Cursors
from talentloop.serving.search.present.decision_log import Tried, decision, unseen_rows
from talentloop.serving.search.present.facets import facets
from talentloop.serving.search.present.page import Page, fill
from talentloop.serving.search.present.results import explanations, results
from talentloop.serving.search.query.understanding import Understanding
from talentloop.serving.search.rank.outcomes import Outcomes
from talentloop.serving.search.rank.ranking import Ranking
from talentloop.serving.search.retrieve import clauses
from talentloop.serving.search.trace import Trace

LOG_PATIENCE_SECONDS = 1
"""How long an answer waits for Kafka to confirm its record. The attempt goes on afterwards."""
OPENSEARCH_SECONDS = 15


class Engine:
    """An async context manager. Any number of tasks may search at once."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.client = opensearch.connect(settings, OPENSEARCH_SECONDS)
        self.redis = redis.connect(settings)
        self.stores = Stores(self.client, settings)
        self.publisher = Publisher(settings)
        self.champion = Champion(settings, self._index_ready)
        self._outcomes = Outcomes(self.redis, settings)
        self._understanding = Understanding(self.stores, self._outcomes)
        self._enrichment = Enrichment(self.client, settings)
        self._cursors = Cursors(self.redis, settings)
        # A search that asks an LLM mostly waits, so many more can run at once.
        self.concurrency = settings.funnel.concurrency * (16 if settings.llm.url else 1)
        self._admission = Admission(self.concurrency, settings.funnel.queue)
        self._background: set[asyncio.Task[Any]] = set()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            for resource in (self.client, self.redis, self.publisher, self.champion):
                await stack.enter_async_context(resource)
            stack.push_async_callback(self._enrichment.aclose)
            await self.stores.ensure()
            await asyncio.to_thread(places.locate, "Berlin", None, None)  # loads the gazetteer
            await asyncio.to_thread(kafka.ensure_topics, self.settings)
            self._open = stack.pop_all()
        metrics.MODEL_VERSION.set_function(lambda: int(self.champion.model.version))
        metrics.MODEL_AGE_SECONDS.set_function(lambda: _age(self.champion.model))
        return self

    async def __aexit__(self, *_: object) -> None:
        async with self._open:
            await asyncio.gather(*self._background, return_exceptions=True)

    async def ready(self) -> bool:
        return await self._index_ready(self.champion.model.encoder.id)

    async def search(self, search: Search, model: Model | None = None) -> SearchResponse:
        """Ranks with the champion, unless `model` is given."""
        trace, outcome = Trace(), "error"
        search_id = search.search_id or new_id()
        named = logs.search_id.set(search_id)
        try:
            with trace.timed("total"):
                _check_expiry(search)
                async with self._admission.turn():
                    _check_expiry(search)
                    if search.cursor:
                        response = await self._later_page(search, search.cursor, trace)
                    else:
                        response = await self._first_page(search, search_id, model, trace)
            outcome = "ok"
            response.degraded, response.timings_ms = sorted(trace.degraded), trace.timings_ms
            return response
        except TalentloopError as error:
            outcome = error.code
            raise
        finally:
            trace.report(outcome)
            logs.search_id.reset(named)

    async def _first_page(
        self, search: Search, search_id: str, chosen: Model | None, trace: Trace
    ) -> SearchResponse:
        now = datetime.now(UTC)
        model = chosen or self.champion.model
        trace.degraded.update(self.champion.degraded)
        index = SearchIndex(self.client, self.settings, model.encoder.id)
        with trace.timed("understand"):
            query = Query.model_construct(**{name: getattr(search, name) for name in Query.model_fields})
            intent = await self._understanding.intent(query, model.encoder, index, now.date(), trace)
            hard = clauses.hard(query.text, intent.filters, now.date())
        funnel = Funnel(intent, index, self._outcomes, self._enrichment, self.settings.funnel, now, trace)
        found = await funnel.retrieve(model, hard)
        # OpenSearch has nothing else to do while we rank.
        total, (cards, ranking) = await asyncio.gather(index.count(hard), funnel.rank(model, found))

        seed = trial.seed_of(intent.query, model.version, now.date())
        rival = self._rival(seed) if search.explore and not chosen else None
        tried = None
        if rival and self.settings.learning.trial == "interleave":
            _, theirs = await funnel.quietly().rank(rival, found)
            cards, ranking, tried = trial.interleaved(cards, ranking, theirs, rival.version, seed)
        elif search.explore:
            cards, ranking = trial.explored(cards, ranking, seed)

        context = Context(
            search_id=search_id,
            query=intent.query,
            job_filters=intent.job_filters,
            wanted=intent.asked,
            model=model.version,
            encoder=model.encoder.id,
            l2=model.l2.id if np.isfinite(ranking.stages["l2"]).any() else None,
            total=max(total, len(found.cards)),
            examples=[one.ref for one in (await self.stores.profiles.get(query.like or [])).values()],
        )

        async def known(rows: Rows) -> tuple[Rows, Cards]:
            return rows, cards.take(rows)

        async def logged(page: Page) -> Decision:
            unseen = unseen_rows(len(ranking), page.end, seed, applicants=bool(intent.applicants))
            rows = np.concatenate([page.rows, unseen])
            record = decision(context, ranking, rows, cards.take(rows), page, now, search.actor, trace)
            if tried:
                record.trial = tried.of(rows)
            elif rival:
                _, theirs = await funnel.quietly().rank(rival, found)
                record.trial = Tried(rival.version, trial.positions_in(theirs, ranking), None).of(rows)
            return record

        with trace.timed("present"):
            page, token = await asyncio.gather(
                fill(self.stores.profiles, known, len(ranking), 0, search.size),
                self._save_cursor(context, ranking, search.size, trace),
            )
            # In shadow the challenger ranks after the answer has gone, so it delays nobody.
            recording = self._record(logged(page), trace, wait=not rival or tried is not None)
            # The answer is put together while Kafka and OpenSearch do their part.
            _, counted, response = await asyncio.gather(
                recording,
                facets(search.facets, index, cards, ranking),
                self._respond(search, context, ranking, page, token, model),
            )
            response.facets, response.query, response.job_filters = counted, intent.query, intent.job_filters
            return response

    async def _later_page(self, search: Search, cursor: str, trace: Trace) -> SearchResponse:
        now = datetime.now(UTC)
        token, offset = cursors.read_cursor(cursor)
        context, ranking = await self._cursors.load(token)
        context.search_id = search.search_id or context.search_id
        logs.search_id.set(context.search_id)
        # Refs are the same in every index, and the champion's is sure to be there.
        encoder = self.champion.model.encoder
        index = SearchIndex(self.client, self.settings, encoder.id)
        if context.examples:
            named = Cards.unpack(await index.cards("ref", context.examples), encoder.dim).ids
            with suppress(NotFound):  # one of them was erased this instant
                asked = context.query.model_copy(update={"like": named})
                intent = await self._understanding.intent(asked, encoder, index, now.date(), trace)
                context.query, context.wanted = intent.query, intent.asked
        filters = [each for each in (context.query.filters, context.job_filters) if each]
        hard = clauses.hard(context.query.text, filters, now.date())

        async def still_passing(rows: Rows) -> tuple[Rows, Cards]:
            refs = ranking.refs[rows]
            cards = Cards.unpack(await index.cards("ref", refs.tolist(), hard), encoder.dim)
            rows = rows[np.isin(refs, cards.refs)]
            places = {ref: place for place, ref in enumerate(cards.refs.tolist())}
            return rows, cards.take(np.array([places[ref] for ref in ranking.refs[rows].tolist()], np.intp))

        async def logged() -> Decision:
            return decision(context, ranking, page.rows, page.cards, page, now, search.actor, trace)

        with trace.timed("present"):
            page = await fill(self.stores.profiles, still_passing, len(ranking), offset, search.size)
            await self._record(logged(), trace, wait=True)
            model = await self.champion.version(context.model) if search.explain else None
            return await self._respond(search, context, ranking, page, token, model)

    async def _respond(
        self,
        search: Search,
        context: Context,
        ranking: Ranking,
        page: Page,
        token: str | None,
        model: Model | None,
    ) -> SearchResponse:
        shown = await asyncio.to_thread(results, context.query, ranking, page.rows, page.cards, page.people)
        if search.explain and model:
            reasons = await asyncio.to_thread(explanations, model, ranking, page.rows)
            for result, explanation in zip(shown, reasons, strict=True):
                result.explanation = explanation
        return SearchResponse(
            search_id=context.search_id,
            model=context.model,
            results=shown,
            cursor=cursors.cursor(token, page.end) if token and page.end < len(ranking) else None,
            total=context.total,
            ranked=len(ranking),
            query=None,
            timings_ms={},
        )

    def _rival(self, seed: int) -> Model | None:
        return (
            self.champion.challenger if seed % 10_000 < self.settings.learning.trial_share * 10_000 else None
        )

    async def _save_cursor(self, context: Context, ranking: Ranking, size: int, trace: Trace) -> str | None:
        """The token of later pages, if there can be any."""
        if len(ranking) > size:
            with trace.optional("paging"):
                return await self._cursors.save(context, ranking)
        return None

    async def _record(self, making: Awaitable[Decision], trace: Trace, *, wait: bool) -> None:
        async def send() -> None:
            with trace.optional("decision_log"):
                made = await making
                record = (self.settings.topics.decisions, made.search_id, made.model_dump_json().encode())
                await self.publisher.publish([record])

        task = self._spawn(send())
        if wait:
            with trace.optional("decision_log"):
                await asyncio.wait_for(asyncio.shield(task), LOG_PATIENCE_SECONDS)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        return task

    async def _index_ready(self, encoder_id: str) -> bool:
        index = (await search_index.built(self.client, self.settings)).get(encoder_id)
        return bool(index and index.ready)


def _check_expiry(search: Search) -> None:
    if search.expires_at and search.expires_at <= datetime.now(UTC):
        raise Expired(f"The query expired at {search.expires_at.isoformat()}, before its turn came.")


def _age(model: Model) -> float:
    trained = model.manifest.trained
    return (datetime.now(UTC) - trained).total_seconds() if trained else float("nan")
