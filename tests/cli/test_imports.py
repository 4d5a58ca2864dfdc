"""`talentloop import`, as a user runs it."""

import asyncio
import json
import os
import re
import shlex
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

from talentloop.infra.client import Client
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.stores import Stores

PAGE = (Path(__file__).parents[2] / "docs/importing.md").read_text(encoding="utf-8")


def command(home, *arguments):
    line = [sys.executable, "-m", "talentloop", "--home", home, "import", *arguments]
    return subprocess.run(line, capture_output=True, encoding="utf-8")


def test_people_are_searchable_when_it_returns_and_an_edit_replaces_them(deployment, tmp_path):
    def found(title):
        filters = {"candidate_ids": ["imported-1", "imported-2"], "title": title}
        with Client(deployment) as client:
            return [result.candidate_id for result in client.search(filters=filters).results]

    file = tmp_path / "people.csv"
    file.write_text("id,title,years\nimported-1,Cook,1\nimported-2,Nurse,lots\nimported-1,Welder,1\n")
    done = command(deployment.home, file, "--at", "2024-01-01", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["imported"], report["problems"][0]["place"]) == (1, 2, "line 3")
    assert (found("welder"), found("cook")) == (["imported-1"], [])

    file.write_text("id,title,years\nimported-1,Baker,1\n")
    done = command(deployment.home, file, "--at", "2024-01-01")
    assert (done.returncode, done.stdout) == (0, "Imported 1 candidate.\n")
    assert found("baker") == ["imported-1"]


def test_jobs_and_applications_can_be_read_by_training_when_it_returns(deployment, tmp_path):
    async def stored():
        async with opensearch.connect(deployment) as client:
            stores = Stores(client, deployment)
            return await stores.jobs.get("past-1"), await stores.feedback.find(jobs=["past-1"])

    (tmp_path / "a.csv").write_text("Job ID,Title,Status\npast-1,Cook,Filled\n")
    assert command(deployment.home, "--jobs", tmp_path / "a.csv").stdout == "Imported 1 job.\n"
    today = datetime.now(UTC).date()
    (tmp_path / "b.csv").write_text(
        f"job_id,candidate_id,stage,applied_at\npast-1,p1,hired,{today}\npast-1,p2,rejected,2001-01-01\n"
    )
    for _ in range(2):
        done = command(deployment.home, "--applications", tmp_path / "b.csv")
    assert (done.returncode, done.stdout) == (1, "Imported 1 application.\n")
    assert "2001-01-01: `retention.decisions_days` must be over" in done.stderr
    job, feedback = asyncio.run(stored())
    assert (job.closed, [record.action for record in feedback]) == (True, ["apply", "hire"])


def test_a_dry_run_needs_no_service_and_tells_names_and_titles(tmp_path):
    (tmp_path / "a.txt").write_text(
        "Ana Ruiz\nSenior Data Engineer\n12 Main St\n555 0100\n\nBuilds pipelines."
    )
    (tmp_path / "b.txt").write_text("SOUS CHEF\nWork Experience\nCooked.")
    done = command(tmp_path / "home", tmp_path, "--dry-run", "--json")
    people = [(person.get("name"), person["title"]) for person in json.loads(done.stdout)["candidates"]]
    assert people == [("Ana Ruiz", "Senior Data Engineer"), (None, "SOUS CHEF")]


def test_a_files_control_codes_never_reach_the_terminal(tmp_path):
    (tmp_path / "a.csv").write_text("id,years,\x1b[2Jodd\n1,2,x\n2,\x1b[2J,x\n")
    done = command(tmp_path / "home", tmp_path / "a.csv", "--dry-run")
    assert "line 3" in done.stderr
    assert "\x1b" not in done.stderr


def test_the_manuals_example_prints_what_it_shows(tmp_path):
    script, shown = re.search(r"```bash\n(cat .*?)```\s*```text\n(.*?)```", PAGE, re.DOTALL).groups()
    alias = f'talentloop() {{ {shlex.quote(sys.executable)} -m talentloop "$@" 2>&1; }}\n'
    environment = os.environ | {"TALENTLOOP_HOME": str(tmp_path)}
    done = subprocess.run(["bash", "-c", alias + script], cwd=tmp_path, env=environment, capture_output=True)
    assert sorted(done.stdout.decode().splitlines()) == sorted(shown.splitlines())
