"""The search indexes, from the writing side. Each is derived from the profile store.

An index has two aliases. Writers use its own, which goes with it, so that no write can make an index anew.
Searches use `live`, which leads only ever to a whole index.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from uuid import uuid4

from opensearchpy import AsyncOpenSearch
from pydantic import BaseModel, ConfigDict, Field

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch.client import Json
from talentloop.infra.opensearch.mapping import ANALYSIS, FORMAT, routing
from talentloop.infra.process.proxies import is_loopback
from talentloop.infra.settings import Settings
from talentloop.infra.settings.text import TextSettings
from talentloop.infra.stores.ids import digest, document_id, split
from talentloop.schemas.errors import Unavailable
from talentloop.schemas.scope import DEFAULT_TENANT

DUE = "due"
"""The one field of a placeholder: it stands for someone whom the index's builder has yet to write."""
_REFRESH = "500ms"
"""Set, because an idle shard otherwise stops refreshing."""
_REFRESH_IN_A_BUILD = "10s"
"""Nobody searches it yet, and larger segments spare a round of merging."""
_OF_THE_ENCODER = {"encoder", "encoder_url", "query_prefix", "passage_prefix", "pooling", "int8"}


class Spec(BaseModel):
    """What an index is made from. When any part changes, a new index is built."""

    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    encoder: str
    reader: int = 0
    shards: int = 0
    store: str = ""
    """The profile index's UUID: one that was restored or made anew counts its versions afresh."""


class Meta(BaseModel):
    """Kept in the index itself, so that it goes when the index does."""

    spec: Spec
    write_alias: str
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    version: str | None = None
    """The model version that carries the encoder."""
    text: dict[str, Any] = {}
    """Otherwise, the settings that load it."""
    checkpoint: list[int] = []
    """For each shard of the profile store, the sequence number at which the build goes on."""
    done: int = 0
    total: int = 0
    filled: bool = False
    """Whether the build has been through the whole store."""


class Index(NamedTuple):
    name: str
    meta: Meta
    live: bool

    @property
    def spec(self) -> Spec:
        return self.meta.spec


def live(settings: Settings, encoder_id: str) -> str:
    """What searches read. It exists only while that encoder has a whole index."""
    return f"{settings.namespace}-search-{FORMAT}-{encoder_id}"


async def ready(client: AsyncOpenSearch, settings: Settings, encoder_id: str) -> bool:
    return bool(await client.indices.exists(index=live(settings, encoder_id)))


async def every(client: AsyncOpenSearch, settings: Settings) -> list[Index]:
    """Of any format, whole or not, oldest first."""
    found = await client.indices.get(index=_all(settings), filter_path="*.aliases,*.mappings._meta")
    indexes = [_index(settings, name, held) for name, held in found.items() if "mappings" in held]
    return sorted(indexes, key=lambda index: index.meta.created)


async def refresh(client: AsyncOpenSearch, settings: Settings) -> None:
    """Make every write so far visible to searches."""
    await opensearch.refresh(client, _all(settings))


def encoder_settings(text: TextSettings) -> dict[str, Any]:
    """The part of the settings that an index keeps. It holds no secret."""
    return text.model_dump(include=_OF_THE_ENCODER, exclude_defaults=True)


async def create(client: AsyncOpenSearch, settings: Settings, spec: Spec, fields: Json, **meta: Any) -> None:
    """An empty index that is not live, unless there is one for that spec already."""
    alias = f"{settings.namespace}-write-{uuid4().hex}"
    options = {
        "knn": True,
        "number_of_shards": spec.shards,
        "refresh_interval": _REFRESH_IN_A_BUILD,
        **opensearch.replication(settings),
    }
    # Without `_source`, OpenSearch still keeps each document for another node to replay, at twice the disk.
    replay = {"recovery_source_enabled": False} if await _stands_alone(client, settings) else {}
    mappings = {
        "dynamic": "strict",
        "_meta": Meta(spec=spec, write_alias=alias, **meta).model_dump(mode="json", exclude_none=True),
        "_source": {"enabled": False, **replay},
        "properties": fields | {DUE: {"type": "boolean", "doc_values": False}},
    }
    body = {
        "settings": {"index": options, "analysis": ANALYSIS},
        "mappings": mappings,
        "aliases": {alias: {}},
    }
    await opensearch.ensure_index(client, name(settings, spec), body)


def name(settings: Settings, spec: Spec) -> str:
    return f"{live(settings, spec.encoder)}-{digest(spec.model_dump())[:8]}"


async def save(client: AsyncOpenSearch, meta: Meta) -> None:
    body = {"_meta": meta.model_dump(mode="json", exclude_none=True)}
    await client.indices.put_mapping(index=meta.write_alias, body=body)


async def go_live(client: AsyncOpenSearch, settings: Settings, index: Index) -> None:
    """Searches move to it in one step."""
    await client.indices.put_settings(index=index.meta.write_alias, body={"refresh_interval": _REFRESH})
    await opensearch.refresh(client, index.meta.write_alias)
    alias = live(settings, index.spec.encoder)
    others = [one for one in await every(client, settings) if one.live and one.name.startswith(f"{alias}-")]
    actions = [
        {"remove": {"index": other.name, "alias": alias}} for other in others if other.name != index.name
    ]
    await client.indices.update_aliases(
        body={"actions": [*actions, {"add": {"index": index.name, "alias": alias}}]}
    )


async def write(client: AsyncOpenSearch, index: Index, documents: Iterable[tuple[str, int, Json]]) -> None:
    """Write each (qualified id, version, document), unless a later version is there.

    An empty document is a tombstone, not a delete: OpenSearch forgets a deleted version after a minute.
    """

    def action(key: str, version: int, document: Json) -> tuple[Json, Json]:
        tenant = split(key)[0]
        # A placeholder never replaces the document that it stands for.
        order = {"version": version, "version_type": "external" if DUE in document else "external_gte"}
        owned = (
            document if "tenant" in document or tenant == DEFAULT_TENANT else document | {"tenant": tenant}
        )
        return {"index": _place(key) | order}, owned

    actions = (
        action(*row) for row in documents if index.spec.format > 1 or split(row[0])[0] == DEFAULT_TENANT
    )
    await opensearch.bulk(client, index.meta.write_alias, actions, require_alias=True)


async def delete(client: AsyncOpenSearch, index: Index, keys: Iterable[str]) -> None:
    actions = (({"delete": _place(key)}, None) for key in keys)
    await opensearch.bulk(client, index.meta.write_alias, actions, require_alias=True)


async def erase_tenant(client: AsyncOpenSearch, settings: Settings) -> None:
    await refresh(client, settings)
    for index in await every(client, settings):
        query = {"term": {"tenant": settings.tenant}}
        async for page in opensearch.pages(client, index.name, query, size=5000, _source=False):
            await delete(client, index, (hit["_id"] for hit in page))
    await refresh(client, settings)


async def _stands_alone(client: AsyncOpenSearch, settings: Settings) -> bool:
    """Whether it is a node on this machine that no other can join, as the one that `talentloop up` starts."""
    if is_loopback(urlsplit(settings.opensearch.url or "").hostname or ""):
        with suppress(Unavailable):
            found = await client.cluster.get_settings(include_defaults=True, filter_path="*.discovery.type")
            return bool(found == {"defaults": {"discovery": {"type": "single-node"}}})
    return False


def _place(key: str) -> Json:
    route = routing(split(key)[0])
    return {"_id": document_id(key), "routing": route} if route else {"_id": document_id(key)}


def _all(settings: Settings) -> str:
    return f"{settings.namespace}-search-*"


def _index(settings: Settings, index: str, held: Json) -> Index:
    meta = held["mappings"]["_meta"]
    if "spec" in meta:
        parsed = Meta.model_validate(meta)
        return Index(index, parsed, index.rpartition("-")[0] in held.get("aliases", ()))
    # Format 1 says it all in its name, and gets its alias from `Lifecycle`.
    spec = Spec(format=1, encoder=index.rpartition("-")[2])
    alias, created = f"{settings.namespace}-write-{digest(index)}", datetime.min.replace(tzinfo=UTC)
    first = Meta(spec=spec, write_alias=alias, created=created, version=meta.get("version"), filled=True)
    return Index(index, first, meta["ready"])
