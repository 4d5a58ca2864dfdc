"""The role as a process."""

import asyncio
import random
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from talentloop.schemas.events import encode


@contextmanager
def worker(settings, log, *flags):
    command = [sys.executable, "-m", "talentloop", "--home", str(settings.home), *flags, "run", "streams"]
    with log.open("ab") as output, subprocess.Popen(command, stderr=output) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.long
async def test_nothing_is_lost_or_counted_twice_while_workers_come_and_are_killed(world, tmp_path):
    rng, people = random.Random(0), [f"c{n}" for n in range(300)]
    titles, contacted, log = {}, {person: set() for person in people}, tmp_path / "log"

    async def keep_sending():
        while True:
            batch = []
            for person in rng.sample(people, 20):
                titles[person], job = f"Glassblower {rng.random()}", rng.choice("jkl")
                contacted[person].add(job)
                batch += [world.upsert(person, title=titles[person]), world.did("contact", person, job)]
            await world.send(*rng.sample(batch * 2, len(batch) * 2))
            if await asyncio.sleep(0.2) or enough:
                return

    def started(count):
        return world.until(lambda: log.read_text().count("Agents started") == count, 120)

    await world.send(*(world.job(job, "Chef") for job in "jkl"))
    enough, sending = False, asyncio.create_task(keep_sending())
    with ExitStack() as stack:
        first, second = (stack.enter_context(worker(world.settings, log)) for _ in range(2))
        await started(2)
        await asyncio.sleep(3)
        first.kill()
        third = stack.enter_context(worker(world.settings, log))
        await started(3)
        await asyncio.sleep(3)
        second.terminate()
        await asyncio.sleep(2)
        enough = True
        await sending
        await world.caught_up()
        assert (await asyncio.to_thread(second.wait, 15), third.poll()) == (0, None)
    stored = await world.stores.profiles.get(people)
    assert {person: one.candidate.title for person, one in stored.items()} == titles
    assert await world.searchable() == set(titles)
    contacts = (await world.history("Chef", people)).contacts
    assert contacts == pytest.approx([len(contacted[person]) for person in people], abs=0.01)
    assert "Glassblower" not in log.read_text()


@pytest.mark.long
async def test_a_worker_reports_its_metrics_and_rebuilds_a_wiped_redis(world, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    topic = world.settings.topics.feedback
    with worker(world.settings, tmp_path / "log", "--set", f"streams.metrics_port={port}"):
        await world.publisher.publish([(topic, "a", encode(world.did("hire", "a", "j"))), (topic, "a", b"?")])
        await world.caught_up()
        await world.redis.delete(*await world.redis_keys())
        await world.until(lambda: world.redis.exists(world.outcomes._keys.built))
        assert (await world.verdicts("j")).liked == ["a"]
        async with httpx.AsyncClient(trust_env=False) as http:
            metrics = (await http.get(f"http://127.0.0.1:{port}/metrics")).text
    for name, value in {"events_total": 1, "dead_letters_total": 1, "freshness_seconds_count": 2}.items():
        assert f'talentloop_{name}{{topic="{topic}"}} {value}.0' in metrics
