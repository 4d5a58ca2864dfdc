"""Tenants: the customers that share one deployment. Each costs one document here."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal

from opensearchpy import AsyncOpenSearch
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.settings import Settings
from talentloop.schemas import scope
from talentloop.schemas.errors import InvalidInput, NotFound, Unavailable
from talentloop.schemas.scope import DEFAULT_TENANT

RECHECK_SECONDS = 1
"""A deleted tenant is served for at most this long, while OpenSearch is up."""
_NAME: TypeAdapter[str] = TypeAdapter(scope.Tenant)


class Tenant(BaseModel):
    format: Literal[1] = 1
    name: str
    created: datetime
    """Whatever reached Kafka under this name earlier belongs to a tenant that was deleted."""
    deleted: datetime | None = None
    erased: bool = False
    """Whether a deletion has finished. Until then the name cannot be used again."""
    greenhouse_secret: str | None = Field(None, repr=False)


DEFAULT = Tenant(name=DEFAULT_TENANT, created=datetime(1970, 1, 1, tzinfo=UTC))


class Tenants:
    """Keep one for a process: it remembers the tenants that it has seen."""

    def __init__(self, client: AsyncOpenSearch, settings: Settings) -> None:
        self._client = client
        self._settings = settings
        self._index = f"{settings.namespace}-tenants"
        self._seen: dict[str, tuple[float, Tenant]] = {DEFAULT_TENANT: (float("inf"), DEFAULT)}
        self._several, self._alone_until = False, 0.0

    async def ensure(self) -> None:
        body = {"settings": opensearch.replication(self._settings), "mappings": {"enabled": False}}
        await opensearch.ensure_index(self._client, self._index, body)

    async def among(self, names: Iterable[str]) -> dict[str, Tenant]:
        """Those that exist. A new one is found at once, and a known one also while OpenSearch is away."""
        wanted, now = set(names), time.monotonic()
        if stale := {name for name in wanted if name not in self._seen or self._seen[name][0] < now}:
            try:
                found = await self._stored(stale)
            except Unavailable:
                if not stale <= self._seen.keys():
                    raise
                found = {name: self._seen[name][1] for name in stale}
            self._seen |= {name: (time.monotonic() + RECHECK_SECONDS, one) for name, one in found.items()}
        known = (self._seen[name][1] for name in wanted & self._seen.keys())
        return {tenant.name: tenant for tenant in known if not tenant.deleted}

    async def several(self) -> bool:
        """Whether any but `default` was ever created."""
        if not self._several and self._alone_until < time.monotonic():
            self._several = (await self._client.count(index=self._index))["count"] > 0
            self._alone_until = time.monotonic() + RECHECK_SECONDS
        return self._several

    async def require(self, name: str) -> Tenant:
        if tenant := (await self.among([name])).get(name):
            return tenant
        raise unknown(name)

    async def all(self, *, deleted: bool = False) -> list[Tenant]:
        """By name, with `default` first."""
        await self.ensure()
        stored = [
            Tenant.model_validate(hit["_source"]) async for hit in opensearch.scan(self._client, self._index)
        ]
        return [
            DEFAULT,
            *sorted((one for one in stored if deleted or not one.deleted), key=lambda one: one.name),
        ]

    async def create(self, name: str, greenhouse_secret: str | None = None) -> Tenant:
        try:
            _NAME.validate_python(name)
        except ValidationError:
            raise InvalidInput(
                f"{name[:80]!r} cannot name a tenant. Use up to 63 small letters, digits, `-` and `_`, "
                "starting with a letter or a digit."
            ) from None
        await self.ensure()
        old = DEFAULT if name == DEFAULT_TENANT else (await self._stored([name])).get(name)
        if old and not old.deleted:
            raise InvalidInput(f"The tenant `{name}` exists already.")
        if old and not old.erased:
            raise InvalidInput(
                f"The deletion of `{name}` has not finished. Run `talentloop tenants delete {name}`."
            )
        return await self.put(
            Tenant(name=name, created=datetime.now(UTC), greenhouse_secret=greenhouse_secret)
        )

    async def mark_deleted(self, name: str) -> Tenant:
        """Nothing is served or stored for it from now on. Safe to call again until the deletion has finished."""
        if name == DEFAULT_TENANT:
            raise InvalidInput(
                "The tenant `default` holds the deployment's own model, and cannot be deleted."
            )
        await self.ensure()
        old = (await self._stored([name])).get(name)
        if old is None or old.erased:
            raise unknown(name)
        return await self.put(
            Tenant(name=name, created=old.created, deleted=old.deleted or datetime.now(UTC))
        )

    async def put(self, tenant: Tenant) -> Tenant:
        await self._client.index(
            index=self._index, id=tenant.name, body=tenant.model_dump(mode="json"), refresh=True
        )
        self._seen.pop(tenant.name, None)
        return tenant

    async def _stored(self, names: Iterable[str]) -> dict[str, Tenant]:
        found = await opensearch.mget(self._client, self._index, names)
        return {name: Tenant.model_validate(document["_source"]) for name, document in found.items()}


def unknown(name: str) -> NotFound:
    return NotFound(
        f"There is no tenant `{name}`. `talentloop tenants list` shows them, and `create` adds one."
    )
