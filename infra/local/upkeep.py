"""What `up` and `backup` ask of a running deployment. Imported late: the supervisor needs none of these clients."""

import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from opensearchpy import AsyncOpenSearch
from pydantic import ValidationError

from talentloop.infra.client import Client
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.dead_letters import DeadLetters
from talentloop.infra.local import kafka_logs
from talentloop.infra.local.home import Home, write_private
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.privacy import erasures, tenants
from talentloop.infra.privacy.scrub import purge
from talentloop.infra.process.loops import run_apart
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores
from talentloop.infra.stores.api_keys import Keys
from talentloop.schemas.dead_letter import DeadLetter
from talentloop.schemas.errors import NotFound, Unavailable
from talentloop.schemas.scope import DEFAULT_TENANT

T = TypeVar("T")


def ensure_key(settings: Settings, held: str | None) -> None:
    """Makes the owner an admin key, unless the one held opens this data: it may come from another home."""
    settings = settings.for_tenant(DEFAULT_TENANT)
    if not (held and _with_keys(settings, lambda keys: keys.check(held))):
        made = _with_keys(settings, lambda keys: keys.create("local", "admin"))
        write_private(Home(settings.home).api_key, made)


def wait_for_agents(settings: Settings, patience: float) -> None:
    """Returns once every event sent so far is processed. Raises after `patience` seconds in which none was."""
    ends = kafka.held(settings, kafka.agent_topics(settings))
    least, deadline = math.inf, time.monotonic() + patience
    while time.monotonic() < deadline:
        with suppress(Unavailable):
            backlog = kafka.backlog(settings).items()
            if not (left := sum(max(0, ends.get(key, span).stop - span.start) for key, span in backlog)):
                return
            if left < least:
                least, deadline = left, time.monotonic() + patience
        time.sleep(0.5)
    raise Unavailable(f"The agents have not caught up. See {Home(settings.home).log('streams')}.")


def prepare_backup(settings: Settings, folder: Path) -> dict[str, int]:
    """Returns the first offset that a backup needs of each partition, and writes into `folder` the earlier
    records that it needs as well: the dead letters that hold nothing of an erased person.
    """
    settings = settings.for_tenant(DEFAULT_TENANT)
    wait_for_agents(settings, settings.local.start_seconds)
    run_apart(purge(settings))
    with kafka.admin(settings) as admin:
        topics = [topic for topic in admin.list_topics() if topic.startswith(f"{settings.namespace}.")]
    held = kafka.held(settings, topics)
    starts = {key: span.stop for key, span in held.items()}
    starts |= {key: span.start for key, span in kafka.backlog(settings).items()}
    kept = _with_opensearch(
        settings, lambda client: DeadLetters(Stores(client, settings), settings).showable()
    )
    letters = kafka.read(
        settings, {key: span for key, span in held.items() if key.topic == settings.topics.dead_letters}
    )
    kafka_logs.write_records((letter for letter in letters if _letter_id(letter.value) in kept), folder)
    return {f"{key.topic}-{key.partition}": start for key, start in starts.items()}


def _letter_id(value: bytes | None) -> str | None:
    try:
        return DeadLetter.model_validate_json(value or b"").id
    except ValidationError:
        return None


def erase_again(settings: Settings) -> None:
    settings = settings.for_tenant(DEFAULT_TENANT)
    run_apart(tenants.erase_again(settings))
    with Client(settings) as client:
        client.send_all(erasures.recorded(settings.home))
    wait_for_agents(settings, settings.local.start_seconds)
    for key_id in erasures.revoked_keys(settings.home):
        with suppress(NotFound):  # It was made after the backup.
            _with_keys(settings, partial(Keys.revoke, key_id=key_id))
    Home(settings.home).erasures_due.unlink()


def _with_keys(settings: Settings, use: Callable[[Keys], Awaitable[T]]) -> T:
    return _with_opensearch(settings, lambda client: use(Keys(client, settings)))


def _with_opensearch(settings: Settings, use: Callable[[AsyncOpenSearch], Awaitable[T]]) -> T:
    async def connected() -> T:
        async with opensearch.connect(settings) as client:
            return await use(client)

    return run_apart(connected())
