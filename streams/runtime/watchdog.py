"""Reports lag, and notices a consumer that has gone quiet while events wait for it."""

import asyncio
import time
from collections import Counter

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.process import metrics
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import Unavailable
from talentloop.streams.runtime.faust_app import App
from talentloop.streams.runtime.runner import Broken


async def watch(app: App, settings: Settings) -> None:
    """Until cancelled, or `Broken`. Waiting for OpenSearch or for Kafka is no stall."""
    patience = settings.streams.stall_seconds
    since: dict[tuple[str, int, int], float] = {}
    while True:
        await asyncio.sleep(min(5, patience / 3))
        try:
            backlog = await asyncio.to_thread(kafka.backlog, settings)
        except Unavailable:
            since = {}
            continue
        lag = Counter[str]()
        for partition, span in backlog.items():
            lag[partition.topic] += len(span)
        for topic in app.runners:
            metrics.LAG.labels(topic).set(lag[topic])
        idle = [
            (partition.topic, partition.partition, span.start)
            for partition, span in backlog.items()
            if app.answers_for(*partition) and not app.runners[partition.topic].busy
        ]
        now = time.monotonic()
        since = {place: since.get(place, now) for place in idle}
        for (topic, _, _), start in since.items():
            if now - start > patience:
                raise Broken(
                    f"Events waited {patience:g} s on {topic} and none was read. A restart reads them."
                )
