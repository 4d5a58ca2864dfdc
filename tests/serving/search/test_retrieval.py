import pytest

from talentloop.retrain.simulation.occupations import families
from talentloop.schemas.scope import Scope
from talentloop.serving.profiles.cards import Cards


@pytest.mark.long
async def test_the_nearest_people_are_found_where_hundreds_share_each_profile(desk):
    roles = [family.roles[0] for family in families()[:100]]
    crowd = [{"id": f"c{n}", "title": roles[n % 100][1][0]} for n in range(20_000)]
    for start in range(0, len(crowd), 5000):
        await desk.add(*crowd[start : start + 5000])
    await desk.clients.opensearch.indices.forcemerge(
        index=f"{desk.settings.namespace}-search-*", max_num_segments=1
    )
    await desk.add(crowd[0])
    encoder, titles = desk.engine.champions.deployment.model.encoder, [role[1][0] for role in roles]
    index = await desk.engine.index(Scope())
    for wanted in encoder.titles([role[0][0] for role in roles[:20]]):
        found = Cards.unpack((await index.nearest(wanted, [], 1000)).cards, encoder.dim)
        nearest = titles[(encoder.titles(titles) @ wanted).argmax()]
        assert sum(crowd[int(key[1:])]["title"] == nearest for key in found.ids) >= 180


async def test_equal_profiles_rank_equally_in_every_stage(desk):
    await desk.add(*({"id": f"c{n}", "title": "Pastry Chef"} for n in range(7)))
    results = (await desk.search("baker", explain=True)).results
    assert len(results) == 7
    assert {result.explanation.stages["vector"].rank for result in results} == {1}
    assert len({result.score for result in results}) == 1
