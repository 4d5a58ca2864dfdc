"""The routes in this process, on the real services, with what they publish handed to the agents."""

import asyncio
import hmac
import json
from datetime import UTC, datetime, timedelta
from hashlib import sha256

import httpx
import pytest
import pytest_asyncio
from pydantic import SecretStr

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.settings.imports import GreenhouseSettings
from talentloop.infra.stores.api_keys import Keys
from talentloop.infra.stores.state.departures import Departures
from talentloop.infra.stores.state.feedback import FeedbackRecord, effective
from talentloop.schemas.events import EVENT, Feedback, JobClosed, JobUpserted
from talentloop.schemas.scope import Scope
from talentloop.serving.api.app import create_app

pytestmark = pytest.mark.asyncio(loop_scope="module")
SECRET = "not so secret"
YESTERDAY = datetime.now(UTC) - timedelta(days=1)


class Api:
    def __init__(self, http, clients):
        self.http, self.clients, self.stores = http, clients, clients.stores(Scope())
        self.acts, self._read = [], {}

    async def post(self, body, secret=SECRET, path=""):
        signature = f"sha256 {hmac.new(secret.encode(), body, sha256).hexdigest()}"
        return await self.http.post(
            f"/webhooks/greenhouse{path}", content=body, headers={"Signature": signature}
        )

    async def hook(self, action, **payload):
        answer = await self.post(json.dumps({"action": action, "payload": payload}).encode())
        assert answer.status_code == 200, answer.text
        return await self.published()

    async def published(self):
        """What is new in Kafka, which is then stored."""
        settings = self.clients.settings

        def read():
            held = kafka.held(settings, kafka.agent_topics(settings))
            new = {part: range(self._read.get(part, 0), span.stop) for part, span in held.items()}
            self._read = {part: span.stop for part, span in held.items()}
            return [
                EVENT.validate_json(r.value)
                for r in kafka.read(settings, {p: s for p, s in new.items() if s})
            ]

        events = await asyncio.to_thread(read)
        for event in events:
            await self._store(event)
        return events

    async def _store(self, event):
        if isinstance(event, Feedback):
            self.acts += await self.stores.feedback.add([FeedbackRecord.of(event)])
        elif isinstance(event, JobUpserted | JobClosed):
            await self.stores.jobs.apply([event])
        else:
            await self.stores.profiles.apply([(event, None)])

    async def given(self, kind, **fields):
        await self._store(EVENT.validate_python({"type": kind, "id": "given", "at": YESTERDAY, **fields}))

    async def profile(self, person):
        return (await self.stores.profiles.get([person]))[person]

    def stands(self, person):
        acts = effective(self.acts, {}, Departures())
        return sorted((act.action, act.job_id, act.reason) for act in acts if act.candidate_id == person)


@pytest.fixture(scope="module")
def module_settings(namespace, tmp_path_factory):
    with namespace(tmp_path_factory.mktemp("webhooks")) as settings:
        greenhouse = GreenhouseSettings(secret=SECRET, stages={"Coffee": "contact"})
        yield settings.model_copy(update={"greenhouse": greenhouse})


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def api(module_settings):
    app = create_app(module_settings)
    async with app.router.lifespan_context(app) as state:

        async def started(scope, receive, send):
            await app(scope | {"state": dict(state)}, receive, send)

        async with httpx.AsyncClient(transport=httpx.ASGITransport(started), base_url="http://api") as http:
            yield Api(http, state["clients"])


def application(person, minute=0, **fields):
    at = (YESTERDAY + timedelta(minutes=minute)).isoformat()
    return {
        "id": person * 10,
        "candidate": {"id": person},
        "jobs": [{"id": 9}],
        "last_activity_at": at,
        **fields,
    }


async def test_only_a_body_signed_with_the_secret_is_taken(api, monkeypatch):
    body = b'{"action": "delete_candidate", "payload": {"person": {"id": 404}}}'
    assert (await api.post(body, "another")).status_code == 401
    for headers in ({}, {"Signature": "sha256 é".encode()}):
        assert (await api.http.post("/webhooks/greenhouse", content=body, headers=headers)).status_code == 401
    for secret in (None, SecretStr("")):
        off = api.clients.settings.model_copy(update={"greenhouse": GreenhouseSettings(secret=secret)})
        monkeypatch.setattr(api.clients, "settings", off)
        assert (await api.post(body, "")).status_code == 404
    assert await api.published() == []


async def test_pings_and_unknown_actions_are_acknowledged_and_bad_payloads_named(api):
    assert await api.hook("ping") == await api.hook("something_new", candidate=3) == []
    answer = await api.post(b'{"action": "hire_candidate", "payload": {"application": {"id": 1}}}')
    assert (answer.status_code, "application.candidate" in answer.text) == (422, True)
    assert (await api.post(b"[")).status_code == 422


RESUME = {
    "title": "Cook",
    "summary": "A whole résumé",
    "skills": ["Pastry"],
    "attributes": {"desk": "North"},
    "experience": [{"title": "Cook", "company": "Inn", "start": "2019", "description": "Baked"}],
}
JOBS = [
    {"company_name": "inn", "title": "Cook", "start_date": "02/01/2019", "end_date": "03/04/2022"},
    {"company_name": "Hotel", "title": "Chef", "start_date": "odd"},
]


async def test_an_update_adds_to_a_resume_and_blanks_nothing(api):
    await api.given("candidate.upserted", candidate={"id": "1", **RESUME})
    update = {
        "id": 1,
        "first_name": "Ana",
        "last_name": "Ruiz",
        "title": None,
        "employments": JOBS,
        "tags": ["x"],
    }
    await api.hook("update_candidate", candidate=update)
    await api.hook("update_candidate", candidate={"id": 1, "title": "", "employments": []})
    person = (await api.profile("1")).candidate
    assert (person.name, person.title, person.summary) == ("Ana Ruiz", "Cook", "A whole résumé")
    assert (person.skills, person.attributes) == (["Pastry"], {"desk": "North", "greenhouse_tags": ["x"]})
    jobs = [(job.title, job.description, str(job.end)) for job in person.experience]
    assert jobs == [("Cook", "Baked", "2022-03-04"), ("Chef", None, "None")]


async def test_a_resume_that_comes_after_the_webhook_is_kept_too(api):
    person = {"id": 2, "title": "Chef", "employments": JOBS}
    await api.hook("application_updated", application=application(2, candidate=person))
    assert len((await api.profile("2")).candidate.experience) == 2
    await api.given("candidate.upserted", candidate={"id": "2", **RESUME})
    person = (await api.profile("2")).candidate
    assert (person.title, person.experience[0].description) == ("Chef", "Baked")


async def test_a_redelivered_update_does_not_undo_a_later_one(api):
    await api.given("candidate.upserted", candidate={"id": "3", **RESUME})
    for title in ("Cook", "Chef", "Cook"):
        await api.hook("update_candidate", candidate={"id": 3, "title": title})
    assert (await api.profile("3")).candidate.title == "Chef"


async def test_a_private_candidate_is_not_made_searchable(api):
    private = {"id": 4, "title": "CFO", "is_private": True}
    assert await api.hook("application_updated", application=application(4, candidate=private)) == []
    assert await api.hook("update_candidate", candidate={"id": 4, "title": "CFO"}) == []


async def test_an_application_counts_once_until_it_is_deleted(api):
    made = application(15, applied_at=YESTERDAY.isoformat())
    await api.hook("new_candidate_application", application=made)
    await api.hook("application_updated", application=made)
    await api.hook("new_prospect_application", application=application(16, prospect=True))
    assert (api.stands("15"), api.stands("16")) == ([("apply", "9", None)], [])
    await api.hook("delete_application", application={"id": 150, "candidate_id": 15, "job_id": 9})
    assert api.stands("15") == []


async def test_a_tenants_webhook_takes_only_its_secret_and_acts_only_for_it(api):
    await api.clients.tenants.create("acme", "acme's own")
    await api.clients.tenants.create("bare")
    body = b'{"action": "delete_candidate", "payload": {"person": {"id": 405}}}'
    for secret, path in ((SECRET, "/acme"), ("acme's own", ""), ("acme's own", "/nobody"), ("", "/bare")):
        assert (await api.post(body, secret, path)).status_code == 401
    assert (await api.post(body, "acme's own", "/acme")).status_code == 200
    assert [event.tenant for event in await api.published()] == ["acme"]


async def test_stages_count_once_each(api):
    for minute, stage in enumerate(
        ["Application Review", "Coffee", "Take Home Test", "Face to Face", "Offer"]
    ):
        await api.hook(
            "candidate_stage_change", application=application(5, minute, current_stage={"name": stage})
        )
    assert api.stands("5") == [("contact", "9", None), ("interview", "9", None), ("shortlist", "9", None)]


@pytest.mark.parametrize(("person", "action"), [(6, "hire"), (7, "reject")])
async def test_a_verdict_counts_once_and_stays_undone_after_a_redelivery(api, person, action):
    for _ in range(2):
        await api.hook(f"{action}_candidate", application=application(person))
    assert api.stands(str(person)) == [(action, "9", None)]
    await api.hook(f"un{action}_candidate", application=application(person, 1))
    await api.hook(f"{action}_candidate", application=application(person))
    assert api.stands(str(person)) == []
    await api.hook(f"{action}_candidate", application=application(person, 2))
    assert api.stands(str(person)) == [(action, "9", None)]


@pytest.mark.parametrize(
    ("reason", "ours"),
    [
        ({"name": "Pay", "type": {"name": "They rejected us"}}, ["withdrew"]),
        ({"name": "Position filled", "type": {"name": "We rejected them"}}, ["position_filled"]),
        ({"name": "Not qualified"}, ["Not qualified"]),
        ({"name": "Duplicate"}, []),
    ],
)
async def test_a_rejection_says_whether_it_is_a_verdict(api, reason, ours):
    events = await api.hook("reject_candidate", application=application(8, rejection_reason=reason))
    assert [event.reason for event in events] == ours


async def test_merges_deletions_and_anonymizing_take_people_out(api):
    for person in ("11", "12", "13", "14"):
        await api.given("candidate.upserted", candidate={"id": person, **RESUME})
    await api.hook("merge_candidate", person={"id": 11, "new_candidate_id": 14})
    await api.hook("delete_candidate", person={"id": 12})
    await api.hook("candidate_anonymized", candidate_id=13, anonymized_fields=["notes", "full_name"])
    not_held = ["notes", "rejection_notes", "custom_candidate_fields", "touchpoints", "emails", "yet_unknown"]
    await api.hook("candidate_anonymized", candidate_id=14, anonymized_fields=not_held)
    assert await api.hook("delete_candidate", person={"id": 11}) == []
    assert (await api.profile("11")).merged_into == "14"
    assert [(await api.profile(person)).erased for person in ("12", "13", "14")] == [True, True, False]


async def test_a_job_keeps_its_filters_and_description_through_updates(api):
    offices = [{"name": "Remote", "location": None}, {"name": "HQ", "location": "Leeds, UK"}]
    await api.given("job.upserted", job={"id": "20", "title": "Cook", "filters": {"clearance": "secret"}})
    await api.hook("job_post_updated", job_id=20, title="Join us", content="<p>Bake &amp; roast</p><li>Daily")
    await api.hook("job_updated", job={"id": 20, "name": "Chef", "status": "closed", "offices": offices})
    job, closed = await api.stores.jobs.get("20")
    assert (job.title, job.description, closed) == ("Chef", "Bake & roast\nDaily", True)
    assert job.location.city == "Leeds, UK"
    assert "secret" in job.filters.model_dump_json()
    await api.hook("job_post_updated", job_id=20, content="Grill")
    assert (await api.stores.jobs.get("20")).closed
    await api.hook("job_updated", job={"id": 20, "name": "Chef", "status": "open"})
    assert not (await api.stores.jobs.get("20")).closed


async def test_every_real_payload_gives_its_events(api, shared_data):
    patched, upserted = {"candidate.patched"}, {"job.upserted"}
    expected = {
        **dict.fromkeys(["application_updated", "prospect_created"], patched),
        "application_created": patched | {"apply"},
        "application_deleted": {"undo apply"},
        "candidate_stage_change": patched | {"shortlist"},
        "candidate_hired": patched | {"hire"},
        "candidate_unhired": patched | {"undo hire"},
        "candidate_prospect_rejected": patched | {"reject"},
        "candidate_prospect_unrejected": patched | {"undo reject"},
        "candidate_merged": {"candidate.merged"},
        **dict.fromkeys(["candidate_deleted", "candidate_anonymized"], frozenset(["candidate.erased"])),
        **dict.fromkeys(["job_created", "job_approved", "job_post_created", "job_post_updated"], upserted),
        "job_deleted": {"job.closed"},
    }
    files = sorted((shared_data / "formats/greenhouse/payloads").glob("*.json"))
    assert len(files) == 25
    for file in files:
        assert (await api.post(file.read_bytes())).status_code == 200, file.name
        events = await api.published()
        kinds = {"undo " * e.undo + e.action if isinstance(e, Feedback) else e.type for e in events}
        assert kinds == expected.get(file.stem, set()), file.name
    assert api.stands("265788") == []


async def test_a_ubi_click_is_feedback_once_and_other_events_are_ignored(api):
    key = await Keys(api.clients.opensearch, api.clients.settings).create("site", "ingest")

    async def send(events, key=key):
        return await api.http.post("/v1/ubi/events", json=events, headers={"Authorization": f"Bearer {key}"})

    click = {
        "action_name": "click",
        "query_id": "s1",
        "user_id": "r7",
        "timestamp": YESTERDAY.isoformat(),
        "event_attributes": {"position": {"ordinal": 2}, "object": {"object_id": 30}},
    }
    assert (await send(click, "wrong")).status_code == 401
    refused = await send([click, {"action_name": "click"}])
    assert (refused.status_code, "1.timestamp" in refused.text, await api.published()) == (422, True, [])
    answer = await send([click, click | {"action_name": "page_exit"}, click | {"event_attributes": None}])
    assert (answer.status_code, answer.json()) == (202, {"accepted": 1, "ignored": 2})
    await send(click)
    first, again = await api.published()
    assert first == again
    assert (first.action, first.candidate_id, first.search_id, first.actor) == ("click", "30", "s1", "r7")
