from playwright.sync_api import expect

from .tabs import MARKUP


def test_an_engineer_compares_promotes_and_rolls_back(open_tab, site, failed_version):
    tab = open_tab("admin")
    tab.follow("Models")
    expect(tab.page.locator(".report .chart").first).to_be_visible()
    expect(tab.page.get_by_role("group", name="By version")).to_contain_text("Cold start")
    tab.page.get_by_label("Query").fill("engineer")
    tab.press("Compare")
    expect(tab.page.locator(".ranking li")).to_have_count(20)

    serving = tab.page.locator(".stat dd").first
    tab.press(f"Promote Model {failed_version}")
    tab.page.get_by_label("Reason").fill(MARKUP)
    tab.page.keyboard.press("Enter")
    expect(serving).to_have_text(f"Model {failed_version}")
    expect(tab.page.locator(".moves")).to_contain_text(MARKUP)

    # A colleague's move shows by itself, and the next rollback would return to the failed version.
    site.post("/v1/models/0/promote")
    expect(serving).to_have_text("Cold start")
    tab.press("Roll back")
    expect(tab.dialog).to_contain_text(f"Model {failed_version} did not pass the gate")
    site.post(f"/v1/models/{failed_version}/promote", {"reason": "meanwhile"})
    tab.press(f"Roll back to model {failed_version}")
    expect(tab.dialog.get_by_role("alert")).to_be_visible()
    assert site.get("/v1/models")["champion"] == failed_version


def test_the_models_page_says_what_is_true_of_a_version_and_of_a_comparison(open_tab, site, trained):
    tab = open_tab("admin")
    models = site.get("/v1/models") | {"challenger": trained}
    models["headlines"][trained] = {"stage": "fusion", "agreement": 0.5, "champion": 0.4}
    degraded = site.post("/v1/models/0/search", {"text": "engineer"}) | {"degraded": ["vector"]}
    refusal = {"error": {"code": "refused", "message": "Its index is not built."}}
    tab.page.route("**/v1/models", lambda route: route.fulfill(json=models))
    tab.page.route("**/models/0/search", lambda route: route.fulfill(json=degraded))
    tab.page.route(f"**/models/{trained}/search", lambda route: route.fulfill(status=422, json=refusal))
    tab.follow("Models")
    expect(tab.page.locator(".stat").nth(1)).to_contain_text("Did not pass the gate")
    expect(tab.page.get_by_role("row", name=f"Model {trained}").first).to_contain_text("of fusion alone")
    expect(tab.page.locator(".versions .chart")).to_have_count(0)
    tab.page.get_by_label("Query").fill("engineer")
    tab.press("Compare")
    expect(tab.page.get_by_role("alert")).to_have_text("Its index is not built.")
    expect(tab.page.get_by_text("answered without search by meaning")).to_be_visible()


def test_a_dead_letter_appears_by_itself_whole_is_replayed_once_and_can_be_dismissed(open_tab, dead_letter):
    tab = open_tab("admin")
    tab.follow("Health")
    expect(tab.page.get_by_text("Latency by stage")).to_be_visible()
    value = MARKUP * 100
    dead_letter("candidates", "marked-up", value.encode())
    row = tab.page.get_by_role("listitem", name="marked-up")
    tab.press("View", row)
    expect(tab.dialog.locator("pre")).to_have_text(value)
    tab.press("Close")

    held = tab.hold("**/dead-letters/replay")
    tab.button("Replay", row).dblclick()
    tab.wait_for(held).continue_()
    expect(tab.page.locator("#toast")).to_contain_text("Sent 0 again")
    assert len(held) == 1
    tab.press("Dismiss", row)
    tab.press("Dismiss", tab.dialog)
    expect(row).to_have_count(0)
