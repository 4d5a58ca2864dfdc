"""The whole profile store, read in a way that can stop and go on at any later time.

Each shard numbers its writes. Reading in that order needs no snapshot, so nothing expires meanwhile.
"""

from collections.abc import AsyncIterator
from typing import Any

from talentloop.infra.opensearch.client import PRIMARIES, Json, whole
from talentloop.infra.stores.profile_document import StoredProfile, read
from talentloop.infra.stores.profiles import Profiles


async def identity(profiles: Profiles) -> tuple[str, int]:
    """The index's UUID and its number of shards."""
    (held,) = (await profiles.client.indices.get_settings(index=profiles.index)).values()
    return held["settings"]["index"]["uuid"], int(held["settings"]["index"]["number_of_shards"])


async def since(
    profiles: Profiles, checkpoint: list[int], size: int
) -> AsyncIterator[tuple[list[StoredProfile], list[int]]]:
    """Pages of every tenant's profiles, each with the checkpoint that follows it.

    They hold everyone who was last written before the call. An empty checkpoint is the beginning.
    """
    await profiles.refresh()
    checkpoint = checkpoint.copy() or [0] * (await identity(profiles))[1]
    for shard in range(len(checkpoint)):
        newest = await _hits(profiles, shard, size=1, sort=[{"_seq_no": "desc"}, "_doc"], _source=False)
        end = newest[0]["sort"][0] + 1 if newest else 0
        window = size
        while (start := checkpoint[shard]) < end:
            query = {"range": {"_seq_no": {"gte": start, "lt": start + window}}}
            hits = await _hits(
                profiles, shard, size=size, query=query, sort=["_seq_no", "_doc"], version=True
            )
            full = len(hits) == size
            checkpoint[shard] = hits[-1]["sort"][0] + 1 if full else min(start + window, end)
            # An update leaves a gap. The window widens over gaps, and narrows so that little is sorted.
            window = max(size, window // 2) if full else window * 2
            if hits:
                yield [read(hit) for hit in hits], checkpoint.copy()


async def _hits(profiles: Profiles, shard: int, **body: Any) -> list[Json]:
    answer = await profiles.client.search(
        index=profiles.index, body=body, preference=f"_shards:{shard}|{PRIMARIES}"
    )
    return list(whole(answer)["hits"]["hits"])
