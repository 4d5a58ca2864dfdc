"""Many small tenants in one deployment: what they add to each role's memory, and a search in one of them."""

import asyncio
from collections.abc import Iterator
from itertools import cycle, islice

from opensearchpy import AsyncOpenSearch

from benchmarks.speed import recall, searching, streaming
from benchmarks.speed.work import Json, Source, memory
from talentloop.infra.settings import Settings
from talentloop.infra.stores.api_keys import Keys
from talentloop.infra.stores.tenants import Tenants

TIMED = 300
RECALLED_TENANTS = 20


async def measure(
    settings: Settings,
    client: AsyncOpenSearch,
    source: Source,
    count: int,
    people: int,
    asked: Iterator[Json],
) -> Json:
    """Every tenant is searched over HTTP and on Kafka before the memory is read."""
    before, names = memory(settings), [f"tenant-{number}" for number in range(count)]
    tenants, keys = Tenants(client, settings), {}
    for name in names:
        await tenants.create(name)
        keys[name] = await Keys(client, settings.for_tenant(name)).create(name, "search")
    pools = (
        (name, one | {"id": f"person-{number}"})
        for at, name in enumerate(names)
        for number, one in enumerate(source.candidates(at * people, (at + 1) * people))
    )
    figures: Json = {"tenants": count, "people_each": people}
    figures["indexed_per_s"] = await streaming.ingest(settings, client, pools)
    await streaming.settled(client)

    def in_turn(searches: int) -> list[Json]:
        return [
            search | {"tenant": name}
            for name, search in zip(islice(cycle(names), searches), asked, strict=False)
        ]

    async with searching.api(settings) as api, searching.topic(settings) as on_kafka:

        async def over_http(search: Json) -> Json:
            return await api.search(search, keys[search["tenant"]])

        figures["first_search"] = await searching.latency(over_http, in_turn(count))
        figures["http"] = await searching.latency(over_http, in_turn(TIMED))
        await searching.throughput(on_kafka, in_turn(count))
    figures["added_mb"] = {role: size - before[role] for role, size in memory(settings).items()}
    found = await asyncio.gather(
        *(recall.reached(client, settings, name, next(asked)) for name in names[:RECALLED_TENANTS])
    )
    figures["recall"] = min(found) / min(people, settings.funnel.retrieve)
    return figures
