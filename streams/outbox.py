"""Sends to Kafka what the API stored and could not send, because it died or Kafka was away."""

from datetime import UTC, datetime, timedelta

from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.stores import Stores
from talentloop.infra.stores.ids import EVERY_TENANT
from talentloop.infra.stores.state.feedback import FeedbackRecord
from talentloop.schemas.events import Event, Feedback, encode, key_of
from talentloop.schemas.scope import Scope

SWEEP_SECONDS = 10
GRACE = timedelta(seconds=45)
"""Until then the API may still be at its write, or at sending."""


async def send_left(stores: Stores, publisher: Publisher) -> None:
    """For every tenant. Two workers may both send an event, which then counts once."""
    outbox, topics = stores.within(EVERY_TENANT).outbox, stores.settings.topics
    async for name, events in outbox.noted_before(datetime.now(UTC) - GRACE):
        if await _stands(events[-1], stores.within(Scope(events[-1].tenant))):
            await publisher.publish((topics.for_event(one), key_of(one), encode(one)) for one in events)
        await outbox.delete([name])


async def _stands(event: Event, stores: Stores) -> bool:
    """Not if it was never stored, a colleague's decision came first, or the person has been erased."""
    if isinstance(event, Feedback):
        return FeedbackRecord.of(event) in await stores.feedback.find(candidates=[event.candidate_id])
    return await stores.jobs.get(key_of(event)) is not None
