"""The console in a browser, driven by the words that a person sees."""

from urllib.parse import urlencode

from playwright.sync_api import expect

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'
expect.set_options(timeout=20_000)


class Tab:
    def __init__(self, browser, url, key, width=1280, **options):
        self.url, self.faults = url, []
        self.page = page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on(
            "console", lambda said: "Content Security Policy" in said.text and self.faults.append(said.text)
        )
        page.on("request", lambda sent: url in sent.url or self.faults.append(sent.url))
        page.goto(f"{url}/#key={key}")
        self.box = page.get_by_label("Search people")
        self.cards = page.locator(".card")
        self.dialog = page.get_by_role("dialog").last
        expect(self.box).to_be_focused()

    def go(self, page, **params):
        self.page.goto(f"{self.url}/#{page}?{urlencode(params)}")

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True).first

    def press(self, name, within=None):
        self.button(name, within).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def card(self, name):
        return self.page.get_by_role("article", name=name, exact=True)

    def searched(self, act):
        """Does something that searches, and returns what was asked and answered once it shows."""
        with self.page.expect_response("**/v1/search") as caught:
            act()
        expect(self.page.locator(".results")).to_have_attribute("aria-busy", "false")
        return caught.value.request.post_data_json, caught.value.json()

    def enter(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        return self.searched(lambda: self.page.keyboard.press("Enter"))

    def search(self, text):
        return self.enter("Search people", text)

    def hold(self, pattern):
        """Requests like this wait in the list that it returns, until the test lets them go."""
        held = []
        self.page.route(pattern, lambda route: held.append(route))
        return held

    def wait_for(self, held, count=1):
        for _ in range(400):
            if len(held) >= count:
                return held[count - 1]
            self.page.wait_for_timeout(50)
        raise AssertionError("the request was never made")

    def come_back(self):
        """As on returning from another tab, when the page looks again."""
        self.page.evaluate("() => document.dispatchEvent(new Event('visibilitychange'))")
