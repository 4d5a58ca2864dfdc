import csv

from playwright.sync_api import expect

from tests.waiting import eventually


def lit(card):
    return card.locator("[aria-pressed=true]")


def test_two_recruiters_on_one_job_see_each_other_and_the_second_is_warned(open_tab, site):
    first, second, _ = site.job("Luthier")
    mine, theirs = open_tab("search"), open_tab("colleague")
    for tab in (mine, theirs):
        tab.searched(lambda tab=tab: tab.go("search", job_id="Luthier"))
    held = theirs.hold("**/stages?*")  # so that they do not learn of it by looking again
    mine.press("Shortlist", mine.card(first))
    expect(mine.card(first)).to_contain_text("Shortlisted by you")

    theirs.press("Reject", theirs.card(first))
    theirs.wait_for(held)
    theirs.page.unroute_all()
    expect(theirs.card(first).get_by_role("alert")).to_contain_text(
        "was shortlisted by search in the meantime"
    )
    expect(lit(theirs.card(first))).to_have_text(["Shortlist"])
    assert site.stages("Luthier")[first] == "shortlist"
    theirs.press("Overrule")
    expect(lit(theirs.card(first))).to_have_text(["Reject"])
    mine.come_back()
    expect(mine.card(first)).to_contain_text("Rejected by colleague")

    site.decide(second, "Luthier", "hire", "colleague")
    mine.searched(lambda: mine.press("Search"))
    expect(lit(mine.card(second))).to_have_text(["Hire"])


def test_a_person_has_one_stage_and_undo_returns_the_one_before(tab, site):
    person, *_ = site.job("Cooper")
    tab.go("jobs", id="Cooper")
    card = tab.card(person)
    for name in ("Shortlist", "Hire", "Reject"):
        tab.press(name, card)
        expect(lit(card)).to_have_text([name])
    tab.press("Undo", card)
    expect(lit(card)).to_have_text(["Hire"])
    tab.page.reload()
    expect(lit(card)).to_have_text(["Hire"])


def test_a_double_click_on_a_slow_server_shortlists_once_and_shows_that_it_waits(tab, site):
    person, *_ = site.job("Farrier")
    tab.go("jobs", id="Farrier", stage="apply")
    held, card = tab.hold("**/stage"), tab.card(person)
    tab.button("Shortlist", card).dblclick()
    expect(card).to_contain_text("Saving…")
    expect(lit(card)).to_have_count(0)
    tab.wait_for(held).continue_()
    expect(lit(card)).to_have_text(["Shortlist"])
    tab.press("Shortlist", card)
    expect(tab.page.get_by_role("link", name="Shortlisted 1")).to_be_visible()
    assert (len(held), site.stages("Farrier")[person]) == (1, "shortlist")


def test_a_lost_answer_is_asked_for_again_and_no_answer_is_not_called_unsaved(tab, site):
    first, second, _ = site.job("Glazier")
    tab.go("jobs", id="Glazier")
    tab.page.route("**/stage", lambda route: (route.fetch(), route.abort()), times=1)
    tab.press("Reject", tab.card(first))
    expect(tab.card(first)).to_contain_text("Rejected by you")
    assert [one.action for one in site.feedback_on(first)] == ["apply", "reject"]

    tab.page.context.set_offline(True)
    tab.press("Hire", tab.card(second))
    expect(tab.card(second).get_by_role("alert")).to_contain_text("not certain that this was saved")
    expect(lit(tab.card(second))).to_have_count(0)
    tab.page.context.set_offline(False)
    tab.press("Try again", tab.card(second))
    expect(lit(tab.card(second))).to_have_text(["Hire"])


def test_the_keyboard_decides_only_with_alt_and_letters_go_to_the_box(tab, site):
    site.add(*({"id": f"bee-{n}", "title": "Beekeeper"} for n in range(2)))
    _, answer = tab.search("title:beekeeper")
    second, keyboard = tab.cards.nth(1), tab.page.keyboard
    for key in ("ArrowDown", "ArrowDown", "Alt+r"):
        keyboard.press(key)
    expect(lit(second)).to_have_text(["Reject"])
    keyboard.press("Alt+u")
    expect(lit(second)).to_have_count(0)
    keyboard.press("Alt+w")
    expect(tab.dialog).to_contain_text(answer["results"][1]["reason"])
    keyboard.press("Escape")
    keyboard.press("Enter")
    expect(tab.dialog).to_contain_text("Beekeeper")
    keyboard.press("Escape")
    expect(second).to_be_focused()
    keyboard.type("chef or nurse")
    expect(tab.box).to_have_value("chef or nurse")

    person = answer["results"][1]["candidate_id"]
    records = eventually(lambda: len(found := site.feedback_on(person)) > 2 and found)
    assert [(one.action, one.undo) for one in records] == [
        ("reject", False),
        ("reject", True),
        ("click", False),
    ]
    assert {one.search_id for one in records} == {answer["search_id"]}


def test_a_search_becomes_a_job_with_its_decisions_which_is_exported_closed_and_still_undone(tab, site):
    site.add(*({"id": f"thatch-{n}", "name": f"=Thatch {n}", "title": "Thatcher"} for n in range(2)))
    tab.search("title:thatcher")
    expect(tab.page.get_by_text("No list is kept")).to_be_visible()
    card = tab.card("=Thatch 1")
    tab.press("Shortlist", card)
    tab.press("Add a reason", card)
    tab.dialog.get_by_label("Reason").fill("Knows reed")
    tab.page.keyboard.press("Enter")
    expect(card).to_contain_text("Knows reed")
    tab.press("Make a job")
    _, answer = tab.enter("Job title", "Roofer")
    assert answer["total"] == 2

    tab.follow("Roofer")
    expect(tab.cards).to_have_count(1)
    with tab.page.expect_download() as caught:
        tab.press("Export CSV")
    with open(caught.value.path(), encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["name"], row["stage"], row["by"], row["reason"]) == (
        "'=Thatch 1",
        "shortlist",
        "search",
        "Knows reed",
    )

    tab.press("Close the job")
    tab.press("Close the job", tab.dialog)
    expect(tab.page.get_by_text("Closed", exact=True)).to_be_visible()
    tab.press("Undo", card)
    expect(tab.page.get_by_role("link", name="Shortlisted 0")).to_be_visible()


def test_working_down_the_applicants_skips_nobody(tab, site):
    people = site.job("Saddler", applicants=45)
    tab.go("jobs", id="Saddler", stage="apply")
    for place in range(3):
        tab.press("Reject", tab.cards.nth(place))
    expect(tab.page.get_by_role("link", name="Rejected 3")).to_be_visible()
    tab.press("Show more")
    expect(tab.cards.nth(20)).to_be_visible()
    tab.press("Show more")
    expect(tab.cards).to_have_count(45)
    assert sorted(tab.cards.locator(".name").all_inner_texts()) == sorted(people)
