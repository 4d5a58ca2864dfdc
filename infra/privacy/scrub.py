"""Makes erased bytes leave the disks.

OpenSearch only marks a replaced document as deleted, and Redis's append-only file keeps every command.
"""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Any

from opensearchpy import AsyncOpenSearch
from redis.exceptions import ResponseError

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.redis.client import reaching
from talentloop.infra.settings import Settings
from talentloop.infra.stores.ids import EVERY_TENANT
from talentloop.infra.stores.markers import Markers
from talentloop.infra.stores.profiles import Profiles
from talentloop.schemas.errors import Unavailable

log = logging.getLogger(__name__)
SOONEST_SECONDS = 120
REST_FACTOR = 500
"""A scrub rests this many times as long as it took, but at most a quarter of `retention.kafka_days`."""
REPLICA_SECONDS = 13 * 3600
"""OpenSearch keeps deleted documents for twelve hours for a replica that is away."""
LEASE_SECONDS = 40
"""And otherwise until the leases that it keeps for replicas next move on, which they do every 30 s."""
MERGE_SECONDS = 12 * 3600
_ERASED, _SCRUBBED, _SCRUBBING = "scrub-erased", "scrub-done", "scrub-lease"
"""Markers: the time of the last erasure; the last scrub's start and duration; and who scrubs now."""


async def due(markers: Markers) -> None:
    """Call it after every erasure's writes."""
    await markers.set({_ERASED: str(time.time())})


async def when_due(client: AsyncOpenSearch, redis: Any, settings: Settings, worker: str) -> None:
    """Scrubs if something was erased since the last time. Cheap otherwise."""
    markers, now = Markers(client, settings), time.time()
    held = await markers.among([_ERASED, _SCRUBBED])
    if _ERASED not in held:
        # Stores of format 1 may hold erasures without this marker. 0 means that nobody was erased.
        anyone = await Profiles(client, settings, EVERY_TENANT).departures()
        await markers.append([(_ERASED, {"value": str(now if anyone else 0)})])
        return
    if not (erased := float(held[_ERASED])):
        return
    if _SCRUBBED not in held:
        await markers.set({_SCRUBBED: f"{erased} 0"})
        return
    started, took = map(float, held[_SCRUBBED].split())
    rest = min(max(SOONEST_SECONDS, REST_FACTOR * took), settings.retention.kafka_days * 86_400 / 4)
    owed = started < erased + LEASE_SECONDS or started < erased + REPLICA_SECONDS <= now
    if owed and now >= started + rest and await markers.lease(_SCRUBBING, worker, rest):
        await expunge(client, settings)
        await rewrite_redis(redis)
        await markers.set({_SCRUBBED: f"{now} {time.time() - now}"})
        log.info("Erased bytes were removed from the disks")


async def expunge(client: AsyncOpenSearch, settings: Settings) -> None:
    """Rewrites every segment that holds a deleted document, and empties the transaction logs."""
    everything = f"{settings.namespace}-*"
    await client.indices.put_settings(index=everything, body={"merge.policy.expunge_deletes_allowed": 0})
    await client.indices.flush(index=everything, force=True)
    await opensearch.refresh(client, everything)
    await client.indices.forcemerge(
        index=everything, only_expunge_deletes=True, request_timeout=MERGE_SECONDS
    )
    await client.indices.flush(index=everything, force=True)
    await opensearch.refresh(client, everything)


async def rewrite_redis(redis: Any) -> None:
    nodes = {"target_nodes": "all"} if hasattr(redis, "get_nodes") else {}
    # A hosted Redis refuses the command, and one that is already rewriting does too: the next scrub asks again.
    with reaching(), suppress(ResponseError):
        await redis.execute_command("BGREWRITEAOF", **nodes)


async def purge(settings: Settings) -> None:
    """Returns once the bytes of all who were erased so far have left a lone OpenSearch node's disk."""
    async with opensearch.connect(settings) as client:
        markers = Markers(client, settings)
        if await markers.format() is None:
            return
        deadline = time.monotonic() + 5 * LEASE_SECONDS
        await client.indices.flush(index=f"{settings.namespace}-*", force=True)
        while await _retains_history(client, settings):
            if time.monotonic() > deadline:
                raise Unavailable("OpenSearch still keeps deleted documents for a replica. Try again later.")
            await asyncio.sleep(1)
        await expunge(client, settings)


async def _retains_history(client: AsyncOpenSearch, settings: Settings) -> bool:
    """Whether a lease still covers a write, in an index that has deleted documents. The markers name nobody."""
    pattern = f"{settings.namespace}-*,-{Markers(client, settings).index}"
    await opensearch.refresh(client, pattern)
    stats = await client.indices.stats(index=pattern, metric="docs", level="shards")
    return any(
        copy["docs"]["deleted"] and lease["retaining_seq_no"] <= copy["seq_no"]["max_seq_no"]
        for index in stats["indices"].values()
        for copies in index["shards"].values()
        for copy in copies
        for lease in copy["retention_leases"]["leases"]
    )
