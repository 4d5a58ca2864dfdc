"""The indexes that searches read: one for each encoder, each derived from the profile store."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import shake_128
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from opensearchpy import AsyncOpenSearch
from opensearchpy.exceptions import NotFoundError

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch.client import Json
from talentloop.infra.opensearch.mapping import ANALYSIS, TEXT_FIELDS
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import Unavailable

FORMAT = 1
"""Of the mapping and the cards. It is in the index's name, so a release that changes it builds a new index."""
FACET_VALUES = 15
NUDGE = 2
_LIVE = {"exists": {"field": "ref"}}
_CARDS = {"stored_fields": "_none_", "docvalue_fields": ["card"], "track_total_hits": False}
_PARTS_READ = "timed_out,_shards,hits.total,hits.hits._score,hits.hits.fields,aggregations"


class Hits(NamedTuple):
    cards: list[str]
    scores: list[float]


class Built(NamedTuple):
    encoder: str
    version: str | None
    """The model version that carries the encoder; None where the settings name it."""
    ready: bool


class SearchIndex:
    def __init__(self, client: AsyncOpenSearch, settings: Settings, encoder_id: str) -> None:
        self.name = _prefix(settings) + encoder_id
        self._client = client
        self._settings = settings

    async def ensure(self, dim: int, version: str | None, more_fields: Json) -> None:
        """Create it, not yet ready, unless it is there."""
        index = {
            "knn": True,
            "number_of_shards": self._settings.opensearch.shards,
            "auto_expand_replicas": "0-1",
            # Set, because an idle shard otherwise stops refreshing.
            "refresh_interval": "500ms",
        }
        fields = {
            "id": {"type": "keyword"},
            "ref": {"type": "long"},
            "active": {"type": "date", "index": False},
            "card": {"type": "binary", "doc_values": True},
            "vector": vector_field(dim),
        }
        mappings = {
            "dynamic": "strict",
            "_meta": {"version": version, "ready": False},
            "_source": {"enabled": False},
            "properties": fields | TEXT_FIELDS | more_fields,
        }
        body = {"settings": {"index": index, "analysis": ANALYSIS}, "mappings": mappings}
        await opensearch.ensure_index(self._client, self.name, body)

    async def mark_ready(self, version: str | None) -> None:
        await opensearch.refresh(self._client, self.name)
        await self._client.indices.put_mapping(
            index=self.name, body={"_meta": {"version": version, "ready": True}}
        )

    async def drop(self) -> None:
        await self._client.indices.delete(index=self.name, ignore_unavailable=True)

    async def write(self, documents: Iterable[tuple[str, int, Json]]) -> None:
        """Write each (id, version, document) unless a later version is there. An empty one is a tombstone."""
        # A tombstone, not a delete: OpenSearch forgets a deleted version after a minute.
        actions = (
            ({"index": {"_id": key, "version": version, "version_type": "external_gte"}}, document)
            for key, version, document in documents
        )
        await opensearch.bulk(self._client, self.name, actions)

    async def match(self, lexical: Json, hard: Sequence[Json], depth: int) -> Hits:
        return await self._hits({"bool": {"must": lexical, "filter": hard}}, depth)

    async def nearest(
        self, vector: NDArray[np.float32], hard: Sequence[Json], depth: int, field: str = "vector"
    ) -> Hits:
        # Inside the clause, so that the graph walk goes on until `depth` people have passed.
        passing = {"filter": {"bool": {"filter": hard}}} if hard else {}
        return await self._hits({"knn": {field: {"vector": in_bytes(vector), "k": depth, **passing}}}, depth)

    async def latest(self, hard: Sequence[Json], depth: int) -> list[str]:
        """The cards of those most recently active, for a search with nothing to match."""
        return (await self._hits(_passing(hard), depth, sort=[{"active": "desc"}, "id"])).cards

    async def cards(self, field: str, values: Sequence[Any], hard: Sequence[Json] = ()) -> list[str]:
        """Of the people with those values of `id` or `ref`, in no order."""
        if not values:
            return []
        return (await self._hits(_passing([*hard, {"terms": {field: values}}]), len(values))).cards

    async def sample(self, hard: Sequence[Json], size: int) -> list[str]:
        """The ids of all who pass, or of a random `size` of them: refs are random."""
        body = {**_CARDS, "query": _passing(hard), "size": size, "sort": ["ref"], "docvalue_fields": ["id"]}
        return [hit["fields"]["id"][0] for hit in (await self._search(body)).get("hits", {}).get("hits", [])]

    async def count(self, hard: Sequence[Json]) -> int:
        answer = await self._search({"query": _passing(hard), "size": 0, "track_total_hits": True})
        return int(answer["hits"]["total"]["value"])

    async def commonest(
        self, fields: Mapping[str, str], refs: Sequence[int] | None, size: int = FACET_VALUES
    ) -> dict[str, dict[str, int]]:
        """Each named field's commonest values and their counts, among those people or among everyone."""
        query = _passing([] if refs is None else [{"terms": {"ref": refs}}])
        terms = {name: {"terms": {"field": field, "size": size}} for name, field in fields.items()}
        answer = await self._search({"query": query, "size": 0, "track_total_hits": False, "aggs": terms})
        return {
            name: {str(bucket["key"]): bucket["doc_count"] for bucket in found["buckets"]}
            for name, found in answer["aggregations"].items()
        }

    async def _hits(self, query: Json, size: int, **more: Any) -> Hits:
        answer = await self._search({"query": query, "size": size, **_CARDS, **more})
        hits = answer.get("hits", {}).get("hits", [])
        return Hits([hit["fields"]["card"][0] for hit in hits], [hit["_score"] for hit in hits])

    async def _search(self, body: Json) -> Json:
        try:
            answer = await self._client.search(index=self.name, body=body, filter_path=_PARTS_READ)
        except NotFoundError:
            raise Unavailable(
                f"The index {self.name} is not built yet. Check that the `streams` role runs."
            ) from None
        return opensearch.whole(answer)


def vector_field(dim: int) -> Json:
    graph = {"m": 16, "ef_construction": 100}
    method = {"name": "hnsw", "engine": "lucene", "space_type": "innerproduct", "parameters": graph}
    return {"type": "knn_vector", "dimension": dim, "data_type": "byte", "method": method}


def as_indexed(vectors: NDArray[np.float32], ids: Sequence[str]) -> NDArray[np.int8]:
    """People's vectors, each nudged by a hash of the id, which moves a cosine by about 0.003.

    HNSW cannot tell equal vectors apart, so where many people have only a title, its graph would fall into
    islands that no search reaches.
    """
    plain = in_bytes(vectors).astype(np.int32)
    hashes = b"".join(shake_128(key.encode()).digest(plain.shape[1]) for key in ids)
    nudges = np.frombuffer(hashes, np.uint8).reshape(plain.shape).astype(np.int32) % (2 * NUDGE + 1) - NUDGE
    # Only sideways: the longest of many like vectors would take all their links.
    along = np.vecdot(plain, nudges)[:, None]
    nudges -= np.sign(along) * np.sign(plain) * (np.abs(plain).cumsum(axis=1) <= np.abs(along))
    return np.asarray(np.clip(plain + nudges, -127, 127), np.int8)


def in_bytes(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Unit vectors as the index holds them: at one scale, so that a plain dot product compares them.

    A fixed rotation (flipped signs, then a Hartley transform) first spreads each evenly over its dimensions.
    """
    signs = np.unpackbits(np.frombuffer(shake_128().digest(vectors.shape[-1]), np.uint8))[: vectors.shape[-1]]
    spectrum = np.fft.fft(np.where(signs, vectors, -vectors))
    # Each component now has a standard deviation of about one, and four of those fill a byte.
    rotated = np.clip(np.rint((spectrum.real - spectrum.imag) * 32), -127, 127)
    return np.asarray(rotated, np.int8)


async def built(client: AsyncOpenSearch, settings: Settings) -> dict[str, Built]:
    """Every search index of this format, by its encoder's id."""
    prefix = _prefix(settings)
    found = await client.indices.get_mapping(index=f"{prefix}*", filter_path="*.mappings._meta")
    metas = {name.removeprefix(prefix): index["mappings"]["_meta"] for name, index in found.items()}
    return {encoder: Built(encoder, meta.get("version"), meta["ready"]) for encoder, meta in metas.items()}


async def refresh(client: AsyncOpenSearch, settings: Settings) -> None:
    """Make every write so far visible to searches."""
    await opensearch.refresh(client, f"{_prefix(settings)}*")


def _prefix(settings: Settings) -> str:
    return f"{settings.namespace}-search-{FORMAT}-"


def _passing(hard: Sequence[Json]) -> Json:
    return {"bool": {"filter": [_LIVE, *hard]}}
