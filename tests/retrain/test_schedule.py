import pytest

from talentloop.infra.clients import Clients
from talentloop.retrain import schedule
from talentloop.schemas.scope import Scope


@pytest.fixture
def often(settings):
    hours = {"l1_hours": 1e-9, "fusion_hours": 1e-9}
    return settings.model_copy(update={"learning": settings.learning.model_copy(update=hours)})


async def test_each_tenant_is_trained_once_on_its_new_feedback_whatever_becomes_of_the_others(
    often, act, monkeypatch
):
    runs, failing = [], {"acme"}

    async def trainer(settings, learners):
        runs.append((settings.tenant, learners))
        return settings.tenant not in failing

    monkeypatch.setattr(schedule, "_train_apart", trainer)
    async with Clients(often) as clients:

        async def round_():
            runs.clear()
            await schedule._train_what_is_due(clients)
            return runs

        await clients.stores(Scope("default")).ensure()
        for tenant in ("acme", "bolt", "idle"):
            await clients.tenants.create(tenant)
        for tenant in ("acme", "bolt"):
            await clients.stores(Scope(tenant)).feedback.add([act("hire", "a", job="j")])
        both = ["fusion", "l1"]
        assert await round_() == []  # the first period begins
        assert await round_() == [("acme", both), ("bolt", both)]
        failing.clear()
        assert await round_() == [("acme", both)]
        assert await round_() == []  # also a learner that lost waits for new feedback
        await clients.stores(Scope("bolt")).feedback.add([act("hire", "b", job="j")])
        assert await round_() == [("bolt", both)]
