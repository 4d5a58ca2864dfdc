"""Searches through HTTP and the queries topic."""

import asyncio
import os
import socket
import sys
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress

import aiohttp
import numpy as np
import orjson
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

from benchmarks.speed.work import Json, each_timed, processor_seconds, spread
from talentloop.infra import local
from talentloop.infra.kafka.connection import connection
from talentloop.infra.opensearch.client import chunks
from talentloop.infra.settings import Settings
from talentloop.schemas.events import new_id

Ask = Callable[[Json], Awaitable[Json]]
CLIENTS = 16
TURN = 50
SETTLE_SECONDS = 2.5
"""For the log of our searches to be stored, which must not slow the bare services."""


class Api:
    def __init__(self, session: aiohttp.ClientSession) -> None:
        self.session = session

    async def post(self, route: str, body: object, key: str | None = None) -> Json:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        async with self.session.post(route, data=orjson.dumps(body), headers=headers) as response:
            assert response.ok, await response.text()
            return orjson.loads(await response.read())

    async def search(self, search: Json, key: str | None = None) -> Json:
        return _whole(await self.post("/v1/search", search, key))


@asynccontextmanager
async def api(settings: Settings, url: str | None = None) -> AsyncIterator[Api]:
    headers = {"Authorization": f"Bearer {local.api_key(settings)}"}
    async with aiohttp.ClientSession(url or settings.api.url, headers=headers) as session:
        yield Api(session)


@asynccontextmanager
async def second_api(settings: Settings, *assignments: str) -> AsyncIterator[Api]:
    """Another API process on the same data, with other settings."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = [f"--set={one}" for one in (f"api.port={port}", *assignments)]
    command = [sys.executable, "-m", "talentloop", *flags, "run", "api"]
    environment = os.environ | local.variables(settings)
    process = await asyncio.create_subprocess_exec(
        *command, env=environment, stderr=asyncio.subprocess.DEVNULL
    )
    try:
        async with api(settings, f"http://127.0.0.1:{port}") as second:
            while process.returncode is None:
                with suppress(aiohttp.ClientError):
                    if (await second.session.get("/readyz")).ok:
                        break
                await asyncio.sleep(0.5)
            yield second
    finally:
        process.terminate()
        await process.wait()


@asynccontextmanager
async def topic(settings: Settings) -> AsyncIterator[Ask]:
    waiting: dict[bytes, asyncio.Future[Json]] = {}
    async with (
        AIOKafkaConsumer(settings.topics.results, **connection(settings)) as consumer,
        AIOKafkaProducer(**connection(settings)) as producer,
    ):
        await consumer.seek_to_end()

        async def deliver() -> None:
            async for record in consumer:
                if future := waiting.pop(record.key, None):
                    future.set_result(orjson.loads(record.value))

        async def ask(search: Json) -> Json:
            key = new_id()
            future = waiting[key.encode()] = asyncio.get_running_loop().create_future()
            await producer.send(
                settings.topics.queries, orjson.dumps(search | {"search_id": key}), key.encode()
            )
            return _whole(await asyncio.wait_for(future, 60))

        delivering = asyncio.create_task(deliver())
        yield ask
        delivering.cancel()


def _whole(answer: Json) -> Json:
    assert "error" not in answer, answer
    assert not answer["degraded"], answer["degraded"]
    return answer


class Timed:
    """Searches as the client sees them, with the server's median for each stage."""

    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self._took: list[float] = []
        self._stages: dict[str, list[float]] = defaultdict(list)

    async def run(self, searches: Iterable[Json]) -> None:
        self._took += await each_timed(self._noted, searches)

    def figures(self) -> Json:
        stages = {stage: float(np.median(took)) for stage, took in self._stages.items()}
        return spread(self._took) | {"stages_ms": stages}

    async def _noted(self, search: Json) -> None:
        for stage, took in (await self._ask(search))["timings_ms"].items():
            self._stages[stage].append(took)


async def latency(ask: Ask, searches: Iterable[Json]) -> Json:
    await (timed := Timed(ask)).run(searches)
    return timed.figures()


async def in_turns(
    settings: Settings,
    api: Api,
    bare: Callable[[Iterable[Json]], Awaitable[list[float]]],
    searches: list[Json],
) -> Json:
    """Ours and the bare services' by turns, so that a machine whose speed drifts slows both alike."""
    ours, theirs, used = Timed(api.search), [], Counter[str]()
    for some in chunks(searches, TURN):
        used.subtract(processor_seconds(settings))
        await ours.run(some)
        await asyncio.sleep(SETTLE_SECONDS)
        used.update(processor_seconds(settings))
        theirs += await bare(some)
    each = {name: seconds * 1000 / len(searches) for name, seconds in used.items()}
    return {"http": ours.figures(), "bare": spread(theirs), "processor_ms_each": each}


async def throughput(ask: Ask, searches: Iterable[Json]) -> float:
    """Searches a second from 16 clients. Any error or degraded answer ends the run."""
    left = list(searches)
    count, started = len(left), time.perf_counter()

    async def client() -> None:
        while left:
            await ask(left.pop())

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return count / (time.perf_counter() - started)
