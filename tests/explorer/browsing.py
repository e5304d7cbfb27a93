"""An open page, driven as a user would. Chromium goes through Playwright, the rest by WebDriver."""

import csv
import io
import time
from xml.etree import ElementTree

import pytest

PATIENCE_S = 120  # an answer may have to wait for Numba to compile
SVG = "{http://www.w3.org/2000/svg}"
DESK, PHONE = (1280, 800), (360, 740)

SETTLED = """() => document.title !== "wordfield" && ![
    ...document.querySelectorAll("[aria-busy=true]:not([hidden])"),
    ...document.querySelectorAll("#waiting[hidden] ~ .waiting:not(.elsewhere)"),
].some((node) => node.parentElement.checkVisibility())"""
GO = """(state) => {
    document.activeElement.blur();
    history.replaceState(null, "", `#${state}`);
    dispatchEvent(new HashChangeEvent("hashchange"));
}"""
# The file's name and text, or else what the page said in place of giving one.
DOWNLOAD = """(button) => new Promise((resolve) => {
    const [make, notices] = [URL.createObjectURL, document.getElementById("notices")];
    URL.createObjectURL = (blob) => {
        URL.createObjectURL = make;
        HTMLAnchorElement.prototype.click = async function () {
            delete HTMLAnchorElement.prototype.click;
            resolve([this.download, await blob.text()]);
        };
        return "blob:";
    };
    const refused = () => /^(?!The download waits)./.test(notices.innerText)
        && resolve(["", notices.innerText]);
    new MutationObserver(refused).observe(notices, { childList: true });
    document.querySelector(button).click();
})"""
OVERLAPS = """(svg) => {
    const holder = document.body.appendChild(document.createElement("div"));
    holder.innerHTML = svg;
    const texts = [...holder.querySelectorAll("g:not(.notes) text")];
    const boxes = texts.map((text) => [text.textContent, text.getBoundingClientRect()]);
    holder.remove();
    const meet = (a, b) => Math.min(a.right - b.left, b.right - a.left) > 0
        && Math.min(a.bottom - b.top, b.bottom - a.top) > 2;  // a box is taller than its letters
    return boxes.flatMap(([first, a], i) =>
        boxes.slice(i + 1).filter(([, b]) => meet(a, b)).map(([second]) => [first, second]));
}"""
FIND = """([selector, text]) => [...document.querySelectorAll(selector)].find(
    (node) => node.checkVisibility() && (text === null || node.textContent.trim() === text))"""


class Visit:
    """What every browser can do. Figures are read as a user can: by downloading them."""

    def until(self, condition, argument=None):
        """Wait until a JavaScript function is true. The page may load afresh meanwhile."""
        deadline, fault = time.monotonic() + PATIENCE_S, None
        while time.monotonic() < deadline:
            try:
                if self.run(f"(x) => Boolean(({condition})(x))", argument):
                    return self
            except self.Error as error:
                fault = error
            time.sleep(0.02)
        raise TimeoutError(f"{condition} of {argument}") from fault

    def until_says(self, selector, text):
        has = "([selector, text]) => document.querySelector(selector)?.innerText.includes(text)"
        return self.until(has, [selector, text])

    def settle(self):
        return self.until(SETTLED)

    def go(self, state):
        self.run(GO, state)
        return self.settle()

    def address(self):
        """The state in the address, once a camera's last move has reached it."""
        return self.run("() => new Promise((go) => setTimeout(() => go(location.hash), 200))")[1:]

    def back(self):
        self.run("() => new Promise((go) => { onhashchange = () => go(); history.back(); })")
        return self.settle()

    def click(self, selector, text=None):
        self.until(FIND, [selector, text])._click([selector, text])
        return self.settle()

    def type(self, selector, text, then="Enter"):
        self.until(FIND, [selector, None])._fill(selector, text)
        return self.press(then)

    def press(self, *keys):
        for key in keys:
            self._press(key)
            self.settle()
        return self

    def focus(self, selector):
        self.run("(selector) => document.querySelector(selector).focus()", selector)
        return self

    def choose(self, menu, value):
        self.run(
            """([menu, value]) => Object.assign(document.querySelector(menu), { value })
                .dispatchEvent(new Event("change", { bubbles: true }))""",
            [menu, value],
        )
        return self.settle()

    def switch(self, name):
        return self.click("#book-list label", name)

    def texts(self, selector):
        return self.settle().run(
            """(selector) => [...document.querySelectorAll(selector)]
                .filter((node) => node.checkVisibility()).map((node) => node.innerText.trim())""",
            selector,
        )

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def value(self, selector):
        return self.run("(selector) => document.querySelector(selector).value", selector)

    def box(self, selector):
        place = "(selector) => document.querySelector(selector).getBoundingClientRect().toJSON()"
        return self.run(place, selector)

    def in_sight(self, selector):
        box, (width, height) = (
            self.settle().box(selector),
            self.run("() => [innerWidth, innerHeight]"),
        )
        return box["top"] >= 0 and 0 < box["bottom"] <= height and 0 <= box["left"] < width

    def download(self, kind):
        """The file's name, and its text."""
        return self.settle().run(DOWNLOAD, kind if "#" in kind else f"#save-{kind}")

    def rows(self, kind="csv"):
        name, text = self.download(kind)
        assert name, text
        return list(csv.DictReader(io.StringIO(text)))

    def places(self):
        """Each word of the map that is in sight, with its coordinates."""
        return {r["word"]: (float(r["component_2"]), float(r["component_3"])) for r in self.rows()}

    def shapes(self, tag):
        return list(ElementTree.fromstring(self.download("svg")[1]).iter(SVG + tag))

    def written(self):
        return " ".join(shape.text or "" for shape in self.shapes("text"))

    def overlaps(self):
        """The pairs of a figure's texts that run into one another."""
        return self.run(OVERLAPS, self.download("svg")[1])

    def label(self, canvas, text):
        """Where on the screen a figure has written `text`."""
        [shape] = [
            s for s in self.shapes("text") if s.text == text and s.get("text-anchor") == "middle"
        ]
        box = self.box(canvas)
        return box["x"] + float(shape.get("x")), box["y"] + float(shape.get("y")) - 4


class PlaywrightVisit(Visit):
    def __init__(self, page):
        from playwright.sync_api import Error

        self.page, self.Error, self._faults = page, Error, []

    @classmethod
    def open(cls, browser, url, state, size=DESK, **options):
        viewport = dict(zip(("width", "height"), size, strict=True))
        options = {"viewport": viewport, "reduced_motion": "reduce"} | options
        tab = cls(browser.new_context(offline=url.startswith("file:"), **options).new_page())
        tab.page.set_default_timeout(1000 * PATIENCE_S)
        tab.page.on("pageerror", lambda error: tab._faults.append(error.stack))
        own = (url, "data:", "blob:")
        tab.page.on("request", lambda r: r.url.startswith(own) or tab._faults.append(r.url))
        tab.page.goto(f"{url}#{state}")
        return tab

    def run(self, function, argument=None):
        return self.page.evaluate(function, argument)

    def go(self, state):
        self.page.mouse.move(0, 0)
        return super().go(state)

    def _click(self, sought):
        self.page.evaluate_handle(FIND, sought).as_element().click()

    def click_at(self, x, y):
        self.page.mouse.click(x, y)
        return self.settle()

    def _fill(self, selector, text):
        self.page.evaluate_handle(FIND, [selector, None]).as_element().fill(text)

    def _press(self, key):
        self.page.keyboard.press(key)

    def faults(self):
        found, self._faults = self._faults, []
        return found

    def close(self):
        self.page.context.close()


class WebDriverVisit(Visit):
    """Each has a window of its own."""

    @classmethod
    def open(cls, driver, url, state, size=DESK, **options):
        from selenium.common import WebDriverException

        if options or size != DESK:
            pytest.skip("Only Playwright can play a phone or a preference.")
        tab = cls()
        driver.switch_to.new_window("window")
        driver.set_window_size(size[0], size[1] + 90)
        tab._driver, tab._window, tab.Error = (
            driver,
            driver.current_window_handle,
            WebDriverException,
        )
        driver.get(f"{url}#{state}")
        tab.run(
            """() => {
                window.faults = [];
                onerror = (message) => faults.push(message);
                onunhandledrejection = ({ reason }) => faults.push(`${reason}`);
            }"""
        )
        return tab

    @property
    def page(self):
        pytest.skip("This test needs Playwright's hold on the network, the clock or the fingers.")

    @property
    def driver(self):
        self._driver.switch_to.window(self._window)
        return self._driver

    def run(self, function, argument=None):
        return self.driver.execute_script(f"return ({function})(arguments[0])", argument)

    def _click(self, sought):
        self.run(FIND, sought).click()

    def click_at(self, x, y):
        from selenium.webdriver.common.actions.action_builder import ActionBuilder

        actions = ActionBuilder(self.driver, duration=0)
        actions.pointer_action.move_to_location(x, y).click()
        actions.perform()
        return self.settle()

    def _fill(self, selector, text):
        box = self.run(FIND, [selector, None])
        self.run("(box) => { box.focus(); box.value = ''; }", box)
        box.send_keys(text)

    def _press(self, key):
        from selenium.webdriver import ActionChains, Keys

        named = key.upper().replace("ARROW", "ARROW_")
        ActionChains(self.driver).send_keys(getattr(Keys, named) if key[1:] else key).perform()

    def faults(self):
        return self.run("() => window.faults?.splice(0) ?? []")

    def close(self):
        self.driver.close()
        self._driver.switch_to.window(self._driver.window_handles[0])
