"""One small deployment for the console and the routes behind it. Its champion moves, so it is not shared."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from talentloop.infra import local
from talentloop.infra.client import Client
from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.mlflow.registry import OVERRIDE, Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.stores import Stores
from talentloop.infra.stores.api_keys import Keys
from talentloop.retrain import trainer
from talentloop.retrain.simulation.desk import Desk
from talentloop.retrain.simulation.pool import openings, people
from talentloop.retrain.simulation.recruiters import Recruiters, Taste

PEOPLE = list(people(300, kinds=6))
OPENINGS = openings(24, kinds=6)


class Site:
    def __init__(self, settings):
        self.settings = settings
        self.url = settings.api.url
        self.keys = {"admin": local.api_key(settings)}
        for role in ("search", "ingest"):
            self.keys[role] = self.using(lambda client, role=role: Keys(client, settings).create(role, role))
        self._http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)

    def call(self, method, path, body=None, role="admin"):
        headers = {"Authorization": f"Bearer {self.keys[role]}"} if role else {}
        return self._http.request(method, path, json=body, headers=headers)

    def get(self, path, role="admin"):
        return self.call("GET", path, role=role).raise_for_status().json()

    def post(self, path, body=None):
        return self.call("POST", path, body).raise_for_status().json()

    def send(self, *events):
        """Returns once they can be searched."""
        with Client(self.settings) as client:
            client.send_all(events)
            client.wait()
        self.using(lambda client: opensearch.refresh(client, f"{self.settings.namespace}-*"))

    def add(self, *candidates):
        self.send(*({"type": "candidate.upserted", "candidate": candidate} for candidate in candidates))

    def feedback_on(self, candidate_id):
        return self.using(
            lambda client: Stores(client, self.settings).feedback.find(candidates=[candidate_id])
        )

    def using(self, work):
        async def connected():
            async with opensearch.connect(self.settings) as client:
                return await work(client)

        return self.run(connected())

    @staticmethod
    def run(coroutine):
        """On a thread of its own, since Playwright keeps a loop running on this one."""
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, coroutine).result()

    @staticmethod
    def eventually(read, seconds=30):
        deadline = time.monotonic() + seconds
        while not (found := read()):
            assert time.monotonic() < deadline, "it did not happen in time"
            time.sleep(0.2)
        return found


@pytest.fixture(scope="package")
def site(namespace, tmp_path_factory):
    with namespace(tmp_path_factory.mktemp("console")) as settings:
        site = Site(local.up(settings, roles=("api", "streams")))
        site.send(
            *({"type": "candidate.upserted", "candidate": person.candidate} for person in PEOPLE),
            *({"type": "job.upserted", "job": opening.job} for opening in OPENINGS),
        )
        yield site


@pytest.fixture(scope="package")
def trained(site):
    """A version, trained on simulated recruiters, and marked as having failed the gate."""

    async def learn():
        headers = {"Authorization": f"Bearer {site.keys['admin']}"}
        async with httpx.AsyncClient(base_url=site.url, headers=headers, timeout=60, trust_env=False) as http:
            await Desk(http, Recruiters(PEOPLE, Taste())).work(OPENINGS)
        version = (await trainer.train(site.settings)).version
        async with Registry(site.settings) as registry:
            await registry.tag(version, "passed", "false")
        return version

    return site.run(learn())


@pytest.fixture
def failed_version(site, trained):
    """That version, with nobody's override, while the cold start is the champion."""
    yield trained

    async def restore():
        async with Registry(site.settings) as registry:
            await registry.promote("0", by="test")
            if OVERRIDE in (await registry.version(trained)).tags:
                await registry.tag(trained, OVERRIDE, None)

    site.run(restore())


@pytest.fixture
def dead_letter(site):
    """`dead_letter(topic, key, value)` writes a record that the agents refuse, and returns its letter."""

    def write(topic, key, value):
        async def publish():
            async with Publisher(site.settings) as publisher:
                await publisher.publish([(getattr(site.settings.topics, topic), key, value)])

        site.run(publish())
        return site.eventually(
            lambda: [one for one in site.get("/v1/dead-letters")["letters"] if one["key"] == key]
        )[0]

    return write
