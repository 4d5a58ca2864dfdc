"""Frozen rankings in Redis, so that later pages neither repeat nor skip anyone."""

import asyncio
import secrets
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray
from pydantic import BaseModel
from redis.asyncio import Redis

from talentloop.infra.redis.client import reaching
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import Expired, InvalidInput
from talentloop.schemas.filters import Filters
from talentloop.schemas.search import Query
from talentloop.serving.search.rank.ranking import Ranking


class Context(BaseModel):
    """What every page of one search shares."""

    search_id: str
    query: Query
    job_filters: Filters | None
    wanted: str
    model: str
    encoder: str
    l2: str | None
    total: int
    examples: list[int] = []
    """The refs of the example people."""

    def without_people(self) -> "Context":
        """Erasure could not reach a frozen id, nor frozen words from an example's profile.

        The ranking already obeys the lists of ids, and a later page reads the examples again.
        """
        query = self.query.model_copy(update={"like": None, "filters": _without_ids(self.query.filters)})
        bare = self.model_copy(update={"query": query, "job_filters": _without_ids(self.job_filters)})
        if self.query.like:
            bare.query.preferences, bare.wanted = None, ""
        return bare


def _without_ids(filters: Filters | None) -> Filters | None:
    return filters and filters.model_copy(update={"candidate_ids": None, "exclude_ids": []})


class _Header(BaseModel):
    context: Context
    features: list[str]
    stages: list[str]


def cursor(token: str, offset: int) -> str:
    return f"{token}.{offset}"


def read_cursor(text: str) -> tuple[str, int]:
    token, _, offset = text.partition(".")
    if not (token.isalnum() and offset.isdecimal() and len(offset) < 9):
        raise InvalidInput("cursor: expected the `cursor` of an earlier response, unchanged.")
    return token, int(offset)


class Cursors:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self._redis = redis
        self._prefix = f"{settings.namespace}:page:1:"
        self._minutes = settings.funnel.cursor_minutes
        self._milliseconds = round(self._minutes * 60_000)

    async def save(self, context: Context, ranking: Ranking) -> str:
        """Returns the token that thaws it."""
        token = secrets.token_hex(16)
        header = _Header(
            context=context.without_people(), features=list(ranking.features), stages=list(ranking.stages)
        )
        columns: list[NDArray[Any]] = [ranking.refs, *ranking.features.values(), *ranking.stages.values()]
        frozen = header.model_dump_json().encode() + b"\n" + b"".join(column.tobytes() for column in columns)
        packed = await asyncio.to_thread(zstandard.compress, frozen, 1)
        with reaching():
            await self._redis.set(self._prefix + token, packed, px=self._milliseconds)
        return token

    async def load(self, token: str) -> tuple[Context, Ranking]:
        with reaching():
            frozen = await self._redis.getex(self._prefix + token, px=self._milliseconds)
        if not isinstance(frozen, bytes):
            raise Expired(f"This cursor has expired: it lasts {self._minutes:g} minutes. Search again.")
        first_line, _, body = zstandard.decompress(frozen).partition(b"\n")
        header = _Header.model_validate_json(first_line)
        width = len(header.features) + len(header.stages)
        count = len(body) // (8 + 4 * width)
        columns = iter(np.frombuffer(body, np.float32, offset=8 * count).reshape(width, count))
        features = {name: next(columns) for name in header.features}
        stages = {name: next(columns) for name in header.stages}
        return header.context, Ranking(np.frombuffer(body, np.int64, count), features, stages)
