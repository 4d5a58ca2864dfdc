"""Other systems' messages, in their own formats: Greenhouse's webhooks, and User Behavior Insights."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from fastapi import APIRouter, Request

from talentloop.infra.ats import greenhouse, ubi
from talentloop.infra.clients import Clients
from talentloop.infra.redis import client as redis
from talentloop.schemas import limits
from talentloop.schemas.errors import NotFound, Unauthorized
from talentloop.schemas.scope import DEFAULT_TENANT, Scope, Tenant
from talentloop.serving.api.access import Anyone
from talentloop.serving.api.bodies import body, takes
from talentloop.serving.api.context import TheClients
from talentloop.serving.api.events import Accepted, publish

router = APIRouter(tags=["webhooks"])
BODIES = (ubi.UbiEvents,)
GREENHOUSE_BYTES = 4_000_000
REMEMBERED = timedelta(days=2)
"""How long a message is known again if it is delivered once more."""


class UbiAccepted(Accepted):
    ignored: int


@router.post("/webhooks/greenhouse")
async def greenhouse_webhook(clients: TheClients, request: Request) -> Accepted:
    """Takes no key: the `Signature` header proves the sender. Answers 200 once Kafka has the events."""
    secret = clients.settings.greenhouse.secret
    if not secret:
        raise NotFound("This route is off. Set `greenhouse.secret` to the webhooks' secret key.")
    return await _receive(clients, request, DEFAULT_TENANT, secret.get_secret_value())


@router.post("/webhooks/greenhouse/{tenant}")
async def tenant_greenhouse_webhook(clients: TheClients, request: Request, tenant: Tenant) -> Accepted:
    """The same for a tenant, with the secret from `talentloop tenants update --greenhouse-secret`."""
    found = (await clients.tenants.among([tenant])).get(tenant)
    return await _receive(clients, request, tenant, found.greenhouse_secret if found else None)


async def _receive(clients: Clients, request: Request, tenant: str, secret: str | None) -> Accepted:
    """A tenant that is unknown answers as a wrong signature does, so that nobody learns who the customers are."""
    raw = await body(request, GREENHOUSE_BYTES)
    if not (secret and greenhouse.is_signed(raw, request.headers.get("signature", ""), secret)):
        where = (
            "`greenhouse.secret`"
            if tenant == DEFAULT_TENANT
            else "the tenant's name and its Greenhouse secret"
        )
        raise Unauthorized(f"The `Signature` header does not fit the body. Check {where}.")
    at = await _first_seen(clients, tenant, request.headers.get("greenhouse-event-id", "").encode() + raw)
    settings = clients.settings.for_tenant(tenant)
    return await publish(
        clients, await greenhouse.events_of(raw, at, settings, clients.stores(Scope(tenant)))
    )


async def _first_seen(clients: Clients, tenant: str, delivery: bytes) -> datetime:
    """Most messages state no time. A redelivery gets its first one, so it cannot outrank what came between."""
    now = datetime.now(UTC)
    whose = b"" if tenant == DEFAULT_TENANT else f"{tenant}/".encode()
    key = f"{clients.settings.namespace}:greenhouse:{sha256(whose + delivery).hexdigest()[:32]}"
    with suppress(redis.RedisAway), redis.reaching():
        first = await clients.redis.set(key, now.isoformat(), nx=True, get=True, ex=REMEMBERED)
        if isinstance(first, bytes):
            return datetime.fromisoformat(first.decode())
    return now


@router.post("/v1/ubi/events", status_code=202, openapi_extra=takes("UbiEvents"))
async def ubi_events(key: Anyone, clients: TheClients, request: Request) -> UbiAccepted:
    """Clicks on a search's results become feedback. Other events are counted as `ignored`."""
    feedback, ignored = await asyncio.to_thread(ubi.feedback_in, await body(request, limits.BODY_BYTES))
    for event in feedback:
        event.tenant = key.tenant
    return UbiAccepted(accepted=(await publish(clients, feedback, key)).accepted, ignored=ignored)
