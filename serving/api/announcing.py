"""Tells Kafka of events that the desk has already stored."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from talentloop.infra.clients import Clients
from talentloop.infra.process.loops import patiently
from talentloop.infra.stores import Stores
from talentloop.schemas.errors import Unavailable
from talentloop.schemas.events import Event
from talentloop.serving.api.events import publish

log = logging.getLogger(__name__)
PATIENCE_SECONDS = 300


async def announce(clients: Clients, stores: Stores, events: Sequence[Event]) -> None:
    """Runs after the answer has gone, so a slow Kafka never makes a saved decision look lost."""
    send = partial(publish, clients, events)
    with suppress(Unavailable):
        await send()
        return
    # The agents then count outcomes afresh from the store, even if this process dies while it waits.
    with suppress(Unavailable):
        await stores.markers.outcomes_missed()
    try:
        await asyncio.wait_for(patiently(send), PATIENCE_SECONDS)
    except TimeoutError:
        log.warning("Kafka did not take %d events. They are stored, and count all the same.", len(events))
