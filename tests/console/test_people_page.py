from playwright.sync_api import expect

from tests.waiting import eventually

RESUME = """Odalys Brightwater
odalys.b@example.com | +1 415 555 0188

EXPERIENCE
Pastry Chef
Marlow Bakery | Mar 2019 – Present
• Ran the morning bake for three shops.

EDUCATION
Associate of Arts in Culinary Arts
Harbor Valley College, 2018
"""
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    dataTransfer.items.add(new File(["not a PDF"], "broken.pdf"));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def test_a_dropped_resume_is_found_by_phone_and_shows_what_was_read_and_the_jobs_that_suit(tab, site):
    site.job("Pastry Chef", applicants=0)
    tab.page.evaluate(DROP, ["odalys.txt", RESUME])
    expect(tab.dialog.get_by_role("status")).to_contain_text("1 of 2 imported · 1 could not be read")
    tab.press("Close")
    eventually(lambda: site.get("/v1/candidates?q=odalys")["candidates"])
    tab.follow("People")
    tab.page.get_by_label("Find a person").fill("(415) 555-0188")
    tab.follow("Odalys Brightwater")

    expect(tab.page.get_by_role("region", name="Experience")).to_contain_text(
        "Marlow Bakery · Mar 2019 to now"
    )
    tab.press("Show Pastry Chef in the résumé")
    expect(tab.page.locator(".written mark")).to_contain_text("Ran the morning bake")
    offered = tab.page.get_by_role("region", name="Suitable jobs").locator(".job-rows > li").first
    expect(offered.get_by_role("link")).to_have_text("Pastry Chef")
    tab.press("Shortlist", offered)
    expect(offered).to_contain_text("Shortlisted by you")
    tab.page.reload()
    expect(tab.page.get_by_role("region", name="History")).to_contain_text("Shortlisted by you")


def test_someone_who_wants_no_calls_is_marked_and_offered_no_job(tab, site):
    site.job("Chandler", applicants=0)
    site.add(
        {
            "id": "quiet",
            "name": "Ysolde Quiet",
            "title": "Chandler",
            "emails": ["y@example.com"],
            "do_not_contact": True,
        }
    )
    assert site.get("/v1/candidates/quiet/jobs", "search") == {"results": []}
    tab.go("people", q="ysolde")
    expect(tab.page.get_by_text("Do not contact")).to_be_visible()
    tab.follow("Ysolde Quiet")
    expect(tab.page.get_by_role("alert")).to_contain_text("asked not to be contacted")
    expect(tab.page.get_by_role("link", name="y@example.com")).to_have_count(0)
    expect(tab.page.get_by_role("region", name="Suitable jobs")).to_have_count(0)


def test_duplicates_are_merged_only_when_asked_and_their_histories_join(tab, site):
    site.job("Fletcher", applicants=0)
    site.add(*({"id": f"twin-{n}", "name": f"Twin {n}", "emails": ["twin@example.com"]} for n in range(2)))
    site.decide("twin-1", "Fletcher", "interview")
    tab.go("people", id="twin-0")
    expect(tab.page.get_by_text("may be the same person")).to_contain_text("Twin 1, with the same e-mail")
    tab.press("Not the same")
    expect(tab.page.get_by_text("may be the same person")).to_have_count(0)
    tab.press("Undo", tab.page.locator("#toast"))
    tab.press("Merge…")
    assert site.stages("Fletcher") == {"twin-1": "interview"}
    tab.press("Merge")
    expect(tab.page.get_by_text("may be the same person")).to_have_count(0)
    eventually(lambda: site.stages("Fletcher") == {"twin-0": "interview"})


def test_a_saved_search_shows_a_newcomer_once_as_new(tab, site):
    tab.search("title:vintner")
    tab.press("Save search")
    tab.press("Save")
    expect(tab.page.locator("#toast")).to_contain_text("Saved")
    site.add({"id": "vine", "name": "Vine Grower", "title": "Vintner"})
    eventually(lambda: site.get("/v1/saved-searches", "search")["saved_searches"][0]["matches"])
    tab.come_back()
    tab.follow("Saved 1 with new matches")
    tab.follow("Title:vintner")
    expect(tab.page.get_by_role("listitem").filter(has_text="Vine Grower")).to_contain_text("New")
    expect(tab.page.locator(".news")).to_have_count(0)
    assert tab.searched(lambda: tab.follow("Run the search"))[1]["total"] == 1
