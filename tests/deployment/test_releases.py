"""Every release's data must open in this one. `releases/make.py` says what each backup and home holds."""

import zipfile
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest

from talentloop.infra import local
from talentloop.infra.client import Client
from talentloop.infra.local.home import Home
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch import indexes
from talentloop.infra.privacy import erasures
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import load_settings
from talentloop.infra.stores import Stores
from talentloop.schemas.events import CandidateErased
from talentloop.serving.outcomes.reader import Outcomes

RELEASES = [
    pytest.param(path, id=path.stem, marks=() if path.stem.endswith("-home") else pytest.mark.long)
    for path in sorted(Path(__file__).with_name("releases").glob("*.zip"))
]


@pytest.fixture(scope="module", params=RELEASES)
def restored(request, temporary_home, talentloop):
    """`other` has been erased: in the home that takes the backup, or by an event that waits in Kafka."""
    with temporary_home() as empty:
        Home(empty.home).create()
        if request.param.stem.endswith("-home"):
            with zipfile.ZipFile(request.param) as archive:
                archive.extractall(empty.home)
        else:
            since = CandidateErased(
                type="candidate.erased", id="e", at=datetime.now(UTC), candidate_id="other"
            )
            erasures.append(empty.home, [since])
            talentloop(empty.home, "restore", request.param)
        # The data is old enough for the schedule to be due, which would train beside the tests.
        talentloop(empty.home, "--set=learning.l1_hours=0", "--set=learning.fusion_hours=0", "up", "--detach")
        yield load_settings({"home": empty.home})


def search(settings, **query):
    key = {"Authorization": f"Bearer {local.api_key(settings)}"}
    answer = httpx.post(f"{settings.api.url}/v1/search", json=query, headers=key, timeout=30)
    return {
        result["candidate_id"]: result["profile"] for result in answer.raise_for_status().json()["results"]
    }


def test_its_key_opens_its_pool_without_anyone_who_was_erased_before_or_since(restored, request):
    found = search(restored, text="pastry chef")
    from_kafka = {"late"} if "-home" in request.node.name else set()
    assert found.keys() == {"liked", "rejected", "novice", *from_kafka}
    assert (found["liked"]["name"], found["liked"]["skills"]) == ("Sam Doe", ["Baking"])


def test_its_champion_serves(restored):
    with Client(restored) as client:
        answer = client.search("chef")
    assert answer.model == "1"
    assert "champion" not in answer.degraded


def test_its_jobs_keep_their_filters(restored):
    assert search(restored, job_id="j1").keys() == {"liked"}


async def test_its_rankings_and_feedback_are_read(restored):
    async with opensearch.connect(restored) as client, redis.connect(restored, timeout=10) as cache:
        stores = Stores(client, restored)
        [decision] = await stores.decisions.find(searches=["s1"])
        assert await Outcomes(cache, restored).for_job(stores, "j1") == (["liked"], ["rejected"])
    assert "liked" in decision.candidates
    assert "other" not in decision.candidates


async def test_erasures_reach_its_old_search_index(restored):
    async with opensearch.connect(restored) as client:
        old, new = await indexes.every(client, restored)
        await indexes.refresh(client, restored)
        left = {hit["_id"] async for hit in opensearch.scan(client, old.name, {"exists": {"field": "ref"}})}
    assert (left, new.live) == ({"liked", "rejected", "novice"}, True)


def test_its_logs_still_train(restored, talentloop):
    assert talentloop(restored.home, "train", "--json")["version"] == "2"


def test_it_takes_new_events_and_an_erased_id_stays_erased(restored):
    with Client(restored) as client:
        for name in ("erased", "novice"):
            client.send({"type": "candidate.upserted", "candidate": {"id": name, "name": "Kim Roe"}})
        client.wait()
    httpx.post(f"{restored.opensearch.url_with_credentials}/_refresh", timeout=30)
    assert [name for name, profile in search(restored).items() if profile["name"] == "Kim Roe"] == ["novice"]
