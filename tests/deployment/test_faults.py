"""Faults under load. Afterwards the stores must equal a simple model of the events that were acknowledged."""

import asyncio
import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections import Counter
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import httpx
import psutil
import pytest
from kafka import KafkaProducer
from kafka.errors import KafkaError

from talentloop.infra import local
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.connection import client_config
from talentloop.infra.local.upkeep import wait_for_agents
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.redis import client as redis
from talentloop.infra.stores import Stores
from talentloop.infra.stores.outcome_keys import Keys
from talentloop.serving.outcomes.reader import Outcomes
from talentloop.serving.text.cross_encoder import phrase_encoder

PATIENCE = 240
"""For a busy machine. Only the long tests hold a recovery to the minute that is promised."""
TITLES = ["Data Engineer", "Registered Nurse", "Executive Chef", "Accountant", "Welder", "Recruiter"]
SERVICES = ["kafka", "opensearch", "redis", "mlflow"]
EVERYTHING = [*SERVICES, *local.ROLES]


class Model:
    """Makes events, and knows what they add up to by applying them once each, in order."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.prefix = uuid.uuid4().hex[:8]
        self.start = datetime.now(UTC) - timedelta(days=1)
        self.count = 0
        self.people, self.erased, self.jobs = {}, set(), {}
        self.feedback, self.verdicts, self.contacts = {}, {}, set()

    def event(self):
        self.count += 1
        at = self.start + timedelta(milliseconds=self.count)
        envelope = {"id": f"{self.prefix}-e{self.count}", "at": at.isoformat()}
        # The pool keeps growing, so that a later event rarely covers up a lost one.
        newest = self.count // 3
        person = f"{self.prefix}-c{self.random.randint(max(0, newest - 20), newest)}"
        job = f"{self.prefix}-j{self.random.randrange(5)}"
        kind = self.random.choices(["upserted", "patched", "erased", "job", "feedback"], [40, 20, 1, 4, 35])[
            0
        ]
        if kind == "job" or job not in self.jobs:
            self.jobs[job] = {"id": job, "title": "Welder", "description": f"Version {self.count}"}
            return envelope | {"type": "job.upserted", "job": self.jobs[job]}
        if kind == "erased":
            self.erased.add(person)
            return envelope | {"type": "candidate.erased", "candidate_id": person}
        if kind == "feedback":
            action = self.random.choice(["contact", "shortlist", "reject"])
            self.feedback[envelope["id"]] = person
            if action == "contact":
                self.contacts.add((person, job))
            else:
                self.verdicts[job, person] = action
            return envelope | {"type": "feedback", "action": action, "candidate_id": person, "job_id": job}
        given = {"id": person, "name": f"Name {self.count}"}
        if kind == "upserted":
            given["title"] = self.random.choice(TITLES)
        self.people[person] = (self.people.get(person, {}) if kind == "patched" else {}) | given
        return envelope | {"type": f"candidate.{kind}", "candidate": given}

    @property
    def pool(self):
        return {person: profile for person, profile in self.people.items() if person not in self.erased}


class Load:
    """Sends events over HTTP, late, shuffled and twice, and queries on the topic. It is not faulted itself."""

    def __init__(self, settings, seed):
        self.settings, self.model, self.random = settings, Model(seed), random.Random(seed)
        key = {"Authorization": f"Bearer {local.api_key(settings)}"}
        self.http = httpx.Client(base_url=settings.api.url, headers=key, timeout=15)
        self.stopping, self.abandoned = threading.Event(), False
        self.asked, self.statuses, self.slowest = [], Counter(), 0
        self.earlier_dead_letters = len(self.records(settings.topics.dead_letters))

    def post(self, route, body):
        """None where it should be tried again."""
        try:
            response = self.http.post(route, json=body)
        except httpx.TransportError:
            return None
        self.statuses[response.status_code] += 1
        return response.json() if response.is_success else None

    def send_events(self):
        held = []
        while held or not self.stopping.is_set():
            if not self.stopping.is_set():
                fresh = [self.model.event() for _ in range(40)]
                held += fresh + self.random.sample(fresh, 10)
            self.random.shuffle(held)
            cut = 0 if self.stopping.is_set() else len(held) * 2 // 3
            held, batch = held[:cut], held[cut:]
            while self.post("/v1/events", batch) is None and not self.abandoned:
                time.sleep(0.5)
            time.sleep(0.5)

    def send_queries(self):
        producer = KafkaProducer(**client_config(self.settings), max_block_ms=2000)
        while not self.stopping.wait(1):
            name = f"{self.model.prefix}-s{uuid.uuid4().hex}"
            query = json.dumps({"search_id": name, "text": "welder", "size": 3}).encode()
            with suppress(KafkaError):
                sent = producer.send(self.settings.topics.queries, query, name.encode())
                sent.add_callback(lambda _, name=name: self.asked.append(name))
        producer.close(timeout=30)

    def recovered(self):
        """Returns once every process is back, and a new person is found with nothing degraded."""
        started = time.monotonic()
        person = uuid.uuid4().hex
        event = {"type": "candidate.upserted", "id": person, "at": datetime.now(UTC).isoformat()}
        search = {"text": "welder", "filters": {"candidate_ids": [person]}}
        asked = len(self.asked)
        steps = {
            "processes": lambda: local.pids(self.settings).keys() >= set(EVERYTHING),
            "ingestion": lambda: self.post("/v1/events", [event | {"candidate": {"id": person}}]),
            "search": lambda: (
                (found := self.post("/v1/search", search)) and found["results"] and not found["degraded"]
            ),
            "queries": lambda: len(self.asked) > asked and self.asked[asked] in self.answers(),
        }
        for name, step in steps.items():
            while not step():
                assert time.monotonic() - started < PATIENCE, f"no recovery of {name}"
                time.sleep(0.5)
        took = time.monotonic() - started
        self.slowest = max(self.slowest, took)
        return took

    def records(self, topic):
        return list(kafka.read(self.settings, kafka.held(self.settings, [topic])))

    def answers(self):
        return {record.key.decode() for record in self.records(self.settings.topics.results)}


@contextmanager
def under_load(settings, seed):
    load = Load(settings, seed)
    threads = [threading.Thread(target=send) for send in (load.send_events, load.send_queries)]
    for thread in threads:
        thread.start()
    try:
        load.recovered()
        yield load
        load.recovered()
    except BaseException:
        load.abandoned = True
        for log in sorted((settings.home / "logs").glob("*.log")):
            print(f"--- {log.name}", *(line[:300] for line in log.read_text().splitlines()[-8:]), sep="\n")
        raise
    finally:
        load.stopping.set()
        for thread in threads:
            thread.join()
    wait_for_agents(settings, time.monotonic() + PATIENCE)
    asyncio.run(check_stores(settings, load.model))
    check_searches(load)
    print(f"{load.model.count} events, {len(load.asked)} queries, statuses {dict(load.statuses)}")


async def check_stores(settings, model):
    async with opensearch.connect(settings) as client, redis.connect(settings, timeout=10) as cache:
        stores, outcomes = Stores(client, settings), Outcomes(cache, settings)
        profiles = await stores.profiles.get([*model.people, *model.erased])
        held = {
            key: p.candidate.model_dump(exclude_defaults=True) for key, p in profiles.items() if p.candidate
        }
        assert held == model.pool
        assert {key for key, profile in profiles.items() if profile.erased} == model.erased
        records = await stores.feedback.find(jobs=model.jobs)
        assert len(records) == len(model.feedback)
        assert {
            record.id: record.candidate_id
            for record in records
            if record.candidate_id.startswith(model.prefix)
        } == {event: person for event, person in model.feedback.items() if person not in model.erased}
        for job, sent in model.jobs.items():
            assert (await stores.jobs.get(job)).job.description == sent["description"]
            liked, rejected = await outcomes.for_job(stores, job)
            assert dict.fromkeys(liked, "shortlist") | dict.fromkeys(rejected, "reject") == {
                person: verdict
                for (where, person), verdict in model.verdicts.items()
                if where == job and person not in model.erased
            }
        # The counts lag until the agents have made up for the writes that Redis missed.
        deadline, miss = time.monotonic() + PATIENCE, await stores.markers.last_miss()
        while not (await cache.get(Keys.of(settings).built) or b"").startswith(f"{miss}:".encode()):
            assert time.monotonic() < deadline, "the counts were not rebuilt"
            await asyncio.sleep(0.2)
        # Every job has this title, so each contact weighs 1.
        contacts = Counter(person for person, _ in model.contacts)
        history = await outcomes.history("default", phrase_encoder().titles(["Welder"])[0], list(contacts))
        expected = [0 if person in model.erased else count for person, count in contacts.items()]
        assert history.contacts.tolist() == pytest.approx(expected, abs=0.1)


def check_searches(load):
    deadline = time.monotonic() + PATIENCE
    time.sleep(2)  # Until the index's next refresh.
    while unanswered := set(load.asked) - load.answers():
        assert time.monotonic() < deadline, f"{len(unanswered)} queries have no answer"
        time.sleep(1)
    shown = {}
    for some in opensearch.chunks([*{*load.model.people, *load.model.erased}], 100):
        for result in load.post("/v1/search", {"size": 100, "filters": {"candidate_ids": some}})["results"]:
            shown[result["candidate_id"]] = result["profile"]["name"]
    assert shown == {person: profile["name"] for person, profile in load.model.pool.items()}
    assert load.records(load.settings.topics.dead_letters)[load.earlier_dead_letters :] == []
    assert load.statuses.keys() <= {200, 202, 503}


def kill(load, *names):
    pids = local.pids(load.settings)
    victims = [psutil.Process(pids[name]) for name in names]
    for victim in victims:
        victim.kill()
    while set(local.pids(load.settings).values()) & {victim.pid for victim in victims}:
        time.sleep(0.05)
    if "supervisor" not in names:
        print(f"killed {', '.join(names)}: recovered in {load.recovered():.0f} s")


def pause(load, seconds, *names):
    groups = [local.pids(load.settings)[name] for name in names]
    try:
        for group in groups:
            os.killpg(group, signal.SIGSTOP)
        time.sleep(seconds)
    finally:
        for group in groups:
            with suppress(ProcessLookupError):
                os.killpg(group, signal.SIGCONT)
    print(f"paused {', '.join(names)}: recovered in {load.recovered():.0f} s")


@contextmanager
def extra_workers(settings):
    command = [sys.executable, "-m", "talentloop", "--home", settings.home, "run"]
    workers = {role: subprocess.Popen([*command, role]) for role in ("streams", "search")}
    try:
        yield workers
    finally:
        for worker in workers.values():
            worker.kill()
            worker.wait()


def shares(settings, role):
    """How many partitions each member of the role's group holds."""
    name = f"{settings.namespace}.{role}"
    with kafka.admin(settings) as admin:
        group = admin.describe_groups([name])[name]
    members = group["members"] if group["group_state"] == "Stable" else []
    assigned = [member["member_assignment"]["assigned_partitions"] for member in members]
    return [sum(len(topic["partitions"]) for topic in topics) for topics in assigned]


def test_two_agents_and_two_search_workers_share_the_partitions_over_several_shards(whole):
    shards = httpx.get(
        f"{whole.opensearch.url_with_credentials}/_cat/indices/talentloop-search-*?h=pri"
    ).text.split()
    assert set(shards) == {"3"}
    with under_load(whole, seed=1) as load, extra_workers(whole) as workers:
        deadline = time.monotonic() + PATIENCE
        while any(len(held := shares(whole, role)) != 2 or not all(held) for role in workers):
            assert time.monotonic() < deadline, held
            time.sleep(0.5)
        load.recovered()
        for worker in workers.values():
            worker.terminate()
        assert [worker.wait(20) for worker in workers.values()] == [0, 0]


def test_nothing_is_lost_or_doubled_when_the_roles_and_then_everything_is_killed(whole):
    with under_load(whole, seed=2) as load:
        kill(load, *local.ROLES)
        pause(load, 3, "kafka", "opensearch")
        kill(load, *EVERYTHING)


@pytest.mark.long
@pytest.mark.parametrize("name", EVERYTHING)
def test_nothing_is_lost_or_doubled_when_one_process_is_killed_and_paused(whole, name):
    with under_load(whole, seed=name) as load:
        kill(load, name)
        pause(load, 15, name)  # Longer than a consumer's session.
    assert load.slowest < 60


@pytest.mark.long
def test_everything_recovers_within_a_minute_of_being_killed_at_once(whole):
    with under_load(whole, seed=5) as load:
        kill(load, *EVERYTHING)
    assert load.slowest < 60


@pytest.mark.long
def test_nothing_is_lost_when_added_workers_are_killed_in_mid_stream(whole):
    with under_load(whole, seed=3) as load, extra_workers(whole):
        while len(shares(whole, "streams")) < 2 or len(shares(whole, "search")) < 2:
            time.sleep(0.5)
        load.recovered()


@pytest.mark.long
@pytest.mark.parametrize("names", [["supervisor"], ["supervisor", *EVERYTHING]], ids=["alone", "with all"])
def test_up_recovers_after_the_supervisor_is_killed(whole, talentloop, names):
    with under_load(whole, seed=4) as load:
        kill(load, *names)
        talentloop(whole.home, "up", "--detach")
