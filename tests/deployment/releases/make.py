"""Writes this release's backup of a few invented records, and a home, which every later release must open.

Run it once for each release: `python tests/deployment/releases/make.py`.
"""

import asyncio
import tempfile
import time
import zipfile
from importlib.metadata import version
from pathlib import Path

from talentloop.infra import local
from talentloop.infra.client import Client
from talentloop.infra.local.archive import backup
from talentloop.infra.local.home import write_private
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.settings import load_settings
from talentloop.retrain.trainer import train

# Nothing in it may expire.
SETTINGS = "kafka.partitions = 1\nretention.kafka_days = 36500\nretention.decisions_days = 36500\n"


def fill(settings):
    with Client(settings, timeout=120) as client:
        for name in ("liked", "rejected", "other", "erased", "duplicate"):
            candidate = {"id": name, "title": "Pastry Chef", "skills": ["Baking"], "years_experience": 6}
            client.send({"type": "candidate.upserted", "candidate": candidate})
        client.send({"type": "candidate.upserted", "candidate": {"id": "novice", "years_experience": 1}})
        client.send({"type": "candidate.patched", "candidate": {"id": "liked", "name": "Sam Doe"}})
        client.send({"type": "candidate.erased", "candidate_id": "erased"})
        client.send({"type": "candidate.merged", "candidate_id": "duplicate", "into": "liked"})
        client.send(
            {"type": "job.upserted", "job": {"id": "j1", "title": "Chef", "filters": {"min_years": 3}}}
        )
        client.wait()
        time.sleep(2)  # Until the index's next refresh.
        client.search(job_id="j1", search_id="s1")
        client.send({"type": "feedback", "action": "shortlist", "candidate_id": "liked", "search_id": "s1"})
        client.send({"type": "feedback", "action": "reject", "candidate_id": "rejected", "job_id": "j1"})
        client.wait()
        for number in range(12):
            search = f"more-{number}"
            client.search(f"chef {number}", search_id=search)
            client.send({"type": "feedback", "action": "click", "candidate_id": "liked", "search_id": search})
        client.wait()


def leave_unread(settings):
    """While no agent runs."""
    with Client(settings, timeout=120) as client:
        client.send({"type": "candidate.upserted", "candidate": {"id": "late", "title": "Pastry Chef"}})
        client.send({"type": "candidate.patched", "candidate": {"id": "liked", "attributes": {"tags": "a"}}})
        client.send({"type": "candidate.erased", "candidate_id": "other"})
        client.send({"type": "feedback", "action": "contact", "candidate_id": "liked", "search_id": "s1"})


def pack(home, file):
    """All but the logs, the process ids and the models that are fetched again."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_LZMA) as archive:
        for path in sorted(home.rglob("*")):
            name = path.relative_to(home)
            if name.parts[0] not in ("logs", "models", "run") and not {"logs", "tmp", "config"} & {
                *name.parts[:-1]
            }:
                archive.write(path, name)


async def promote(settings):
    trained = await train(settings)
    async with Registry(settings) as registry:
        await registry.promote(trained.version, by="the release", reason="So that the backup holds a model.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        write_private(home / "talentloop.toml", SETTINGS)
        settings = local.up(load_settings({"home": home}, {}), print)
        try:
            fill(settings)
            asyncio.run(promote(settings))
        finally:
            local.down(settings)
        backup(settings, Path(__file__).with_name(f"{version('talentloop')}.zip"))
        try:
            leave_unread(local.up(load_settings({"home": home}, {}), print, roles=()))
        finally:
            local.down(settings)
        pack(home, Path(__file__).with_name(f"{version('talentloop')}-home.zip"))
