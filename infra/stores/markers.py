"""Small named values that must outlast Redis. They are the deployment's, and no tenant's."""

import time
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from uuid import uuid4

from opensearchpy import AsyncOpenSearch

from talentloop.infra.opensearch.client import Json
from talentloop.infra.settings import Settings
from talentloop.infra.stores.store import Store
from talentloop.schemas.scope import DEFAULT_TENANT, Scope

_MISSED = "outcomes-missed"
_TENANT_ERASED = "tenant-erased:"


class Markers(Store):
    name = "notes"

    def __init__(self, client: AsyncOpenSearch, settings: Settings) -> None:
        super().__init__(client, settings, Scope())

    async def among(self, keys: Iterable[str]) -> dict[str, str]:
        """The values of those that were set."""
        return {key: hit["_source"]["value"] for key, hit in (await self.documents(keys)).items()}

    async def get(self, key: str) -> str | None:
        return (await self.among([key])).get(key)

    async def set(self, values: Mapping[str, str]) -> None:
        await self.write(("index", key, {}, {"value": value}) for key, value in values.items())

    async def claim(self, keys: Iterable[str]) -> list[str]:
        """Set these, and return those that nobody had set before."""
        wanted = list(keys)
        taken = frozenset(await self.append((key, {"value": ""}) for key in wanted))
        return [key for key in wanted if key not in taken]

    async def lease(self, key: str, holder: str, seconds: float) -> bool:
        """Take the lease or renew it, unless someone else's still runs. With 0 seconds, give it up."""
        held = False

        def change(_: str, old: Json | None) -> Json | None:
            nonlocal held
            held = old is None or old["value"] == holder or old["until"] <= time.time()
            return {"value": holder, "until": time.time() + seconds} if held else None

        await self.update([key], change)
        return held

    async def lease_ends(self, keys: Iterable[str]) -> dict[str, float]:
        """In seconds since 1970, for those that were ever taken."""
        return {key: hit["_source"]["until"] for key, hit in (await self.documents(keys)).items()}

    async def outcomes_missed(self) -> None:
        """Say that Redis lacks something that the feedback store has. The agents then rebuild it."""
        await self.set({_MISSED: uuid4().hex})

    async def last_miss(self) -> str:
        """Changes with every call of `outcomes_missed`."""
        return await self.get(_MISSED) or ""

    async def tenant_erased(self, name: str) -> None:
        await self.set({_TENANT_ERASED + name: datetime.now(UTC).isoformat()})

    async def erased_tenants(self, names: Iterable[str]) -> dict[str, datetime]:
        """When each was last deleted. What reached Kafka under its name until then is gone with it."""
        found = await self.among(_TENANT_ERASED + name for name in names if name != DEFAULT_TENANT)
        return {key.removeprefix(_TENANT_ERASED): datetime.fromisoformat(at) for key, at in found.items()}
