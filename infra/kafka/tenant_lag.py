"""One tenant's part of what the agents have yet to process. Kafka cannot tell, so the records are read."""

import time
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from kafka import TopicPartition
from pydantic_core import from_json

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.settings import Settings
from talentloop.schemas.scope import DEFAULT_TENANT

COUNTING_SECONDS = 5


def tenant_lag(settings: Settings) -> int:
    """Never too low: a record that is not JSON, or that there was no time to read, counts."""
    backlog = kafka.backlog(settings)
    left, deadline = sum(map(len, backlog.values())), time.monotonic() + COUNTING_SECONDS
    counted = 0
    for record in kafka.read(settings, backlog):
        if time.monotonic() > deadline:
            return counted + left
        counted, left = counted + _may_be_of(record, {settings.tenant}), left - 1
    return counted


def overflow_ends(settings: Settings, tenants: Collection[str]) -> dict[TopicPartition, int]:
    """How far the agents must come on the overflow topic to have processed what these tenants have there."""
    waiting = kafka.read(settings, kafka.unread(settings, kafka.group(settings), [settings.topics.overflow]))
    return {
        TopicPartition(record.topic, record.partition): record.offset + 1
        for record in waiting
        if _may_be_of(record, tenants)
    }


def _may_be_of(record: Any, tenants: Collection[str]) -> bool:
    with suppress(ValueError, TypeError, AttributeError):
        return (from_json(record.value).get("tenant") or DEFAULT_TENANT) in tenants
    return True
