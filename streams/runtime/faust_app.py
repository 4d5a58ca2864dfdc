"""Faust, set up so that it loses nothing. The overrides here are why its version is pinned."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import faust
from aiokafka import AIOKafkaConsumer
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from talentloop.infra.kafka.admin import group
from talentloop.infra.kafka.connection import connection
from talentloop.infra.kafka.consumer import SESSION_SECONDS, Chunk, member
from talentloop.infra.settings import Settings
from talentloop.streams.runtime.runner import Runner

GATHER_SECONDS = 0.08
"""Lets a trickle gather, since writing one event costs nearly as much as writing twenty."""


class _Thread(driver.AIOKafkaConsumerThread):  # type: ignore[misc]
    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        """Faust's own reads aborted transactions, and lets a quiet topic hold up a busy one for 1.5 s."""
        settings = self.app.settings
        self._assignor = RoundRobinPartitionAssignor
        return member(
            settings,
            group(settings),
            partition_assignment_strategy=[self._assignor],
            fetch_max_wait_ms=200,
            max_poll_records=settings.streams.batch,
        )


class _Consumer(driver.Consumer):  # type: ignore[misc]
    _trickling = False

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def _getmany(self, active_partitions: set[TP], timeout: float) -> dict[TP, list[Any]]:  # noqa: ASYNC109
        """One message for each partition's run of records, which spares Faust's 50 µs on every one.

        A topic whose runner is full is left in Kafka, so a long import holds up nothing else.
        """
        wanted = {tp for tp in active_partitions if not self.app.runners[tp.topic].full}
        if not wanted:
            await asyncio.sleep(0.02)
            return {}
        if self._trickling:
            await asyncio.sleep(GATHER_SECONDS)
        fetched = await super()._getmany(wanted, timeout if wanted == active_partitions else 0.02)
        self._trickling = 0 < sum(map(len, fetched.values())) < self.app.settings.streams.batch / 10
        return {tp: [replace(records[-1], value=records)] for tp, records in fetched.items() if records}

    def _filter_committable_offsets(self, tps: Iterable[TP]) -> dict[TP, int]:
        """Just what the runners have written. Faust's own count passes over failures and sticks at gaps."""
        written, self.app.written = self.app.written, {}
        # From before a rebalance, an offset might take back what another worker has committed since.
        current = self.app.consumer_generation_id
        return {tp: offset for tp, (generation, offset) in written.items() if generation == current}

    async def _add_gap(self, tp: TP, offset_from: int, offset_to: int) -> None:
        """Gaps mean nothing to those commits."""

    async def verify_all_partitions_active(self) -> None:
        """The watchdog asks Kafka instead."""


class _Transport(driver.Transport):  # type: ignore[misc]
    Consumer = _Consumer


class _Undecoded(faust.Schema):  # type: ignore[misc]
    """Faust stalls in silence on a record that it cannot decode, so the runner decodes."""

    def loads_key(self, app: Any, message: Any, **_: Any) -> None:
        return None

    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


class App(faust.App):  # type: ignore[misc]
    """An agent for each topic, which hands what it reads to that topic's runner."""

    def __init__(self, settings: Settings, runners: Mapping[str, Runner], datadir: Path) -> None:
        config = connection(settings)
        super().__init__(
            group(settings),
            broker=[f"kafka://{server}" for server in config["bootstrap_servers"]],
            broker_credentials=_credentials(config),
            broker_commit_interval=0.2,
            broker_session_timeout=SESSION_SECONDS,
            datadir=datadir,
            stream_recovery_delay=0,
            stream_wait_empty=False,  # a batch that waits for OpenSearch must not block a rebalance
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
            loop=asyncio.get_running_loop(),
        )
        self.settings = settings
        self.runners = runners
        self.share: set[TP] = set()
        self.written: dict[TP, tuple[int, int]] = {}
        for name, runner in runners.items():
            self._add_agent(name, runner)

    def answers_for(self, topic: str, partition: int) -> bool:
        """Whether the partition is this worker's, or may be once it has its share."""
        return bool(self.rebalancing or not self.rebalancing_count) or TP(topic, partition) in self.share

    async def _on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        self.share = set(assigned)
        await super()._on_partitions_assigned(assigned, generation_id)

    def _add_agent(self, name: str, runner: Runner) -> None:
        async def agent(stream: Any) -> None:
            events: AsyncIterator[Any] = stream.noack().events()
            async for event in events:
                runner.put(Chunk(event.value, partial(self._written, event.message)))

        self.agent(self.topic(name, schema=_Undecoded()), name=name, concurrency=1)(agent)

    def _written(self, message: Any) -> None:
        self.written[message.tp] = message.generation_id, message.offset + 1

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)


def _credentials(config: Mapping[str, Any]) -> Any:
    context = config.get("ssl_context")
    if "sasl_mechanism" not in config:
        return context and faust.SSLCredentials(context)
    if provider := config.get("sasl_oauth_token_provider"):
        return faust.auth.OAuthCredentials(oauth_cb=provider, ssl_context=context)
    return faust.SASLCredentials(
        username=config["sasl_plain_username"],
        password=config["sasl_plain_password"],
        mechanism=config["sasl_mechanism"],
        ssl_context=context,  # without it here, Faust sends the password in the clear
    )
