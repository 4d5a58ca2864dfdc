from datetime import UTC, datetime

import pytest

from talentloop.infra.clients import Clients
from talentloop.infra.opensearch import indexes
from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.schemas.events import CandidateUpserted
from talentloop.schemas.scope import Scope
from talentloop.serving.directory import duplicates
from talentloop.serving.directory.people import Directory
from talentloop.streams.indexing.lifecycle import Lifecycle
from talentloop.streams.indexing.writer import Indexer


@pytest.mark.parametrize("shards", [1, 3])
async def test_every_pair_is_listed_whichever_shards_and_segments_its_two_lie_in(
    settings, monkeypatch, shards
):
    monkeypatch.setattr(duplicates, "_SHARED_KEYS", 21)
    monkeypatch.setattr(duplicates, "_KEYS_AT_ONCE", 100)
    monkeypatch.setattr(duplicates, "SECONDS", 600)
    settings = settings.model_copy(
        update={"opensearch": settings.opensearch.model_copy(update={"shards": shards})}
    )
    people = [{"id": str(n), "emails": [f"{n % 200}@example.com"]} for n in range(220)]
    at = datetime.now(UTC)
    events = [
        (CandidateUpserted(type="candidate.upserted", id="e", at=at, candidate=one), None) for one in people
    ]
    async with Clients(settings) as clients:
        await Lifecycle(clients.opensearch, settings).build()
        stores = clients.stores(Scope())
        for some in (events[:200], events[200:]):
            profiles = (await stores.profiles.apply(some)).profiles
            written = await Indexer(clients.opensearch, settings).apply(profiles)
            await indexes.refresh(clients.opensearch, settings)
        index = SearchIndex(clients.opensearch, indexes.live(settings, written.encoder.id), stores.scope)
        found, more = await duplicates.groups(Directory.of(index, stores), 100)
    pairs = sorted(sorted(int(one.person.id) for one in group.records) for group in found)
    assert (pairs, more) == ([[n, n + 200] for n in range(20)], False)
