"""A scratch namespace on the running services, used through the command line and HTTP alone."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import httpx
import redis

from talentloop.infra import local
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.settings import Settings, load_settings


class Deployment:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.folder = settings, settings.home
        self.usage = None
        """What the last command used of the machine."""
        headers = {"Authorization": f"Bearer {local.api_key(settings)}"}
        self._http = httpx.Client(base_url=settings.api.url, headers=headers, timeout=120, trust_env=False)

    def run(self, *words: object):
        command = [sys.executable, "-m", "talentloop", *map(str, words), "--json"]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, env=os.environ | local.variables(self.settings)
        ) as child:
            printed = child.stdout.read()
            _, status, self.usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"`talentloop {words[0]}` failed.")
        return json.loads(printed)

    def load(self, people: Iterable[dict], jobs: Iterable[dict]) -> None:
        for option, records in (((), people), (("--jobs",), jobs)):
            with (self.folder / "records.jsonl").open("w", encoding="utf-8") as file:
                file.writelines(json.dumps(record) + "\n" for record in records)
            self.run("import", *option, file.name)

    def applications_file(self, rows: Iterable[tuple[str, str, str, str]]) -> Path:
        with (self.folder / "applications.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerow(["job_id", "candidate_id", "stage", "applied_at"])
            csv.writer(file).writerows(rows)
        return Path(file.name)

    def serve(self, version: str) -> None:
        self.run("models", "promote", version, "--reason", "to measure it")
        while self._http.get("/v1/models").json()["serving"] != version:
            time.sleep(0.2)

    def page(self, job_id: str) -> list[str]:
        """The top 20 of the whole pool, with every default of a search."""
        answer = self._http.post("/v1/search", json={"job_id": job_id, "size": 20}).raise_for_status()
        return [result["candidate_id"] for result in answer.json()["results"]]


@contextmanager
def scratch(flags: dict | None = None, roles: tuple[str, ...] = ("api", "streams")) -> Iterator[Deployment]:
    """With default settings but for these, and for a retention that keeps old applications."""
    given = local.variables(load_settings())
    services = {
        name: value
        for name, value in given.items()
        if name.startswith(
            tuple(f"TALENTLOOP_{each}" for each in ("KAFKA", "OPENSEARCH", "REDIS", "MLFLOW", "CACHE"))
        )
    }
    with tempfile.TemporaryDirectory() as home:
        own = {"home": home, "namespace": f"study_{uuid4().hex[:12]}", "retention.decisions_days": 10_000}
        settings = load_settings(own | (flags or {}), services)
        try:
            yield Deployment(local.up(settings, roles=roles))
        finally:
            local.down(settings)
            _wipe(settings)


def _wipe(settings: Settings) -> None:
    """Only its runs in MLflow are left."""
    httpx.delete(f"{settings.opensearch.url_with_credentials}/{settings.namespace}-*", timeout=60)
    with kafka.admin(settings) as admin:
        if topics := [topic for topic in admin.list_topics() if topic.startswith(settings.namespace)]:
            admin.delete_topics(topics)
    with redis.Redis.from_url(settings.redis.url.get_secret_value()) as client:
        for key in client.scan_iter(f"*{settings.namespace}*", count=10_000):
            client.unlink(key)
