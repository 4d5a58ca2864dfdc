"""What `up` writes to a running deployment. Imported late: the supervisor needs none of these clients."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from talentloop.infra.client import Client
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.local.home import Home, write_private
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.privacy import erasures
from talentloop.infra.settings import Settings
from talentloop.infra.stores.api_keys import Keys
from talentloop.schemas.errors import NotFound, Unavailable
from talentloop.schemas.scope import DEFAULT_TENANT

T = TypeVar("T")


def ensure_key(settings: Settings, held: str | None) -> None:
    """Makes the owner an admin key, unless the one held opens this data: it may come from another home."""
    settings = settings.for_tenant(DEFAULT_TENANT)
    if not (held and _with_keys(settings, lambda keys: keys.check(held))):
        made = _with_keys(settings, lambda keys: keys.create("local", "admin"))
        write_private(Home(settings.home).api_key, made)


def wait_for_agents(settings: Settings, deadline: float) -> None:
    """Returns once every event is processed. `deadline` is by the monotonic clock."""
    while time.monotonic() < deadline:
        with suppress(Unavailable):
            if not any(kafka.lag(settings).values()):
                return
        time.sleep(0.5)
    raise Unavailable(f"The agents have not caught up. See {Home(settings.home).log('streams')}.")


def erase_again(settings: Settings) -> None:
    with Client(settings) as client:
        client.send_all(erasures.recorded(settings.home))
    wait_for_agents(settings, deadline=time.monotonic() + settings.local.start_seconds)
    for key_id in erasures.revoked_keys(settings.home):
        with suppress(NotFound):  # It was made after the backup.
            _with_keys(settings, partial(Keys.revoke, key_id=key_id))
    Home(settings.home).erasures_due.unlink()


def _with_keys(settings: Settings, use: Callable[[Keys], Awaitable[T]]) -> T:
    async def connected() -> T:
        async with opensearch.connect(settings) as client:
            return await use(Keys(client, settings))

    with ThreadPoolExecutor(1) as apart:  # The caller's thread may have an event loop.
        return apart.submit(asyncio.run, connected()).result()
