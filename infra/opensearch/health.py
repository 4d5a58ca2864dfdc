"""Whether the indexes can answer, and what is being built."""

from typing import NamedTuple

from opensearchpy import AsyncOpenSearch

from talentloop.infra.opensearch import indexes
from talentloop.infra.opensearch.mapping import FORMAT
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores


class IndexStatus(NamedTuple):
    problem: str | None
    """Why searches cannot be answered."""
    building: tuple[int, int] | None
    """Profiles done and in all, while a search index is being built."""
    notices: list[str]


async def index_status(client: AsyncOpenSearch, settings: Settings) -> IndexStatus:
    stores = Stores(client, settings)
    each = [*stores.each, stores.markers]
    held = await client.indices.get_settings(
        index=[store.index for store in each], name="index.number_of_shards", ignore_unavailable=True
    )
    shards = {name: int(found["settings"]["index"]["number_of_shards"]) for name, found in held.items()}
    current = [index for index in await indexes.every(client, settings) if index.spec.format == FORMAT]
    newest = current[-1] if current else None
    building = (newest.meta.done, newest.meta.total) if newest and not newest.meta.filled else None
    problem = None
    if not shards:
        problem = "OpenSearch has none of this namespace's indexes yet. Start the `streams` role."
    elif missing := [store.index for store in each if store.index not in shards]:
        problem = (
            f"The index {missing[0]} is missing, and nothing can rebuild it. Restore it from a backup. "
            "`talentloop recreate-stores` starts it empty instead, which forgets what it held, erasures too."
        )
    elif not any(index.live for index in current):
        progress = f"is {building[0] / max(building[1], 1):.1%} built" if building else "is not built yet"
        problem = (
            f"The search index {progress}. The `streams` role builds it, and searches wait until it is whole."
        )
    notices = []
    if other := [store.index for store in each if shards.get(store.index, store.shards) != store.shards]:
        notices.append(
            f"`opensearch.shards` is {settings.opensearch.shards}. The search index follows it by itself, but "
            f"{', '.join(other)} keep the shards that they were made with: see docs/upgrading.md to change them."
        )
    return IndexStatus(problem, building, notices)
