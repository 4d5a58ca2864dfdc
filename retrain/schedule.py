"""The `retrain` role: trains each tenant's learners when they are due, and records promotions made in MLflow."""

import asyncio
import logging
import pickle
import sys
import time
from importlib.util import find_spec
from typing import Any

from talentloop.infra.clients import Clients
from talentloop.infra.mlflow.registry import Registry, State
from talentloop.infra.process import logs
from talentloop.infra.process.heartbeats import heartbeat
from talentloop.infra.process.loops import every, run_until_signalled
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.scope import DEFAULT_TENANT, Scope

log = logging.getLogger("talentloop.retrain.schedule")

RETRY_SECONDS = 900
LONGEST_ROUND_SECONDS = 60
"""How often the role checks what is due, unless a learner has a shorter period."""


def run(settings: Settings) -> None:
    run_until_signalled(serve(settings))


async def serve(settings: Settings) -> None:
    settings = settings.for_tenant(DEFAULT_TENANT)
    async with (
        heartbeat(settings, "retrain"),
        Registry(settings) as registry,
        Clients(settings) as clients,
        asyncio.TaskGroup() as tasks,
    ):
        pause = settings.learning.poll_seconds
        between = max(2 * pause, min([LONGEST_ROUND_SECONDS, *periods(settings).values()]))
        tasks.create_task(every(pause, lambda: _record_outside_move(registry)))
        tasks.create_task(every(15 * pause, lambda: _record_tenants_moves(registry)))
        tasks.create_task(every(between, lambda: _train_what_is_due(clients)))


def periods(settings: Settings) -> dict[str, float]:
    """Seconds between runs, for each learner that is scheduled and that this install can train."""
    learning = settings.learning
    hours = {"fusion": learning.fusion_hours, "l1": learning.l1_hours}
    if (learning.l2_hours or learning.encoder_hours) and find_spec("torch"):
        # A hub model or an endpoint cannot be tuned, and all tenants share one encoder.
        hours["l2"] = 0 if settings.text.reranker else learning.l2_hours
        hours["encoder"] = (
            0 if settings.text.encoder or settings.tenant != DEFAULT_TENANT else learning.encoder_hours
        )
    return {learner: 3600 * each for learner, each in hours.items() if each}


async def _record_outside_move(registry: Registry, state: State | None = None) -> None:
    if (state or await registry.state()).unrecorded:
        await registry.record_outside_move()


async def _record_tenants_moves(registry: Registry) -> None:
    async for tenant, _, state in registry.tenants():
        await _record_outside_move(registry.of(tenant), state)


async def _train_what_is_due(clients: Clients) -> None:
    """Redis holds when each tenant's learners last ran, and on what. Losing that delays a run by one period."""
    key, tenants = f"{clients.settings.namespace}:schedule:1", await clients.tenants.all()
    with redis.reaching():
        stored: Any = await clients.redis.hgetall(key)
        held = {name.decode(): float(value) for name, value in stored.items()}
        known = {_prefix(tenant.name) for tenant in tenants}
        if gone := [field for field in held if field[: field.rfind("/") + 1] not in known]:
            await clients.redis.hdel(key, *gone)
    for tenant in tenants:
        await _train_if_due(clients, tenant.name, key, held)


async def _train_if_due(clients: Clients, tenant: str, key: str, held: dict[str, float]) -> None:
    async def note(values: dict[str, float]) -> None:
        if values:
            with redis.reaching():
                await clients.redis.hset(key, mapping={own + name: value for name, value in values.items()})

    settings, now, own = clients.settings.for_tenant(tenant), time.time(), _prefix(tenant)
    period = periods(settings)
    await note({name: now for name in period if own + name not in held})
    if not (due := [name for name in period if now >= held.get(own + name, now) + period[name]]):
        return
    events = await clients.stores(Scope(tenant)).feedback.count()
    await note(dict.fromkeys(due, now))
    if not (due := [name for name in due if events != held.get(f"{own}{name} events", 0)]):
        return
    if await _train_apart(settings, due):
        await note({f"{name} events": events for name in due})
    else:
        await note({name: now - max(period[name] - RETRY_SECONDS, 0) for name in due})


def _prefix(tenant: str) -> str:
    return "" if tenant == DEFAULT_TENANT else f"{tenant}/"


async def _train_apart(settings: Settings, learners: list[str]) -> bool:
    """In a process of its own, which gives its memory back and can be stopped at any point."""
    log.info("Training %s", ", ".join(learners), extra={"tenant": settings.tenant})
    if settings.tenant != DEFAULT_TENANT:  # these files name the people of the tenant `default`
        learning = settings.learning.model_copy(update={"demographics": None, "judged": None})
        settings = settings.model_copy(update={"learning": learning})
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", "talentloop.retrain.schedule", stdin=asyncio.subprocess.PIPE
    )
    try:
        await child.communicate(pickle.dumps((settings, learners)))
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()
    return child.returncode == 0


if __name__ == "__main__":
    from talentloop.retrain.trainer import train

    logs.configure()
    try:
        trained = asyncio.run(train(*pickle.load(sys.stdin.buffer)))
        log.info("Registered model %s. %s", trained.version, trained.verdict)
    except InvalidInput as error:  # too little data, which only more feedback cures
        log.info("%s", error)
