"""What the stores share: an index, and a read-change-write that is safe when two workers race."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from typing import ClassVar

from opensearchpy import AsyncOpenSearch

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch.client import CONFLICT, Json
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import TalentloopError
from talentloop.schemas.events import Envelope

FORMAT = 1
KEYWORD = {"type": "keyword", "doc_values": False}
DATE = {"type": "date"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)

Stamp = tuple[int, int, int, str]
"""Orders events: by time, then by kind, then by id (the longer is later, so that e10 follows e9)."""


def micros(at: datetime) -> int:
    return (at - _EPOCH) // _TICK


def moment(microseconds: int) -> datetime:
    return _EPOCH + microseconds * _TICK


def stamp(event: Envelope, kind: int) -> Stamp:
    return micros(event.at), kind, len(event.id), event.id


def digest(*parts: object) -> str:
    return blake2b(opensearch.dumps(parts), digest_size=15).hexdigest()


class Store:
    name: ClassVar[str]
    fields: ClassVar[Json] = {}
    """The fields that can be searched. The rest is only stored."""

    def __init__(self, client: AsyncOpenSearch, settings: Settings) -> None:
        self.client = client
        self.index = f"{settings.namespace}-{self.name}"
        self._shards = settings.opensearch.shards if self.fields else 1

    async def ensure(self) -> None:
        """Create the index if it is absent, and refuse one in a format that this build cannot read."""
        index = {"number_of_shards": self._shards, "auto_expand_replicas": "0-1", "refresh_interval": "1s"}
        mappings = {"dynamic": False, "_meta": {"format": FORMAT}, "properties": self.fields}
        await opensearch.ensure_index(self.client, self.index, {"settings": index, "mappings": mappings})
        (held,) = (await self.client.indices.get_mapping(index=self.index)).values()
        if (found := held["mappings"].get("_meta", {}).get("format")) != FORMAT:
            raise TalentloopError(
                f"The index {self.index} has format {found}, and this build reads format {FORMAT}. "
                "Run the release that wrote it, or choose another `namespace`."
            )

    async def refresh(self) -> None:
        await opensearch.refresh(self.client, self.index)

    async def update(
        self, ids: Iterable[str], change: Callable[[str, Json | None], Json | None]
    ) -> dict[str, int]:
        """Store `change(id, document)` for each id, unless it is None, and return the versions that stand.

        Where another writer got in between, `change` is called again with what that one wrote.
        """
        versions: dict[str, int] = {}
        pending = list(ids)
        while pending:
            found = await opensearch.mget(self.client, self.index, pending)
            versions |= {key: doc["_version"] for key, doc in found.items()}
            writes: dict[str, tuple[Json, Json]] = {}
            for key in pending:
                old = found.get(key)
                new = change(key, old["_source"] if old else None)
                if new is not None and old is None:
                    writes[key] = {"create": {"_id": key}}, new
                elif new is not None and old is not None and new != old["_source"]:
                    guard = {"if_seq_no": old["_seq_no"], "if_primary_term": old["_primary_term"]}
                    writes[key] = {"index": {"_id": key, **guard}}, new
            results = await opensearch.bulk(self.client, self.index, writes.values())
            pending = []
            for key, result in zip(writes, results, strict=True):
                if result["status"] == CONFLICT:
                    pending.append(key)
                else:
                    versions[key] = result["_version"]
        return versions


class Log(Store):
    """Records with a time, `at`, which are written once and expire."""

    async def append(self, documents: Iterable[tuple[str, Json]]) -> list[str]:
        """Store documents under their keys, and return the keys that were taken already."""
        # Never overwriting is what keeps a replay from naming an erased person again.
        actions = [({"create": {"_id": key}}, document) for key, document in documents]
        results = await opensearch.bulk(self.client, self.index, actions)
        pairs = zip(actions, results, strict=True)
        return [action["create"]["_id"] for (action, _), result in pairs if result["status"] == CONFLICT]

    async def count(self) -> int:
        await self.refresh()
        return int((await self.client.count(index=self.index))["count"])

    async def expire(self, before: datetime) -> None:
        await self.refresh()
        async for page in opensearch.pages(self.client, self.index, between(None, before), _source=False):
            await opensearch.bulk(
                self.client, self.index, (({"delete": {"_id": h["_id"]}}, None) for h in page)
            )


def between(since: datetime | None, until: datetime | None) -> Json:
    bounds = {name: at.isoformat() for name, at in (("gte", since), ("lt", until)) if at}
    return {"range": {"at": bounds}} if bounds else {"match_all": {}}
