"""Small named values that must outlast Redis."""

from talentloop.infra import opensearch
from talentloop.infra.stores.store import Store


class Notes(Store):
    name = "notes"

    async def get(self, key: str) -> str:
        """Empty if it was never set."""
        found = await opensearch.mget(self.client, self.index, [key])
        return str(found[key]["_source"]["value"]) if found else ""

    async def set(self, key: str, value: str) -> None:
        await opensearch.bulk(self.client, self.index, [({"index": {"_id": key}}, {"value": value})])
