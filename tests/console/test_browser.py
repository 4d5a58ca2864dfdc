import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no `chromium` on the PATH")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, site):
    """Fails the test on a script error, a breach of the policy, or a request to anywhere else."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "console", lambda message: "Content Security Policy" in message.text and faults.append(message.text)
    )
    page.on("request", lambda request: request.url.startswith(site.url) or faults.append(request.url))
    page.goto(f"{site.url}/#key={site.keys['admin']}")
    expect(page.get_by_label("Search people")).to_be_focused()
    yield page
    page.close()
    assert not faults


def searched(page, act):
    """Does something that searches, and returns what was asked and answered once it shows."""
    with page.expect_response("**/v1/search") as caught:
        act()
    expect(page.locator(".results")).to_have_attribute("aria-busy", "false")
    return caught.value.request.post_data_json, caught.value.json()


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    return searched(page, lambda: page.keyboard.press("Enter"))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_the_page_is_public_and_allows_no_outside_or_inline_script(site):
    answer = site.call("GET", "/", role=None)
    policy = answer.headers["Content-Security-Policy"]
    assert answer.is_success
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy


def test_the_key_leaves_the_address_and_a_wrong_one_is_asked_for_again(page, site):
    assert page.url == f"{site.url}/"
    page.reload()
    press(page, "Sign out")
    page.get_by_label("API key").fill("tl_wröng ✓")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
    page.get_by_label("API key").fill(site.keys["search"])
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Models").click()
    expect(page.get_by_text("Models needs another key")).to_be_visible()


def test_a_profile_of_markup_stays_text_and_marks_count_code_points(page, site):
    texts = dict.fromkeys(["name", "title", "company", "description", "city"], MARKUP)
    summary = f"🦒🦒𠮷 A zookeeper {MARKUP}"
    site.add(
        {
            "id": MARKUP,
            **texts,
            "summary": summary,
            "skills": [MARKUP],
            "experience": [texts],
            "location": texts,
        }
    )
    enter(page, "Search people", "+zookeeper")
    expect(page.locator(".card .name")).to_have_text([MARKUP])
    expect(page.locator(".card mark")).to_have_text(["zookeeper"])
    press(page, "Shortlist")
    expect(page.locator("#toast")).to_contain_text(MARKUP)
    page.locator(".card .name").click()
    expect(page.locator("dialog .text")).to_have_text([summary, MARKUP])
    assert page.locator("body script, body img:not(.brand img)").count() == 0
    assert page.evaluate("() => window.ran") is None


def test_a_recruiter_works_from_the_keyboard_and_every_action_is_an_event(page, site):
    site.add(*({"id": f"bee-{n}", "title": "Beekeeper"} for n in range(2)))
    _, answer = enter(page, "Search people", "title:beekeeper")
    second = page.locator(".card").nth(1)
    for key in ("ArrowDown", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text("Beekeeper")
    page.keyboard.press("Escape")
    expect(second).to_be_focused()
    for key in "rsuh":
        page.keyboard.press(key)
    expect(second.locator("[aria-pressed=true]")).to_have_text(["Hired"])
    page.keyboard.press("w")
    expect(page.locator(".funnel li").last).to_contain_text("#2")
    expect(page.locator(".why table")).to_contain_text("Closeness in meaning")
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    expect(page.get_by_label("Search people")).to_be_focused()

    person = answer["results"][1]["candidate_id"]
    acts = site.eventually(lambda: len(found := site.feedback_on(person)) == 8 and found)
    assert {act.search_id for act in acts} == {answer["search_id"]}
    assert [("-" if act.undo else "") + act.action for act in acts] == (
        ["click", "reject", "shortlist", "-reject", "-shortlist", "reject", "hire", "-reject"]
    )


def test_facets_filter_the_understood_query_is_editable_and_pages_follow_on(page):
    _, first = enter(page, "Search people", "senior engineer")
    _, second = searched(page, lambda: press(page, "Show more"))
    names = [
        result["profile"]["name"] or result["candidate_id"] for result in first["results"] + second["results"]
    ]
    expect(page.locator(".card .name")).to_have_text(names)

    expect(page.get_by_label("Level")).to_have_value("senior")
    asked, _ = enter(page, "Add a preferred skill", "Excel")
    assert (asked["preferences"]["skills"], asked["preferences"]["seniority"]) == (["Excel"], "senior")
    expect(page.locator(".card").first.locator(".criteria")).to_contain_text(re.compile("excel", re.I))

    for facet in ("city", "years", "skills", "languages"):
        offer = page.get_by_role("group", name=f"Commonest: {facet}").get_by_role("button").first
        promised = int(offer.locator(".muted").inner_text())
        assert searched(page, offer.click)[1]["total"] >= promised > 0
    asked, _ = enter(page, "Search people", "nurse")
    assert asked["preferences"] is None

    page.get_by_label("City", exact=True).fill("Berlin")
    searched(page, lambda: page.keyboard.press("Tab"))
    page.keyboard.type("50")
    asked, _ = searched(page, lambda: page.keyboard.press("Enter"))
    assert asked["filters"]["location"] == {"city": "Berlin", "radius_km": 50}

    enter(page, "Clearance", "cosmic")
    expect(page.get_by_text("Nobody passes these filters")).to_be_visible()
    asked, answer = searched(page, lambda: press(page, "Clear filters"))
    assert (asked["filters"], len(answer["results"])) == ({}, 20)


def test_a_description_an_example_and_a_stored_job_each_ask(page, site):
    press(page, "Description")
    page.get_by_role("textbox", name="Job description").fill("Data Engineer\n\nYou know SQL.")
    _, answer = searched(page, lambda: press(page, "Search with it"))
    expect(page.get_by_label("Title", exact=True)).to_have_value(answer["query"]["preferences"]["title"])
    asked, _ = searched(page, lambda: press(page, "More like this"))
    assert asked["like"] == [answer["results"][0]["candidate_id"]]

    site.add({"id": "clock", "title": "Horologist"})
    job = {"id": "j/clock", "title": "Horologist", "filters": {"candidate_ids": ["clock"]}}
    site.send({"type": "job.upserted", "job": job})

    def open_job():
        page.reload()
        press(page, "Stored job")
        enter(page, "Title or id", "horolog")

    open_job()
    expect(page.get_by_text("From the job")).to_be_visible()
    press(page, "Shortlist")
    site.eventually(lambda: site.get("/v1/jobs/j/clock/feedback") == {"clock": ["shortlist"]})
    open_job()
    press(page, "Shortlisted")
    site.eventually(lambda: site.get("/v1/jobs/j/clock/feedback") == {})


def test_a_failure_says_what_to_do_and_an_unsent_action_never_shows_as_done(page):
    enter(page, "Search people", "engineer")
    page.context.set_offline(True)
    press(page, "Hire")
    expect(page.locator("#toast")).to_contain_text("Not saved")
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)
    press(page, "Search")
    expect(page.get_by_role("alert")).to_contain_text("talentloop status")
    page.context.set_offline(False)
    assert searched(page, lambda: press(page, "Try again"))[1]["results"]


def test_an_engineer_compares_promotes_and_rolls_back(page, failed_version):
    page.get_by_role("link", name="Models").click()
    expect(page.locator(".report")).to_contain_text("Quality")
    expect(page.locator(".report .chart").first).to_be_visible()
    page.get_by_label("Query").fill("engineer")
    press(page, "Compare")
    expect(page.locator(".ranking li")).to_have_count(20)

    serving = page.locator(".stat dd").first
    press(page, f"Promote Model {failed_version}")
    page.get_by_label("Reason").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(serving).to_have_text(f"Model {failed_version}")
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    press(page, "Roll back")
    page.keyboard.press("Enter")
    expect(serving).to_have_text("Cold start")


def test_health_shows_a_dead_letter_and_no_page_is_wider_than_a_phone(page, trained, dead_letter):
    def fits():
        expect(page.locator(".loading")).to_have_count(0)
        return page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")

    dead_letter("candidates", "marked-up", MARKUP.encode())
    page.set_viewport_size({"width": 360, "height": 740})
    enter(page, "Search people", "engineer " + "x" * 200)
    assert fits()
    for name, sign in (("Models", "Versions trained"), ("Health", "Latency by stage")):
        page.get_by_role("link", name=name).click()
        expect(page.get_by_text(sign)).to_be_visible()
        assert fits()
    page.get_by_role("row", name="marked-up").get_by_role("button", name="View").click()
    expect(page.locator("dialog pre")).to_have_text(MARKUP)
