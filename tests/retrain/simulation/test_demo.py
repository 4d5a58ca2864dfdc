from datetime import UTC, datetime

import pytest

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.stores import Stores
from talentloop.retrain.simulation.demo import claim
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.events import EVENT


async def test_the_demo_refuses_a_deployment_with_real_feedback(settings, store, act):
    await store([], [act("hire", "a", job="j")])
    with pytest.raises(InvalidInput, match="real feedback"):
        await claim(settings, generating=False)


async def test_generated_people_are_never_added_to_a_real_pool(settings, store):
    await store([], [])
    event = {"type": "candidate.upserted", "id": "e", "at": datetime.now(UTC), "candidate": {"id": "a"}}
    async with opensearch.connect(settings) as client:
        await Stores(client, settings).profiles.apply([(EVENT.validate_python(event), None)])
    with pytest.raises(InvalidInput, match="candidates of your own"):
        await claim(settings, generating=True)


@pytest.mark.long
def test_the_demo_ends_with_a_better_model_serving(settings, talentloop):
    outcome = talentloop(settings.home, "demo", "--json")
    assert (outcome["simulated"], outcome["before"]["model"], outcome["after"]["model"]) == (True, "0", "1")
    assert outcome["after"]["ndcg20"] > outcome["before"]["ndcg20"]
    assert "/#key=" in outcome["console"]
