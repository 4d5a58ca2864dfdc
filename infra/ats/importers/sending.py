"""Sends events through Kafka, and returns once searches and training find them."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.util import find_spec
from typing import Any, TypeVar

from talentloop.infra.client import Client, NotDelivered
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import Unavailable
from talentloop.schemas.events import Event, Feedback

E = TypeVar("E")
Progress = Callable[[int, int], object]
"""Is told how many events are stored, and how many were sent."""
QUEUED = 20_000
"""About the most candidates that an import keeps waiting in Kafka, where another tenant's would queue behind them."""
FEEDBACK_PER_CANDIDATE = 10
"""The agents store about this many feedback events in the time of one candidate."""


def import_candidates(settings: Settings, candidates: Iterable[Mapping[str, Any]]) -> int:
    """Upsert candidate objects as of now, and return their number. Blocks, so call it outside an event loop."""
    return send(settings, ({"type": "candidate.upserted", "candidate": c} for c in candidates))


def send(
    settings: Settings,
    events: Iterable[Event | Mapping[str, Any]],
    progress: Progress | None = None,
    wait: bool = True,
) -> int:
    """Return the number of events once searches show them or, without `wait`, once Kafka has them."""
    with Client(settings) as client:
        sent = client.send_all(_paced(events, client) if wait else events, bulk=True)
        if not (wait and sent):
            return sent
        client.wait(progress=progress and (lambda left: progress(max(0, sent - left), sent)))
    if settings.opensearch.url and find_spec("opensearchpy"):
        asyncio.run(_refresh(settings))
    else:
        time.sleep(1)  # A producer that can reach only Kafka waits for the index's own refresh.
    return sent


def _paced(events: Iterable[E], client: Client) -> Iterator[E]:
    pacing, since = True, 0
    for event in events:
        yield event
        since += 1
        most = QUEUED * (FEEDBACK_PER_CANDIDATE if isinstance(event, Feedback) else 1)
        if pacing and since >= most // 2:
            since = 0
            try:
                client.wait(behind=most // 2)
            except NotDelivered:
                raise
            except Unavailable:  # No agent runs. Kafka takes the rest, and the last wait says so.
                pacing = False


async def _refresh(settings: Settings) -> None:
    from talentloop.infra.opensearch import client as opensearch
    from talentloop.infra.opensearch import indexes
    from talentloop.infra.stores import Stores

    async with opensearch.connect(settings, timeout=300) as client:
        await indexes.refresh(client, settings)
        stores = Stores(client, settings)
        await asyncio.gather(stores.profiles.refresh(), stores.jobs.refresh(), stores.feedback.refresh())
