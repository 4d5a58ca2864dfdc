import re

import pytest
from playwright.sync_api import expect

from .tabs import MARKUP


def roles(asked):
    return [one["any_of"] for one in asked.get("requirements") or [] if one["kind"] == "role"]


def test_the_page_is_public_and_allows_no_outside_or_inline_script(site):
    answer = site.call("GET", "/", role=None)
    policy = answer.headers["Content-Security-Policy"]
    assert answer.is_success
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy


def test_the_key_leaves_the_address_and_a_shared_search_opens_after_signing_in(tab, site):
    assert tab.page.url == f"{site.url}/"
    tab.press("Sign out")
    tab.go("search", text="engineer")
    tab.page.get_by_label("API key").fill("tl_wröng ✓")
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_role("alert")).to_contain_text("unknown, expired or revoked")
    assert tab.enter("API key", site.keys["search"])[0]["text"] == "engineer"
    expect(tab.page.get_by_role("link", name="Models")).to_have_count(0)
    tab.go("models")
    expect(tab.page.get_by_text("Models needs another key")).to_be_visible()


def test_a_profile_of_markup_stays_text_and_marks_count_code_points(tab, site):
    texts = dict.fromkeys(["name", "title", "company", "city"], MARKUP)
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
    tab.search("+zookeeper")
    expect(tab.cards.locator(".name")).to_have_text([MARKUP])
    expect(tab.cards.locator("mark")).to_have_text(["zookeeper"])
    tab.cards.locator(".name").click()
    expect(tab.dialog.locator(".written")).to_have_text(summary)
    assert tab.page.locator("body script, body img:not(.brand img)").count() == 0
    assert tab.page.evaluate("() => window.ran") is None


def test_a_search_survives_a_reload_and_back_gives_the_one_before(tab):
    first, _ = tab.search("data engineer")
    second, _ = tab.enter("Require a skill", "SQL")
    assert tab.searched(tab.page.reload)[0] == second
    tab.cards.locator(".name").first.click()
    expect(tab.dialog).to_contain_text("Experience")
    tab.page.go_back()
    expect(tab.dialog).to_be_hidden()
    assert tab.searched(tab.page.go_back)[0] == first
    expect(tab.box).to_have_value("data engineer")


def test_corrections_outlast_added_words_and_examples_but_not_another_role(tab):
    tab.search("data analyst")
    tab.page.get_by_role("button", name=re.compile("Edit data analyst", re.I)).click()
    assert roles(tab.enter("Job title (put ; between alternatives)", "data scientist")[0]) == [
        ["data scientist"]
    ]
    assert roles(tab.search('data analyst AND ("SQL" OR "Python")')[0]) == [["data scientist"]]
    asked, _ = tab.searched(lambda: tab.press("More like this"))
    assert (roles(asked), len(asked["like"])) == ([["data scientist"]], 1)
    assert "requirements" not in tab.search("sales representative")[0]


def test_a_requirement_is_added_moved_and_counted(tab):
    _, plain = tab.search("data engineer")
    tab.press("Add: Must have")
    _, narrowed = tab.enter("Skill (put ; between alternatives)", "Airflow; dbt")
    assert 0 < narrowed["qualified"] < plain["qualified"]
    expect(tab.page.locator(".qualified strong")).to_have_text(str(narrowed["qualified"]))
    tab.cards.first.get_by_role("button", name="Met: Airflow or dbt").click()
    expect(tab.cards.first.locator(".opened mark").first).to_have_text(re.compile("airflow|dbt", re.I))

    tab.press("Edit Airflow or dbt")
    tab.dialog.get_by_label("Need").select_option("exclude")
    _, excluded = tab.searched(lambda: tab.press("Apply"))
    assert excluded["qualified"] == plain["qualified"] - narrowed["qualified"]
    assert "requirements" not in tab.searched(lambda: tab.press("Undo my edits"))[0]


@pytest.mark.parametrize(
    "facets", [("skills", "title"), ("years", "city", "languages"), ("country", "seniority")]
)
def test_a_facets_count_is_what_its_click_gives(tab, facets):
    tab.searched(
        lambda: tab.go("search", text="engineer", filters='{"location":{"city":"Austin","radius_km":3000}}')
    )
    for facet in facets:
        offer = tab.page.get_by_role("group", name=f"Commonest: {facet}").get_by_role("button").last
        promised = int(offer.locator(".muted").inner_text())
        assert tab.searched(offer.click)[1]["total"] == promised > 0, facet


def test_pages_follow_on_and_an_empty_result_says_why(tab):
    _, first = tab.search("engineer")
    _, second = tab.searched(lambda: tab.press("Show more"))
    expect(tab.cards.locator(".name")).to_have_text(
        [r["profile"]["name"] for r in first["results"] + second["results"]]
    )
    expect(tab.cards.nth(20)).to_be_focused()
    assert (
        tab.searched(lambda: tab.page.get_by_label("Sort by").select_option("recent"))[0]["sort"] == "recent"
    )
    _, empty = tab.enter("Holds the clearance", "cosmic")
    expect(tab.page.locator(".results")).to_contain_text(empty["notes"][0])
    assert len(tab.searched(lambda: tab.press("Clear filters"))[1]["results"]) == 20


def test_a_picked_job_replaces_what_was_typed_and_the_picker_pages(tab, site):
    site.job("Teacher")
    tab.search("data engineer")
    tab.press("Pick a job")
    expect(tab.dialog.locator(".choice")).to_have_count(20)
    tab.press("Show more jobs")
    expect(tab.dialog.locator(".choice").nth(24)).to_be_visible()
    asked, answer = tab.enter("Title or id", "teach")
    assert (asked["job_id"], asked.get("text")) == ("Teacher", None)
    assert answer["results"][0]["profile"]["title"] == "Teacher"
    expect(tab.box).to_have_value("")


def test_a_description_is_kept_through_a_click_outside_and_escape(tab):
    tab.press("Description")
    area = tab.page.get_by_role("textbox", name="Job description")
    area.fill("Data Engineer\n\nYou know SQL.")
    tab.page.mouse.click(5, 5)
    expect(area).to_be_visible()
    tab.page.keyboard.press("Escape")
    tab.press("Description")
    assert tab.searched(lambda: tab.press("Search with it"))[0]["job_description"].endswith("You know SQL.")


def test_the_filters_are_a_few_keys_from_the_results(tab):
    tab.search("engineer")
    for key in ("ArrowDown", "ArrowDown", "/", "Tab", "Tab", "Enter"):
        tab.page.keyboard.press(key)
    expect(tab.page.get_by_label("Require a skill")).to_be_focused()


def test_a_slow_answer_never_replaces_a_newer_one(tab):
    held = tab.hold("**/v1/search")
    for count, text in enumerate(("sales representative", "title:scientist"), 1):
        tab.box.fill(text)
        tab.box.press("Enter")
        tab.wait_for(held, count)
    _, newer = tab.searched(held[1].continue_)
    tab.searched(held[0].continue_)
    expect(tab.cards.first.locator(".name")).to_have_text(newer["results"][0]["profile"]["name"])


@pytest.mark.parametrize(
    ("status", "code", "message", "shown"),
    [
        (503, "unavailable", "Kafka at 10.0.0.7:9092 failed. Run `talentloop status`.", "having trouble"),
        (
            422,
            "invalid",
            "filters.location: `radius_km` needs a `city`, or `lat` and `lon`",
            "location filter",
        ),
        (404, "not_found", "There is no job 'x_y'. Send its `job.upserted` event first.", "no job 'x_y'"),
        (502, None, None, "no connection"),
    ],
)
def test_a_recruiter_is_told_of_failures_in_their_own_words(tab, status, code, message, shown):
    body = {"error": {"code": code, "message": message}} if code else "Bad Gateway"
    tab.page.route("**/v1/search", lambda route: route.fulfill(status=status, json=body), times=1)
    tab.search("engineer")
    alert = tab.page.get_by_role("alert")
    expect(alert).to_contain_text(shown)
    assert not re.search(r"Kafka|9092|talentloop status|radius_km|upserted", alert.inner_text())
    assert tab.searched(lambda: tab.press("Try again" if status > 500 else "Search"))[1]["results"]
