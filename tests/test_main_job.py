"""The whole loop through the public interfaces alone: on generated people, and on real résumés and postings."""

import json
from pathlib import Path
from typing import NamedTuple

import httpx
import pytest

from talentloop.infra import local
from talentloop.infra.client import Client
from talentloop.retrain.simulation.pool import openings, people
from tests.waiting import eventually


class World(NamedTuple):
    file: Path
    size: int
    title: str
    holders: set[str]
    """The people in that title's line of work."""
    descriptions: list[str]


@pytest.fixture
def real(shared_data):
    rows = [
        line.split("\t") for line in (shared_data / "resumes/categories.tsv").read_text().splitlines()[1:]
    ]
    postings = map(json.loads, (shared_data / "jobs/postings.jsonl").read_text().splitlines())
    chefs = {person for person, category in rows if category == "CHEF"}
    descriptions = [posting["description"] for posting in postings][:150]
    return World(shared_data / "resumes/resumes.jsonl", len(rows), "executive chef", chefs, descriptions)


@pytest.fixture
def generated(tmp_path):
    pool, jobs = list(people(600, kinds=6)), openings(150, kinds=6)
    (tmp_path / "pool.jsonl").write_text("\n".join(json.dumps(person.candidate) for person in pool))
    holders = {person.candidate["id"] for person in pool if person.family == jobs[0].family}
    descriptions = ["{title}\n{description}".format(**opening.job) for opening in jobs]
    return World(tmp_path / "pool.jsonl", len(pool), jobs[0].role, holders, descriptions)


@pytest.mark.parametrize("source", ["generated", pytest.param("real", marks=pytest.mark.long)])
def test_people_are_found_and_feedback_leads_to_a_version_that_serves(request, source, settings, talentloop):
    world = request.getfixturevalue(source)
    local.up(settings)
    talentloop(settings.home, "import", world.file, "--json")
    status = talentloop(settings.home, "status", "--json")
    assert status["candidates"] == world.size

    headers = {"Authorization": f"Bearer {status['api_key']}"}
    with httpx.Client(base_url=status["api"], headers=headers, timeout=60) as api, Client(settings) as client:

        def search(**asked):
            return api.post("/v1/search", json=asked).raise_for_status().json()

        over_http = [result["candidate_id"] for result in search(text=world.title, size=10)["results"]]
        assert len(world.holders.intersection(over_http)) >= 8
        assert [one.candidate_id for one in client.search(world.title, size=10).results] == over_http

        # Simulated recruiters, who shortlist whoever lists the most skills.
        for description in world.descriptions:
            answer = search(job_description=description, explain=True)
            assert len(answer["results"]) == 20
            answer["results"].sort(key=lambda result: -result["explanation"]["features"]["skill_count"])
            shortlist = {"type": "feedback", "action": "shortlist", "search_id": answer["search_id"]}
            for result in answer["results"][:4]:
                client.send(shortlist | {"candidate_id": result["candidate_id"]})
        client.wait()

        trained = talentloop(settings.home, "train", "--json")
        assert trained["passed"], trained
        talentloop(settings.home, "models", "promote", trained["version"], "--json")
        eventually(
            lambda: {search(text="chef")["model"], client.search("chef").model} == {trained["version"]}
        )

    local.down(settings)
    local.up(settings)
    assert talentloop(settings.home, "search", world.title, "--json")["model"] == trained["version"]
