"""From the four ways to ask (text, a stored job, a description, example people) to one intent."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

import numpy as np

from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.infra.stores import Stores
from talentloop.schemas.errors import NotFound, Unavailable
from talentloop.schemas.events import Job
from talentloop.schemas.filters import Filters
from talentloop.schemas.search import Preferences, Query
from talentloop.serving.language import asking, places
from talentloop.serving.language.profile import ParsedProfile, read
from talentloop.serving.profiles import index_document
from talentloop.serving.profiles.cards import Cards
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.query.spelling import Speller, respelt
from talentloop.serving.search.rank.outcomes import Outcomes, Verdicts
from talentloop.serving.search.trace import Trace
from talentloop.serving.text.encoder import Encoder, Vectors, unit

LIKED_PEOPLE = 20
TITLE_CHARACTERS = 200
POOL_SKILLS = 5000
VOCABULARY_SECONDS = 60
COUNTING_SHARE = 0.005
"""Of the time, at most, goes to counting the pool's skills."""

# Shares of the query's vector, among the parts that a search has.
TITLE_SHARE = 1.0
TEXT_SHARE = 0.7
EXAMPLES_SHARE = 2.0
LIKED_SHARE = 0.5


class Understanding:
    def __init__(self, stores: Stores, outcomes: Outcomes) -> None:
        self._stores = stores
        self._outcomes = outcomes
        self._vocabulary = asking.Vocabulary([])
        self._vocabulary_due = 0.0
        self._renewal: asyncio.Task[None] | None = None
        self._speller = Speller(stores.profiles.client)

    async def intent(
        self, query: Query, encoder: Encoder, index: SearchIndex, today: date, trace: Trace
    ) -> Intent:
        job = await self._job(query.job_id) if query.job_id else None
        examples = await self._examples(query.like or [], today)
        verdicts = Verdicts([], [])
        if job:
            with trace.optional("outcomes"):
                verdicts = await self._outcomes.for_job(job.id)
        liked = Cards.unpack(await index.cards("id", verdicts.liked[:LIKED_PEOPLE]), encoder.dim)
        vocabulary = await self._current_vocabulary(index)
        corrections = await self._speller.corrections(query.text, index.name)
        filters = [each for each in (query.filters, job and job.filters) if each]
        description = "\n".join(filter(None, [job.description if job else None, query.job_description]))

        def interpret() -> Intent:
            text = respelt(query.text or "", corrections)
            if query.preferences:
                preferences = asking.usual(query.preferences)
            else:
                found = asking.preferences(
                    text, job.title if job else None, description, examples, vocabulary
                )
                found.keywords[:0] = corrections.values()
                preferences = _with_filters(found, filters)
            typed = asking.plain(text)
            wanted = (preferences.title or typed)[:TITLE_CHARACTERS]
            title_vector = vector = np.zeros(encoder.dim, np.float32)
            with trace.optional("vector"):
                title_vector = encoder.titles([wanted], query=True)[0]
                prose = [typed if typed != wanted else "", *preferences.skills, asking.prose(description)]
                vector = _vector(encoder, title_vector, " ".join(prose), examples, liked.profile_vectors)
            return Intent(
                query=query.model_copy(update={"preferences": preferences}),
                preferences=preferences,
                job_filters=job.filters if job else None,
                wanted=wanted,
                title_vector=title_vector,
                vector=vector,
                point=_point(filters),
                left_out=[*(query.like or []), *verdicts.rejected],
                liked_ids=liked.ids,
                liked=liked.profile_vectors,
            )

        return await asyncio.to_thread(interpret)

    async def _job(self, job_id: str) -> Job:
        if stored := await self._stores.jobs.get(job_id):
            return stored.job
        raise NotFound(f"There is no job {job_id!r}. Send its `job.upserted` event first.")

    async def _examples(self, ids: Sequence[str], today: date) -> list[ParsedProfile]:
        stored = await self._stores.profiles.get(ids)
        found = {key: one.candidate for key, one in stored.items() if one.candidate}
        if absent := [key for key in ids if key not in found]:
            raise NotFound(f"`like` names {absent[0]!r}, and there is no such candidate.")
        return await asyncio.to_thread(lambda: [read(one, today) for one in found.values()]) if found else []

    async def _current_vocabulary(self, index: SearchIndex) -> asking.Vocabulary:
        """Only the first searches wait for the pool's skills; later ones use those of the last count."""
        if self._renewal is None or (self._renewal.done() and time.monotonic() > self._vocabulary_due):
            self._renewal = asyncio.create_task(self._renew(index))
        if not self._vocabulary_due:
            await asyncio.shield(self._renewal)
        return self._vocabulary

    async def _renew(self, index: SearchIndex) -> None:
        started = time.monotonic()
        # Retrieval reports an outage; until then the last vocabulary serves.
        with suppress(Unavailable):
            skills = (await index.commonest({"skills": "skills"}, None, POOL_SKILLS))["skills"]
            self._vocabulary = await asyncio.to_thread(asking.Vocabulary, list(skills))
            self._vocabulary_due = started + max(
                VOCABULARY_SECONDS, (time.monotonic() - started) / COUNTING_SHARE
            )


def _with_filters(preferences: Preferences, filters: Sequence[Filters]) -> Preferences:
    """A filter also says what is wanted, where nothing else does."""
    title = preferences.title or next((each.title for each in filters if each.title), None)
    least = max((each.min_years for each in filters if each.min_years), default=None)
    return asking.usual(preferences.model_copy(update={"title": title, "years": preferences.years or least}))


def _vector(
    encoder: Encoder, title: Vectors, prose: str, examples: Sequence[ParsedProfile], liked: Vectors
) -> Vectors:
    total = TITLE_SHARE * title + LIKED_SHARE * unit(liked.sum(axis=0))
    if prose.strip():
        total += TEXT_SHARE * encoder.passages([prose], query=True)[0]
    if examples:
        total += EXAMPLES_SHARE * unit(index_document.vectors(encoder, examples)[1].sum(axis=0))
    return unit(total)


def _point(filters: Sequence[Filters]) -> tuple[float, float] | None:
    for area in (each.location for each in filters if each.location):
        if area.lat is not None and area.lon is not None:
            return area.lat, area.lon
        if area.city:
            return places.locate(area.city, area.region, area.country)
    return None
