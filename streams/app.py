"""The `streams` role: every agent, the upkeep of what they store, and their metrics."""

import asyncio
import logging
import signal
import sys
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path

import uvloop
from prometheus_client import start_http_server

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.process import interpreter, logs
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.schemas.errors import Unavailable
from talentloop.streams.agents import Agents
from talentloop.streams.indexing import describe
from talentloop.streams.indexing.lifecycle import IndexKeeper
from talentloop.streams.indexing.writer import Indexer
from talentloop.streams.outcomes.projector import OutcomeProjector
from talentloop.streams.runtime.faust_app import App
from talentloop.streams.runtime.runner import Broken, Runner
from talentloop.streams.runtime.watchdog import watch

log = logging.getLogger(__name__)
STOP_SECONDS = 4
EXPIRY_SECONDS = 3600


def run(settings: Settings) -> None:
    """Blocks until SIGTERM. Raises if the worker must stop, for its supervisor to start another."""
    logs.configure()
    # These narrate Faust's start, and warn whenever a batch keeps the process busy.
    for name in ("mode", "kafka.net.selector", App.__module__):
        logging.getLogger(name).setLevel(logging.ERROR)
    # While a thread encodes, each read from a socket waits this long for its turn.
    sys.setswitchinterval(0.001)
    if settings.streams.metrics_port:
        start_http_server(settings.streams.metrics_port, settings.streams.metrics_host)
    uvloop.run(_until_signalled(settings))


async def _until_signalled(settings: Settings) -> None:
    serving = asyncio.create_task(serve(settings))
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
    with suppress(asyncio.CancelledError):
        await serving


async def serve(settings: Settings) -> None:
    """Until cancelled."""
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(opensearch.connect(settings))
        cache = await stack.enter_async_context(redis.connect(settings, timeout=5))
        publisher = await stack.enter_async_context(Publisher(settings))
        stores, indexer = Stores(client, settings), Indexer(client, settings)
        await asyncio.to_thread(kafka.ensure_topics, settings)
        await stores.ensure()
        await indexer.ensure()
        projector = OutcomeProjector(stores, cache, settings)
        agents = Agents(stores, indexer, projector, settings)
        runners = {
            name: Runner(name, handle, publisher, settings) for name, handle in agents.by_topic().items()
        }
        keepers = []
        if settings.mlflow.url:
            keeper = IndexKeeper(await stack.enter_async_context(Registry(settings)), client, settings)
            keepers.append(partial(_every, 2 * settings.learning.poll_seconds, keeper.follow))
        interpreter.settle()
        await consume(
            settings,
            runners,
            *keepers,
            partial(_every, 1, projector.repair),
            *([partial(describe.run, client, settings)] if settings.llm.url else []),
            partial(_every, EXPIRY_SECONDS, agents.expire),
            partial(_every, EXPIRY_SECONDS, partial(asyncio.to_thread, kafka.enforce_retention, settings)),
        )


async def consume(
    settings: Settings, runners: Mapping[str, Runner], *chores: Callable[[], Awaitable[None]]
) -> None:
    """Feed the runners from Kafka until cancelled, or until any part fails."""
    with tempfile.TemporaryDirectory(prefix="talentloop-streams-") as datadir:
        app = App(settings, runners, Path(datadir))
        parts = [_run_faust(app), watch(app, settings), *(runner.run() for runner in runners.values())]
        tasks = [asyncio.ensure_future(part) for part in (*parts, *(chore() for chore in chores))]
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            # Commits what is written and leaves the group, so that another worker takes over at once.
            await asyncio.wait([asyncio.create_task(app.stop())], timeout=STOP_SECONDS)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=1)


async def _run_faust(app: App) -> None:
    await app.start()
    log.info("Agents started")
    await app.wait_until_stopped()
    raise Broken(f"The Kafka consumer stopped with {type(app.crash_reason).__name__}. A restart resumes it.")


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except Unavailable as error:
            log.warning("Upkeep must wait", extra={"cause": str(error)})
            await asyncio.sleep(min(3 * seconds, 60))
        else:
            await asyncio.sleep(seconds)
