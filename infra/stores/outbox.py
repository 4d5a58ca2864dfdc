"""Events that the API stores itself, noted from before that write until Kafka has them."""

from collections.abc import AsyncIterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from talentloop.infra.stores.store import DATE, Store, between
from talentloop.schemas.events import EVENT, Event, encode, new_id


class Unsent(NamedTuple):
    id: str
    events: Sequence[Event]
    """They stand or fall with the last one."""


class Outbox(Store):
    name = "outbox"
    fields = {"at": DATE}

    @property
    def shards(self) -> int:
        return 1

    async def add(self, events: Sequence[Event]) -> Unsent:
        name = new_id()
        await self.append([(name, {"at": datetime.now(UTC), "events": [encode(e).decode() for e in events]})])
        return Unsent(name, events)

    async def noted_before(self, moment: datetime) -> AsyncIterator[Unsent]:
        await self.refresh()
        async for page in self.hit_pages(between(None, moment)):
            for hit in page:
                yield Unsent(self.plain(hit["_id"]), [*map(EVENT.validate_json, hit["_source"]["events"])])
