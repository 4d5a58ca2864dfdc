"""Kafka for the asynchronous services."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Self

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, MessageSizeTooLargeError

from talentloop.infra.kafka.admin import RECORD_BYTES
from talentloop.infra.kafka.connection import connection, unavailable
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import InvalidInput

DEADLINE_SECONDS = 10
Headers = Sequence[tuple[str, bytes | None]]
Record = tuple[str, str, bytes] | tuple[str, str, bytes, Headers]
"""Topic, key, value and any headers."""


class Publisher:
    """Connects on first use, and afresh after a failure, so it outlives any outage. Tasks may share it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._config = connection(settings)
        self._producer: AIOKafkaProducer | None = None
        self._connecting = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._drop(self._producer)

    async def publish(self, records: Iterable[Record]) -> None:
        """Send the records, and return once every in-sync replica has them all.

        After `Unavailable`, some may have arrived: send them all again.
        """
        producer = None
        sent: list[asyncio.Future[Any]] = []
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                producer = await self._connected()
                for record in records:
                    topic, key, value = record[:3]
                    headers = list(record[3]) if len(record) == 4 else None
                    sent.append(await producer.send(topic, value, key.encode(), headers=headers))
                for outcome in await asyncio.gather(*sent, return_exceptions=True):
                    if isinstance(outcome, BaseException):
                        raise outcome
        except MessageSizeTooLargeError:
            raise InvalidInput("A record is larger than its Kafka topic allows. Shorten it.") from None
        except (KafkaError, OSError) as error:
            for future in sent:
                future.cancel()
            await self._drop(producer)
            raise unavailable(self._settings, error) from error

    async def has_topic(self, topic: str) -> bool:
        """Ask before publishing to a topic that a user named: an absent one looks like an outage."""
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                client = (await self._connected()).client
                # Asking for every topic creates none, whatever the broker's `auto.create.topics.enable`.
                return (
                    topic in client.cluster.topics() or topic in (await client.fetch_all_metadata()).topics()
                )
        except (KafkaError, OSError) as error:
            raise unavailable(self._settings, error) from error

    async def _connected(self) -> AIOKafkaProducer:
        async with self._connecting:
            if self._producer is None:
                producer = AIOKafkaProducer(
                    **self._config,
                    acks="all",
                    compression_type="lz4",
                    max_batch_size=262_144,
                    max_request_size=RECORD_BYTES,
                    request_timeout_ms=DEADLINE_SECONDS * 800,
                )
                try:
                    await producer.start()
                except BaseException:
                    await producer.stop()
                    raise
                self._producer = producer
            return self._producer

    async def _drop(self, producer: AIOKafkaProducer | None) -> None:
        if producer is self._producer and producer is not None:
            self._producer = None
            with suppress(KafkaError, TimeoutError):
                await asyncio.wait_for(producer.stop(), 1)
            await producer.client.close()
