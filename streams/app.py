"""The `streams` role: every agent, the upkeep of what they store, and their metrics."""

import asyncio
import logging
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path

from prometheus_client import start_http_server

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.consumer import STOP_SECONDS
from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.privacy import scrub
from talentloop.infra.process import interpreter, logs
from talentloop.infra.process.heartbeats import heartbeat
from talentloop.infra.process.loops import every, run_until_signalled
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.infra.stores.tenants import Tenants
from talentloop.schemas.events import new_id
from talentloop.schemas.scope import DEFAULT_TENANT
from talentloop.streams import outbox
from talentloop.streams.agents import Agents
from talentloop.streams.alerts import Alerts
from talentloop.streams.indexing import describe
from talentloop.streams.indexing.lifecycle import Lifecycle
from talentloop.streams.indexing.writer import Indexer
from talentloop.streams.outcomes.projector import OutcomeProjector
from talentloop.streams.runtime.faust_app import App
from talentloop.streams.runtime.runner import Broken, Runner
from talentloop.streams.runtime.tenancy import Tenancy
from talentloop.streams.runtime.watchdog import watch

log = logging.getLogger(__name__)
FIRST_BUILD_SECONDS = 10
"""Events wait this long for a small index to be whole, so that they are searchable once processed."""
SCRUB_SECONDS = 10
WATCHLIST_SECONDS = 10
EXPIRY_SECONDS = 3600


def run(settings: Settings) -> None:
    """Blocks until SIGTERM. Raises if the worker must stop, for its supervisor to start another."""
    logs.configure()
    # These narrate Faust's start, and warn whenever a batch keeps the process busy.
    for name in ("mode", "kafka.net.selector", App.__module__):
        logging.getLogger(name).setLevel(logging.ERROR)
    if settings.streams.metrics_port:
        start_http_server(settings.streams.metrics_port, settings.streams.metrics_host)
    run_until_signalled(serve(settings))


async def serve(settings: Settings) -> None:
    """Until cancelled."""
    settings = settings.for_tenant(DEFAULT_TENANT)
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(heartbeat(settings, "streams"))
        client = await stack.enter_async_context(opensearch.connect(settings))
        cache = await stack.enter_async_context(redis.connect(settings, timeout=5))
        publisher = await stack.enter_async_context(Publisher(settings))
        stores, indexer = Stores(client, settings), Indexer(client, settings)
        lifecycle = Lifecycle(client, settings, indexer)
        await asyncio.to_thread(kafka.ensure_topics, settings)
        await stores.ensure()
        await Tenants(client, settings).ensure()
        await lifecycle.adopt()
        projector = OutcomeProjector(stores, cache, settings)
        alerts = Alerts(stores, publisher)
        agents = Agents(stores, indexer, projector, settings, alerts)
        tenancy = Tenancy(client, settings)
        handlers = agents.by_topic() | {settings.topics.overflow: agents.imports}
        runners = {
            topic: Runner(topic, handler, publisher, tenancy, settings) for topic, handler in handlers.items()
        }
        chores = [
            partial(every, 1, projector.repair),
            partial(every, WATCHLIST_SECONDS, partial(alerts.prepare, indexer.encoders)),
            partial(every, outbox.SWEEP_SECONDS, partial(outbox.send_left, stores, publisher)),
            partial(every, EXPIRY_SECONDS, agents.expire),
            partial(every, EXPIRY_SECONDS, partial(asyncio.to_thread, kafka.enforce_retention, settings)),
            partial(every, SCRUB_SECONDS, partial(scrub.when_due, client, cache, settings, new_id())),
        ]
        if settings.mlflow.url:
            registry = await stack.enter_async_context(Registry(settings))
            chores.append(partial(every, settings.learning.poll_seconds, partial(lifecycle.follow, registry)))
        if settings.llm.url:
            chores.append(partial(describe.run, client, settings))
        owning = asyncio.create_task(lifecycle.run())
        stack.push_async_callback(asyncio.wait, [owning])
        stack.callback(owning.cancel)
        with suppress(TimeoutError):
            await asyncio.wait_for(lifecycle.whole.wait(), FIRST_BUILD_SECONDS)
        interpreter.settle()
        await consume(settings, runners, *chores)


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
