"""Every screen, through axe-core, on a desktop in light colours and on a phone in dark ones."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from talentloop.retrain.simulation import resumes

CUT_OFF = """() => [document.documentElement, ...document.querySelectorAll("dialog, dialog dt, .actions button")]
    .filter((one) => one.scrollWidth > one.clientWidth + 1).map((one) => one.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def person(site, trained):
    candidate = resumes.with_resume(resumes.people(1, kinds=6, start=900)[0])
    site.add(candidate, candidate | {"id": "again"})
    for applicant, stage in zip(site.job("Wheelwright"), ("interview", "hire", "reject"), strict=True):
        site.decide(applicant, "Wheelwright", stage, reason="A long reason, " * 20)
    site.decide(candidate["id"], "Wheelwright", "shortlist")
    return candidate["id"]


@pytest.mark.parametrize(
    ("width", "colours"), [pytest.param(1280, "light", marks=pytest.mark.long), (360, "dark")]
)
def test_no_screen_breaks_a_rule_of_accessibility_or_is_cut_off(open_tab, person, width, colours):
    tab = open_tab("admin", width=width, color_scheme=colours)

    def check(sign):
        expect(tab.page.get_by_text(sign).first).to_be_visible()
        expect(tab.page.locator(".loading, [aria-busy=true]")).to_have_count(0)
        found = Axe().run(tab.page)
        assert not found.violations_count, found.generate_report()
        assert not tab.page.evaluate(CUT_OFF), sign

    tab.go("search", text="senior data engineer with SQL, not PHP " + "x" * 200)
    check("Why this rank?")
    tab.press("Add: Must have")
    check("Add a requirement")
    tab.go("jobs", id="Wheelwright")
    check("Export CSV")
    tab.go("jobs", id="Wheelwright", person=person)
    check("The résumé, as written")
    tab.page.get_by_text("Open as a page").scroll_into_view_if_needed()
    expect(tab.button("Close")).to_be_in_viewport()
    tab.go("people", id=person)
    check("History with you")
    signs = {"people": "Possible duplicates", "jobs": "Find people", "saved": "Saved searches"}
    for page, sign in (signs | {"models": "Versions trained", "health": "Latency by stage"}).items():
        tab.go(page)
        check(sign)
