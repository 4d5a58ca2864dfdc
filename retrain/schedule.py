"""The `retrain` role: trains each learner when it is due, and records promotions."""

import asyncio
import logging
import pickle
import signal
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from opensearchpy import AsyncOpenSearch
from redis.asyncio import Redis

from talentloop.infra.mlflow.registry import Registry, State
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.process import logs
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import Settings
from talentloop.infra.stores.feedback import FeedbackLog
from talentloop.schemas.errors import InvalidInput, TalentloopError

log = logging.getLogger("talentloop.retrain.schedule")

RETRY_SECONDS = 900


def run(settings: Settings) -> None:
    async def until_stopped() -> None:
        task = asyncio.create_task(serve(settings))
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(until_stopped())


async def serve(settings: Settings) -> None:
    async with (
        Registry(settings) as registry,
        opensearch.connect(settings, timeout=120) as client,
        redis.connect(settings, timeout=5) as cache,
        asyncio.TaskGroup() as tasks,
    ):
        seen = None

        async def record() -> None:
            nonlocal seen
            # Only a move that is still unrecorded a look later: our own promotion records itself.
            state: State = await registry.state()
            if state == seen and state.unrecorded:
                await registry.record_outside_move()
            seen = state

        pause = settings.learning.poll_seconds
        tasks.create_task(_repeat(record, pause))
        tasks.create_task(_repeat(lambda: _train_if_due(settings, client, cache), 2 * pause))


def periods(settings: Settings) -> dict[str, float]:
    """Seconds between runs, for each learner that is scheduled and that this install can train."""
    learning = settings.learning
    hours = {"fusion": learning.fusion_hours, "l1": learning.l1_hours}
    if find_spec("torch"):  # only our own text models can be tuned
        hours["l2"] = 0 if settings.text.reranker else learning.l2_hours
        hours["encoder"] = 0 if settings.text.encoder else learning.encoder_hours
    return {learner: 3600 * each for learner, each in hours.items() if each}


async def _train_if_due(settings: Settings, client: AsyncOpenSearch, cache: Redis) -> None:
    """Redis holds when each learner last ran, and on what. Losing that delays a run by one period."""
    key, now, every = f"{settings.namespace}:schedule:1", time.time(), periods(settings)
    with redis.reaching():
        stored: Any = await cache.hgetall(key)
        held = {name.decode(): float(value) for name, value in stored.items()}
        if unknown := every.keys() - held.keys():
            await cache.hset(key, mapping=dict.fromkeys(unknown, now))
        if not (due := [name for name, period in every.items() if now >= held.get(name, now) + period]):
            return
        feedback = FeedbackLog(client, settings)
        await feedback.ensure()
        events = await feedback.count()
        await cache.hset(key, mapping=dict.fromkeys(due, now))
        if not (due := [name for name in due if events != held.get(f"{name} events", 0)]):
            return
        if await _train_apart(settings, due):
            await cache.hset(key, mapping={f"{name} events": events for name in due})
        else:
            await cache.hset(key, mapping={n: now - max(every[n] - RETRY_SECONDS, 0) for n in due})


async def _train_apart(settings: Settings, learners: list[str]) -> bool:
    """In a process of its own, which gives its memory back and can be stopped at any point."""
    log.info("Training %s", ", ".join(learners))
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


async def _repeat(work: Callable[[], Awaitable[None]], seconds: float) -> None:
    failure = None
    while True:
        try:
            await work()
            failure = None
        except Exception as error:
            if str(error) != failure:
                log.warning("%s", error, exc_info=not isinstance(error, TalentloopError))
            failure = str(error)
        await asyncio.sleep(seconds)


if __name__ == "__main__":
    from talentloop.retrain.trainer import train

    logs.configure()
    given, due = pickle.load(sys.stdin.buffer)
    try:
        trained = asyncio.run(train(given, due))
        if not trained.passed and trained.kept == ["fusion", "l1"]:  # fusion won, and L1 held it back
            trained = asyncio.run(train(given, ["fusion"]))
        log.info("Registered model %s. %s", trained.version, trained.verdict)
    except InvalidInput as error:  # too little data, which only more feedback cures
        log.info("%s", error)
