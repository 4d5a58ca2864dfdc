"""Sends candidates through Kafka, and returns once searches find them."""

import asyncio
import time
from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec
from typing import Any

from talentloop.infra.client import Client
from talentloop.infra.settings import Settings
from talentloop.schemas.events import Event

Progress = Callable[[int, int], object]
"""Is told how many people are searchable, and how many were sent."""


def import_candidates(
    settings: Settings, candidates: Iterable[Mapping[str, Any]], progress: Progress | None = None
) -> int:
    """Upsert candidate objects as of now, and return their number. Blocks, so call it outside an event loop."""
    return send(settings, ({"type": "candidate.upserted", "candidate": c} for c in candidates), progress)


def send(
    settings: Settings,
    events: Iterable[Event | Mapping[str, Any]],
    progress: Progress | None = None,
    wait: bool = True,
) -> int:
    """Return the number of events once searches show them or, without `wait`, once Kafka has them."""
    with Client(settings) as client:
        sent = client.send_all(events, bulk=True)
        if not (wait and sent):
            return sent
        client.wait(progress=progress and (lambda left: progress(max(0, sent - left), sent)))
    if settings.opensearch.url and find_spec("opensearchpy"):
        asyncio.run(_refresh(settings))
    else:
        time.sleep(1)  # A producer that can reach only Kafka waits for the index's own refresh.
    return sent


async def _refresh(settings: Settings) -> None:
    from talentloop.infra.opensearch import client as opensearch
    from talentloop.infra.opensearch import search_index
    from talentloop.infra.stores import Stores

    async with opensearch.connect(settings, timeout=300) as client:
        await search_index.refresh(client, settings)
        await Stores(client, settings).profiles.refresh()  # so that `status` counts them too
