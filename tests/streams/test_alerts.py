from datetime import UTC, datetime

from talentloop.schemas.saved_search import SavedSearch
from talentloop.streams import alerts


async def test_a_long_watchlist_is_loaded_before_a_profile_needs_it_and_goes_with_its_searches(
    world, monkeypatch
):
    monkeypatch.setattr(alerts, "_LOADED_AT_ONCE", 2)
    rest = {"name": "Chefs", "saved_at": datetime.now(UTC), "search": {}, "musts": [], "filters": []}
    for tenant, ids in {"acme": "ab", "bolt": "c"}.items():
        await world.of(tenant).saved_searches.add(SavedSearch(id=one, texts=["+chef"], **rest) for one in ids)
    agent = alerts.Alerts(world.stores, world.publisher)
    await agent.prepare(world.indexer.encoders)
    assert {name: set(held.watchlist.watches) for name, held in agent._held.items()} == {"acme": {"a", "b"}}
    await world.of("acme").saved_searches.delete_all()
    await agent.prepare(world.indexer.encoders)
    assert not agent._held
