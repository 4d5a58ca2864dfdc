"""The whole loop on real résumés and postings, through the public interfaces alone."""

import json
import time

import httpx

from talentloop.infra import local
from talentloop.infra.client import Client


def test_real_resumes_are_found_and_feedback_leads_to_a_version_that_serves(
    settings, shared_data, talentloop
):
    local.up(settings)
    category = dict(
        line.split("\t") for line in (shared_data / "resumes/categories.tsv").read_text().splitlines()
    )
    postings = [json.loads(line) for line in (shared_data / "jobs/postings.jsonl").read_text().splitlines()]
    talentloop(settings.home, "import", shared_data / "resumes/resumes.jsonl", "--json")
    status = talentloop(settings.home, "status", "--json")
    assert status["candidates"] == len(category) - 1

    headers = {"Authorization": f"Bearer {status['api_key']}"}
    with httpx.Client(base_url=status["api"], headers=headers, timeout=60) as api, Client(settings) as client:

        def search(**asked):
            return api.post("/v1/search", json=asked).raise_for_status().json()

        over_http = [result["candidate_id"] for result in search(text="executive chef", size=10)["results"]]
        assert sum(category[person] == "CHEF" for person in over_http) >= 8
        assert [one.candidate_id for one in client.search("executive chef", size=10).results] == over_http

        # Simulated recruiters, who shortlist whoever lists the most skills.
        for posting in postings[:150]:
            answer = search(job_description=posting["description"], explain=True)
            assert len(answer["results"]) == 20
            answer["results"].sort(key=lambda result: -result["explanation"]["features"]["skill_count"])
            shortlist = {"type": "feedback", "action": "shortlist", "search_id": answer["search_id"]}
            for result in answer["results"][:4]:
                client.send(shortlist | {"candidate_id": result["candidate_id"]})
        client.wait()

        trained = talentloop(settings.home, "train", "--json")
        assert trained["passed"], trained
        talentloop(settings.home, "models", "promote", trained["version"], "--json")
        deadline = time.monotonic() + 60
        while {search(text="chef")["model"], client.search("chef").model} != {trained["version"]}:
            assert time.monotonic() < deadline

    local.down(settings)
    local.up(settings)
    assert talentloop(settings.home, "search", "executive chef", "--json")["model"] == trained["version"]
