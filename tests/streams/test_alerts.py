from datetime import UTC, datetime
from types import SimpleNamespace

from talentloop.schemas.saved_search import MatchedSearch, SavedSearch
from talentloop.serving.alerts.watchlist import Watch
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


async def test_a_jobs_saved_search_passes_over_those_whom_its_searches_leave_out_as_rejected(world):
    people = ["fits", "by-job", "by-search", "forgiven"]
    await world.handle(
        world.job("j", "Chef"),
        world.page("s", people, job_id="j"),
        world.did("reject", "by-job", "j"),
        world.did("reject", "by-search", search_id="s"),
        world.did("reject", "forgiven", "j"),
        world.did("shortlist", "forgiven", "j"),
    )
    watch = Watch("w", MatchedSearch(id="w", name="Chefs", actor=None, job_id="j"), ())
    met = [(watch, SimpleNamespace(profile=SimpleNamespace(id=person))) for person in people]
    wanted = await alerts._still_wanted(met, world.of("default"))
    assert [one.profile.id for _, one in wanted] == ["fits", "forgiven"]
    assert sorted((await world.verdicts("j")).rejected) == ["by-job", "by-search"]
