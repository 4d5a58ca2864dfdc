import csv
import io
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.infra.stores import Stores
from talentloop.infra.stores.api_keys import Key
from talentloop.schemas.errors import Unavailable
from talentloop.serving.api.announcing import announce
from talentloop.serving.desk.deciding import StageChange, decide
from talentloop.serving.desk.pipeline import Pipeline
from tests.waiting import eventually


def exported(site, job, role="search"):
    text = site.call("GET", f"/v1/jobs/{job}/pipeline.csv", role=role).content.decode("utf-8-sig")
    return {row["candidate_id"]: row for row in csv.DictReader(io.StringIO(text))}


def test_a_pipeline_ranks_its_applicants_between_the_chosen_and_the_rejected(site):
    hired, rejected, good = site.job("Cartographer")
    site.add({"id": "far", "title": "Dishwasher"})
    site.send({"type": "feedback", "action": "apply", "job_id": "Cartographer", "candidate_id": "far"})
    site.decide(hired, "Cartographer", "hire")
    site.decide(rejected, "Cartographer", "reject", "colleague", reason="withdrew")

    page = site.get("/v1/jobs/Cartographer/pipeline", "search")
    assert [one["candidate_id"] for one in page["people"]] == [hired, good, "far", rejected]
    assert [page["counts"][stage] for stage in ("apply", "hire", "reject")] == [2, 1, 1]
    last = page["people"][-1]
    assert (last["by"], last["reason"]) == ("colleague", "withdrew")
    assert abs(datetime.fromisoformat(last["at"]) - datetime.now(UTC)) < timedelta(minutes=5)
    assert page["people"][1]["result"]["fit"] > page["people"][2]["result"]["fit"]
    later = site.get("/v1/jobs/Cartographer/pipeline?stage=apply&limit=1&offset=1")
    assert ([one["candidate_id"] for one in later["people"]], later["more"]) == (["far"], False)
    assert list(exported(site, "Cartographer")) == [hired, good, "far", rejected]


def test_a_decision_sent_twice_counts_once_and_a_stale_one_is_refused(site):
    person, *_ = site.job("Milliner")
    assert [site.decide(person, "Milliner", "hire", seen="apply").json()["changed"] for _ in "12"] == [
        True,
        False,
    ]
    assert site.decide(person, "Milliner", "reject", "colleague", seen="apply").status_code == 409
    assert (
        site.decide(person, "Milliner", "reject", "colleague", seen="hire").json()["now"]["stage"] == "reject"
    )
    assert site.get("/v1/jobs/Milliner/feedback")[person] == ["apply", "reject"]
    assert site.decide(person, "Milliner", "reject", undo=True).json()["now"]["stage"] == "apply"
    assert site.decide(person, "no such job", "hire").status_code == 404


def test_a_decision_stands_while_kafka_is_away(site):
    person, *_ = site.job("Ostler")

    async def publish(records):
        raise Unavailable("Kafka is away.")

    async def reject(client):
        stores = Stores(client, site.settings)
        key = Key(id="k", name="search", role="search", created=datetime.now(UTC))
        _, unsent = await decide(stores, person, StageChange(stage="reject", job_id="Ostler"), key)
        await announce(
            SimpleNamespace(settings=site.settings, publisher=SimpleNamespace(publish=publish)),
            stores,
            unsent,
        )

    site.using(reject)
    assert site.stages("Ostler")[person] == "reject"
    # Our stand-in told the agents nothing, and searches still leave the person out.
    found = {"job_id": "Ostler", "filters": {"candidate_ids": [person]}}
    eventually(lambda: not site.post("/v1/search", found)["results"])


def test_a_pipeline_is_shown_while_searches_fail(site):
    people = site.job("Drayman")

    async def away(*_):
        raise Unavailable("The search index is being built.")

    async def look(client):
        stores = Stores(client, site.settings)

        async def absent(scope):
            return SearchIndex(client, f"{site.settings.namespace}-absent", scope)

        engine = SimpleNamespace(rank=away, preview=away, index=absent)
        pipeline = Pipeline(stores, engine, await stores.jobs.get("Drayman"))
        return await pipeline.page(None, 0, 20)

    page = site.using(look)
    assert (sorted(one.candidate_id for one in page.people), page.ranked) == (people, False)


def test_someone_of_another_group_leaves_no_trace_at_the_desk(site):
    site.create_key("board", "search", ["board"])
    public, secret = site.job("Treasurer", applicants=2)
    site.send({"type": "candidate.patched", "candidate": {"id": secret, "visible_to": ["Board"]}})
    assert site.decide(secret, "Treasurer", "interview", "board").is_success
    assert site.get("/v1/me", "board")["groups"] == ["board"]
    assert secret in site.stages("Treasurer", "board")

    assert sum(site.get("/v1/jobs/Treasurer/pipeline", "search")["counts"].values()) == 1
    for route in (
        "pipeline",
        "pipeline.csv",
        "feedback",
        f"stages?candidate_id={secret}&candidate_id={public}",
    ):
        text = site.call("GET", f"/v1/jobs/Treasurer/{route}", role="search").text
        assert (public in text, secret in text) == (True, False), route
    for route in ("profile", "history", "jobs"):
        hidden, absent = (
            site.call("GET", f"/v1/candidates/{one}/{route}", role="search") for one in (secret, "nobody")
        )
        assert (hidden.status_code, hidden.text) == (404, absent.text), route
    assert (
        site.decide(secret, "Treasurer", "reject").text == site.decide("nobody", "Treasurer", "reject").text
    )


def test_an_export_marks_someone_whose_consent_ran_out_and_gives_no_address_of_theirs(site):
    lapsed, willing = site.job("Falconer", applicants=2)
    site.send(
        {
            "type": "candidate.patched",
            "candidate": {"id": lapsed, "emails": ["a@example.com"], "consent_until": "2020-01-01"},
        },
        {"type": "candidate.patched", "candidate": {"id": willing, "emails": ["b@example.com"]}},
    )
    rows = exported(site, "Falconer")
    assert [(rows[one]["do_not_contact"], rows[one]["emails"]) for one in (lapsed, willing)] == [
        ("yes", ""),
        ("no", "b@example.com"),
    ]


def test_a_search_key_sees_and_filters_by_open_attributes_only(site):
    site.add({"id": "tagged", "attributes": {"Tags": ["referral"], "disability": True}})
    assert site.get("/v1/candidates/tagged/profile", "search")["attributes"] == {"Tags": ["referral"]}
    prying = {"title": "Spy", "search": {"filters": {"attributes": {"disability": True}}}}
    assert site.call("POST", "/v1/jobs", prying, "search").is_client_error


def test_a_job_made_from_a_search_finds_the_same_people_and_only_it_can_be_closed(site):
    wanted = [{"kind": "skill", "any_of": ["Airflow"]}]
    search = {"text": "engineer -Hadoop", "requirements": wanted, "filters": {"min_years": 3}}
    job = site.post("/v1/jobs", {"title": "Pipeline builder", "search": search}, "search")
    before, after = (site.post("/v1/search", asked) for asked in (search, {"job_id": job["id"]}))
    assert (after["total"], after["qualified"]) == (before["total"], before["qualified"])
    assert site.get("/v1/jobs?limit=1") == [job]

    assert site.post(f"/v1/jobs/{job['id']}/close", role="search")["closed"]
    assert site.get("/v1/jobs?closed=true&text=pipeline builder") == [job | {"closed": True}]
    site.job("Bailiff", applicants=0)
    assert site.call("POST", "/v1/jobs/Bailiff/close", role="search").status_code == 403


def test_jobs_are_found_by_title_or_id_and_paged(site):
    site.send(
        {"type": "job.upserted", "job": {"id": "req/1", "title": "Lighthouse Keeper"}},
        {"type": "job.upserted", "job": {"id": "req/2", "title": "Lighthouse Painter"}},
        {"type": "job.closed", "job_id": "req/2"},
    )
    for text in ("lighthouse", "KEEPER light", "req/1"):
        assert site.get(f"/v1/jobs?text={text}", "search") == [{"id": "req/1", "title": "Lighthouse Keeper"}]
    assert site.get("/v1/jobs?text=req/2") == []
    pages = [job for offset in (0, 7, 14) for job in site.get(f"/v1/jobs?limit=7&offset={offset}")]
    assert pages == site.get("/v1/jobs?limit=21")
