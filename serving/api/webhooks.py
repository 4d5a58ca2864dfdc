"""Other systems' messages, in their own formats: Greenhouse's webhooks, and User Behavior Insights."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from fastapi import APIRouter, Request

from talentloop.infra.ats import greenhouse, ubi
from talentloop.infra.redis import client as redis
from talentloop.schemas import limits
from talentloop.schemas.errors import NotFound
from talentloop.serving.api.access import Anyone, Unauthorized
from talentloop.serving.api.bodies import body, takes
from talentloop.serving.api.context import TheEngine
from talentloop.serving.api.events import Accepted, publish
from talentloop.serving.search.engine import Engine

router = APIRouter(tags=["webhooks"])
BODIES = (ubi.UbiEvents,)
GREENHOUSE_BYTES = 4_000_000
REMEMBERED = timedelta(days=2)
"""How long a message is known again if it is delivered once more."""


class UbiAccepted(Accepted):
    ignored: int


@router.post("/webhooks/greenhouse")
async def greenhouse_webhook(engine: TheEngine, request: Request) -> Accepted:
    """Takes no key: the `Signature` header proves the sender. Answers 200 once Kafka has the events."""
    config = engine.settings.greenhouse
    if not config.secret:
        raise NotFound("This route is off. Set `greenhouse.secret` to the webhooks' secret key.")
    raw = await body(request, GREENHOUSE_BYTES)
    if not greenhouse.is_signed(raw, request.headers.get("signature", ""), config.secret.get_secret_value()):
        raise Unauthorized("The `Signature` header does not fit the body. Check `greenhouse.secret`.")
    at = await _first_seen(engine, request.headers.get("greenhouse-event-id", "").encode() + raw)
    return await publish(engine, await greenhouse.events_of(raw, at, config, engine.stores))


async def _first_seen(engine: Engine, delivery: bytes) -> datetime:
    """Most messages state no time. A redelivery gets its first one, so it cannot outrank what came between."""
    now = datetime.now(UTC)
    key = f"{engine.settings.namespace}:greenhouse:{sha256(delivery).hexdigest()[:32]}"
    with suppress(redis.RedisAway), redis.reaching():
        first = await engine.redis.set(key, now.isoformat(), nx=True, get=True, ex=REMEMBERED)
        if isinstance(first, bytes):
            return datetime.fromisoformat(first.decode())
    return now


@router.post("/v1/ubi/events", status_code=202, openapi_extra=takes("UbiEvents"))
async def ubi_events(_: Anyone, engine: TheEngine, request: Request) -> UbiAccepted:
    """Clicks on a search's results become feedback. Other events are counted as `ignored`."""
    feedback, ignored = await asyncio.to_thread(ubi.feedback_in, await body(request, limits.BODY_BYTES))
    return UbiAccepted(accepted=(await publish(engine, feedback)).accepted, ignored=ignored)
