"""An LLM's answers, kept for good under a hash of what was asked: in OpenSearch, or in a file."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from opensearchpy import AsyncOpenSearch

from talentloop.infra.opensearch.client import bulk, chunks, ensure_index, mget, pages, refresh, replication
from talentloop.infra.settings import Settings
from talentloop.infra.stores.ids import split
from talentloop.infra.stores.store import KEYWORD
from talentloop.schemas.errors import Unavailable

FORMAT = 1


class Answers(Protocol):
    async def get(self, keys: Sequence[str]) -> dict[str, str]: ...

    async def put(self, key: str, answer: str) -> str:
        """Returns the answer that stands: the first one stored, so that all processes agree."""


class SharedAnswers:
    """One cache for every process of a deployment. A key is a qualified id, and so names its tenant."""

    def __init__(self, client: AsyncOpenSearch, settings: Settings) -> None:
        self._client = client
        self._index = f"{settings.namespace}-llm"
        self._copies = replication(settings)
        self._exists = False

    async def get(self, keys: Sequence[str]) -> dict[str, str]:
        await self._ensure()
        found = await mget(self._client, self._index, keys)
        return {key: document["_source"]["answer"] for key, document in found.items()}

    async def put(self, key: str, answer: str) -> str:
        await self._ensure()
        await bulk(
            self._client,
            self._index,
            [({"create": {"_id": key}}, {"answer": answer, "tenant": split(key)[0]})],
        )
        return (await self.get([key])).get(key, answer)

    async def erase(self, tenant: str) -> None:
        if await self._client.indices.exists(index=self._index):
            await refresh(self._client, self._index)
            async for page in pages(self._client, self._index, {"term": {"tenant": tenant}}, _source=False):
                await bulk(
                    self._client, self._index, [({"delete": {"_id": hit["_id"]}}, None) for hit in page]
                )

    async def _ensure(self) -> None:
        if not self._exists:
            body = {
                "settings": {"number_of_shards": 1, **self._copies},
                "mappings": {"dynamic": False, "_meta": {"format": FORMAT}},
            }
            await ensure_index(self._client, self._index, body)
            # Set apart, since an index that exists already may lack the field.
            await self._client.indices.put_mapping(
                index=self._index, body={"properties": {"tenant": KEYWORD}}
            )
            self._exists = True


class FileAnswers:
    """Each answer is on disk as it arrives, so an interrupted run resumes without paying twice."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path
        with self._failing_clearly():
            self._database = sqlite3.connect(path, timeout=30, isolation_level=None)
            self._database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                f"CREATE TABLE IF NOT EXISTS answers{FORMAT} (key TEXT PRIMARY KEY, answer TEXT NOT NULL)"
            )

    def close(self) -> None:
        self._database.close()

    async def get(self, keys: Sequence[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        with self._failing_clearly():
            for some in chunks(keys, 500):
                query = f"SELECT key, answer FROM answers{FORMAT} WHERE key IN ({','.join('?' * len(some))})"
                found.update(self._database.execute(query, some))
        return found

    async def put(self, key: str, answer: str) -> str:
        with self._failing_clearly():
            self._database.execute(f"INSERT OR IGNORE INTO answers{FORMAT} VALUES (?, ?)", (key, answer))
        return (await self.get([key]))[key]

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise Unavailable(
                f"Cannot use the LLM's cache {self._path}: {error}. Check the disk, or move the file away."
            ) from None
