"""The examples in docs/events.md and docs/privacy.md, as a reader would run them."""

import asyncio
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from jgo.maven import MavenContext

from talentloop.infra.local.downloads import install
from talentloop.schemas.events import EVENT

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


async def run(settings, *command, client_file=""):
    environment = os.environ | {
        "TALENTLOOP_HOME": str(settings.home),
        "BROKERS": settings.kafka.servers,
        "NAMESPACE": settings.namespace,
        "CLIENT_FILE": str(client_file),
    }
    done = await asyncio.to_thread(subprocess.run, command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


async def shell(settings, script, **options):
    command = f'talentloop() {{ {shlex.quote(sys.executable)} -m talentloop "$@"; }}\n'
    return await run(settings, "bash", "-ec", command + script, **options)


def test_the_example_event_has_no_field_that_would_be_ignored():
    (example,) = examples("events.md", "json")
    assert EVENT.validate_json(example).candidate.model_fields_set == set(json.loads(example)["candidate"])


@pytest.mark.long
async def test_the_examples_run(world):
    settings = world.settings
    async with world.running():
        await run(settings, sys.executable, "-c", *examples("events.md", "python"))
        assert (await world.profile("c1")).title == "Data Engineer"
        assert (await world.verdicts("j1")).liked == ["c1"]

        await world.publisher.publish([(settings.topics.feedback, "c9", b'{"type": "feedback"}')])
        await world.caught_up()
        listed = await shell(settings, examples("events.md", "sh")[1])
        assert "action: Field required" in listed
        assert "Sent 0 again; 1 stay." in listed

        printed = await shell(settings, *examples("privacy.md", "sh"))
        export, end = json.JSONDecoder().raw_decode(printed)
        assert export["profile"]["name"] == "Sam Doe"
        assert json.loads(printed[end:])["done"]
        assert await world.searchable() == set()


@pytest.mark.long
async def test_the_example_for_kafkas_console_producer_runs(world, services, tmp_path):
    installed = install(world.settings)
    version = next(installed.kafka.glob("kafka-clients-*.jar")).stem.rpartition("-")[2]
    maven = MavenContext(repo_cache=tmp_path, local_repos=[], timeout=60)
    tools = maven.project("org.apache.kafka", "kafka-tools").at_version(version).artifact().resolve()
    java = [
        str(installed.java),
        "-cp",
        f"{tools}:{installed.kafka}/*",
        "org.apache.kafka.tools.ConsoleProducer",
    ]
    script = f'kafka-console-producer.sh() {{ {shlex.join(java)} "$@"; }}\n' + examples("events.md", "sh")[0]
    await shell(world.settings, script, client_file=services.home / "kafka.properties")
    async with world.running():
        await world.caught_up()
    assert await world.searchable() == {"c2"}
