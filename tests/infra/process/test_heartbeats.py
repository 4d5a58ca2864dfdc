import asyncio

from talentloop.infra.process import heartbeats, metrics
from talentloop.infra.process.heartbeats import heartbeat, pulses
from talentloop.infra.redis import client as redis


async def test_a_role_that_stopped_or_never_started_is_named_and_one_that_nobody_runs_is_not(
    settings, monkeypatch
):
    monkeypatch.setattr(heartbeats, "BEAT_SECONDS", 0.5)
    monkeypatch.setattr(heartbeats, "SILENT_SECONDS", 2)
    async with redis.connect(settings, timeout=5) as client, heartbeat(settings, "api"):

        async def until(expected):
            while {
                role: bool(one.problem) for role, one in (await pulses(client, settings, ["streams"])).items()
            } != expected:
                await asyncio.sleep(0.05)

        async with asyncio.timeout(60):
            async with heartbeat(settings, "search"):
                await until({"api": False, "streams": True, "search": False})
            await until({"api": False, "streams": True, "search": True})
        assert "`search` role has sent no heartbeat for" in (await pulses(client, settings))["search"].problem
    (gauge,) = metrics.ROLE_SILENT_SECONDS.collect()
    assert {sample.labels["role"]: sample.value for sample in gauge.samples}["search"] > 1
