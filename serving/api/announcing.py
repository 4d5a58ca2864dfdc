"""Tells Kafka of events that the desk has already stored."""

from contextlib import suppress

from talentloop.infra.clients import Clients
from talentloop.infra.stores import Stores
from talentloop.infra.stores.outbox import Unsent
from talentloop.schemas.errors import Unavailable
from talentloop.serving.api.events import publish


async def announce(clients: Clients, stores: Stores, unsent: Unsent) -> None:
    """Runs after the answer has gone, so a slow Kafka never makes a saved decision look lost.

    What this cannot send stays in the outbox, and the agents send it.
    """
    with suppress(Unavailable):
        try:
            await publish(clients, unsent.events)
        except Unavailable:
            # The agents then count outcomes afresh from the store, so that searches need not wait for Kafka.
            await stores.markers.outcomes_missed()
        else:
            await stores.outbox.delete([unsent.id])
