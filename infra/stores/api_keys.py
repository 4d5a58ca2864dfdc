"""API keys. Only a hash is stored, so a key is shown once."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

from opensearchpy import AsyncOpenSearch
from opensearchpy.exceptions import NotFoundError
from pydantic import BaseModel

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.privacy import erasures
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import NotFound, Unavailable
from talentloop.schemas.scope import DEFAULT_TENANT

Role = Literal["ingest", "search", "admin"]
RECHECK_SECONDS = 1
"""A revoked key works for at most this long, while OpenSearch is up."""


class Key(BaseModel):
    format: Literal[1] = 1
    id: str
    name: str
    role: Role
    tenant: str = DEFAULT_TENANT
    groups: list[str] = []
    created: datetime
    revoked: datetime | None = None

    @property
    def label(self) -> str:
        """How logs and audits name it. Two keys may share a name."""
        return f"{self.name[:200]} ({self.id[:200]})"


class Keys:
    def __init__(self, client: AsyncOpenSearch, settings: Settings) -> None:
        self._client = client
        self._settings = settings
        self._index = f"{settings.namespace}-keys"
        self._seen: dict[str, tuple[float, Key]] = {}

    async def ensure(self) -> None:
        body = {"settings": opensearch.replication(self._settings), "mappings": {"enabled": False}}
        await opensearch.ensure_index(self._client, self._index, body)

    async def create(self, name: str, role: Role, groups: Sequence[str] = ()) -> str:
        """Returns the secret, whose second part is the key's id."""
        await self.ensure()
        key = Key(
            id=secrets.token_hex(4),
            name=name,
            role=role,
            tenant=self._settings.tenant,
            groups=[group.strip() for group in groups],
            created=datetime.now(UTC),
        )
        secret = f"tl_{key.id}_{secrets.token_hex(24)}"
        await self._put(_hash(secret), key)
        return secret

    async def all(self) -> list[Key]:
        """Those of the settings' tenant."""
        ours = (key for key in (await self._by_hash()).values() if key.tenant == self._settings.tenant)
        return sorted(ours, key=lambda key: key.created)

    async def erase(self) -> None:
        """Remove every key of the settings' tenant, and the names that they carry."""
        ours = [
            digest for digest, key in (await self._by_hash()).items() if key.tenant == self._settings.tenant
        ]
        await opensearch.bulk(
            self._client, self._index, (({"delete": {"_id": digest}}, None) for digest in ours)
        )
        await opensearch.refresh(self._client, self._index)

    async def revoke(self, key_id: str) -> Key:
        for digest, key in (await self._by_hash()).items():
            if key.id == key_id:
                erasures.record_revoked_key(self._settings, key_id)
                key.revoked = key.revoked or datetime.now(UTC)
                await self._put(digest, key)
                return key
        raise NotFound("No key has that id. `talentloop keys list` shows them.")

    async def check(self, secret: str) -> Key | None:
        """The key, if it stands. One already seen keeps working while OpenSearch is away, so events still flow."""
        digest = _hash(secret)
        checked, key = self._seen.get(digest, (0, None))
        if key is None or time.monotonic() > checked + RECHECK_SECONDS:
            try:
                found = await self._client.get(index=self._index, id=digest, request_timeout=1 if key else 10)
                key = Key.model_validate(found["_source"])
            except NotFoundError:
                self._seen.pop(digest, None)
                return None
            except Unavailable:
                if key is None:
                    raise
            self._seen[digest] = (time.monotonic(), key)
        return None if key.revoked else key

    async def _by_hash(self) -> dict[str, Key]:
        await self.ensure()
        hits = opensearch.scan(self._client, self._index)
        return {hit["_id"]: Key.model_validate(hit["_source"]) async for hit in hits}

    async def _put(self, digest: str, key: Key) -> None:
        await self._client.index(index=self._index, id=digest, body=key.model_dump(mode="json"), refresh=True)


def _hash(secret: str) -> str:
    # A secret has 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
