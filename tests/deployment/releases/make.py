"""Writes this release's backup of a few invented records, which every later release must open.

Run it once for each release: `python tests/deployment/releases/make.py`.
"""

import tempfile
import time
from importlib.metadata import version
from pathlib import Path

from talentloop.infra import local
from talentloop.infra.client import Client
from talentloop.infra.local.archive import backup
from talentloop.infra.local.home import write_private
from talentloop.infra.settings import load_settings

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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        write_private(home / "talentloop.toml", SETTINGS)
        settings = local.up(load_settings({"home": home}, {}), print)
        try:
            fill(settings)
        finally:
            local.down(settings)
        backup(settings, Path(__file__).with_name(f"{version('talentloop')}.zip"))
