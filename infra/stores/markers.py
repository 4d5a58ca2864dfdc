"""Small named values that must outlast Redis."""

from collections.abc import Iterable, Mapping

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.stores.store import Store


class Markers(Store):
    name = "notes"

    async def among(self, keys: Iterable[str]) -> dict[str, str]:
        """The values of those that were set."""
        found = await opensearch.mget(self.client, self.index, keys)
        return {key: doc["_source"]["value"] for key, doc in found.items()}

    async def set(self, values: Mapping[str, str]) -> None:
        actions = (({"index": {"_id": key}}, {"value": value}) for key, value in values.items())
        await opensearch.bulk(self.client, self.index, actions)
