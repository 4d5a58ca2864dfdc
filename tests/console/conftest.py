"""One small deployment for the console and the routes behind it. Its champion moves, so it is not shared."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from playwright.sync_api import sync_playwright

from talentloop.infra import local
from talentloop.infra.client import Client
from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.mlflow.registry import OVERRIDE, Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.stores import Stores
from talentloop.infra.stores.api_keys import Keys
from talentloop.retrain import trainer
from talentloop.retrain.simulation import resumes
from talentloop.retrain.simulation.desk import Desk
from talentloop.retrain.simulation.pool import openings
from talentloop.retrain.simulation.recruiters import Recruiters, Taste
from tests.waiting import eventually

from .tabs import Tab

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PEOPLE = resumes.people(300, kinds=6)
OPENINGS = openings(24, kinds=6)


class Site:
    def __init__(self, settings):
        self.settings = settings
        self.url = settings.api.url
        self.keys = {"admin": local.api_key(settings)}
        self.create_key("ingest", "ingest")
        for name in ("search", "colleague"):
            self.create_key(name, "search")
        self._http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)

    def create_key(self, name, role, groups=()):
        self.keys[name] = self.using(lambda client: Keys(client, self.settings).create(name, role, groups))

    def call(self, method, path, body=None, role="admin"):
        headers = {"Authorization": f"Bearer {self.keys[role]}"} if role else {}
        return self._http.request(method, path, json=body, headers=headers)

    def get(self, path, role="admin"):
        return self.call("GET", path, role=role).raise_for_status().json()

    def post(self, path, body=None, role="admin"):
        return self.call("POST", path, body, role).raise_for_status().json()

    def send(self, *events):
        """Returns once they can be searched."""
        with Client(self.settings) as client:
            client.send_all(events)
            client.wait()
        self.using(lambda client: opensearch.refresh(client, f"{self.settings.namespace}-*"))

    def add(self, *candidates):
        self.send(*({"type": "candidate.upserted", "candidate": candidate} for candidate in candidates))

    def job(self, title, applicants=3):
        """A job whose id is its title, and people of that title who applied: TITLE-0 and so on."""
        ids = [f"{title}-{number}" for number in range(applicants)]
        self.send(
            {"type": "job.upserted", "job": {"id": title, "title": title}},
            *(
                {"type": "candidate.upserted", "candidate": {"id": one, "name": one, "title": title}}
                for one in ids
            ),
            *({"type": "feedback", "action": "apply", "job_id": title, "candidate_id": one} for one in ids),
        )
        return ids

    def decide(self, person, job, stage, role="search", **rest):
        return self.call(
            "POST", f"/v1/candidates/{person}/stage", {"job_id": job, "stage": stage, **rest}, role
        )

    def stages(self, job, role="search"):
        people = self.get(f"/v1/jobs/{job}/pipeline?limit=100", role)["people"]
        return {one["candidate_id"]: one["stage"] for one in people}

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
def browser():
    if not CHROMIUM:
        pytest.skip("there is no `chromium` on the PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@pytest.fixture
def open_tab(browser, site):
    """`open_tab(key)`. A script error, a breach of the policy or a request to anywhere else fails the test."""
    tabs = []

    def open_tab(key="search", **options):
        tabs.append(Tab(browser, site.url, site.keys[key], **options))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.close()
    assert not [fault for tab in tabs for fault in tab.faults]


@pytest.fixture
def tab(open_tab):
    """A recruiter's."""
    return open_tab()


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
        return eventually(
            lambda: [one for one in site.get("/v1/dead-letters")["letters"] if one["key"] == key]
        )[0]

    return write
