"""Greenhouse's webhooks, as our events."""

import hmac
from collections.abc import Sequence
from datetime import datetime
from hashlib import sha256

from pydantic import ValidationError

from talentloop.infra.ats.greenhouse import applications, jobs, people
from talentloop.infra.ats.greenhouse.payloads import Delivery, Message
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.schemas.errors import InvalidInput, reasons
from talentloop.schemas.events import Event


def is_signed(body: bytes, signature: str, secret: str) -> bool:
    """`signature` is the header, "sha256 HEX". The comparison takes the same time wherever they differ."""
    expected = f"sha256 {hmac.new(secret.encode(), body, sha256).hexdigest()}"
    return hmac.compare_digest(signature.strip().lower().encode(), expected.encode())


async def events_of(body: bytes, at: datetime, settings: Settings, stores: Stores) -> Sequence[Event]:
    """Nothing for a ping, or an action that we do not know. `at` is when the message first came."""
    try:
        message = Message.model_validate_json(body)
        delivery = Delivery(message.action, message.payload, sha256(body).hexdigest()[:32], at, settings)
        return [
            *await people.events(delivery, stores.profiles),
            *applications.events(delivery),
            *await jobs.events(delivery, stores.jobs),
        ]
    except ValidationError as error:
        raise InvalidInput(f"Bad Greenhouse payload: {reasons(error)}") from None
