"""Real servers on loopback, and a real browser to drive their pages."""

import csv
import io
import os
import shutil
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import Thread
from xml.etree import ElementTree

import pytest

import wordfield as wf
from wordfield.cli import main
from wordfield.explorer import _page, _training
from wordfield.explorer._server import Explorer

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
PATIENCE_MS = 180_000  # an answer may have to wait for Numba to compile
SVG = "{http://www.w3.org/2000/svg}"
ATTACK = "<img src=x onerror=window.attacked=1></script><script>window.attacked=1</script>"
ODD_WORDS = ["constructor", "__proto__", "nan", "null", "007", "=1+1", "<b>bold</b>", "dtype"]


@contextmanager
def serving(texts):
    explorer = Explorer(texts, port=0)
    thread = Thread(target=explorer.run)
    thread.start()
    try:
        yield explorer.url
    finally:
        explorer.stop()
        thread.join()


@pytest.fixture
def serve():
    """Start an explorer of a corpus or a model, and give its address."""
    with ExitStack() as servers:
        yield lambda texts: servers.enter_context(serving(texts))


@pytest.fixture
def no_training(monkeypatch):
    """For a test of a corpus's map: the fields fail at once, and take no time."""

    def refuse(*arguments, **options):
        raise wf.WordfieldError("This test needs none.")

    monkeypatch.setattr(_training, "build", refuse)


@pytest.fixture(scope="module")
def live(planted_model):
    with serving(planted_model) as url:
        yield url


@pytest.fixture(scope="session")
def saved(planted_file, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "page.html"
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit, match="0"):
        patch.setattr(_page, "Contents", partial(_page.Contents, words_with_senses=8))  # for speed
        main(["export", str(planted_file), "-o", str(path)])
    return path.as_uri()


@pytest.fixture(params=["live", "saved"])
def either(request):
    """The planted model's explorer: once from the server, once as a saved page."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def hostile_model():
    """Markup in every name and passage, and words that are special to JavaScript or to Excel."""
    tokens = [*ODD_WORDS, *ATTACK.split()]
    texts = {
        f"{ATTACK} {book}": [tokens[(i * i // (book + 2) + i) % len(tokens)] for i in range(900)]
        for book in range(2)
    }
    groups = {ATTACK: list(texts)[:1], "__proto__": list(texts)[1:]}
    return wf.build(wf.from_texts(texts, groups=groups))


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright is open, this thread can run no other event loop."""
    playwright = pytest.importorskip("playwright.sync_api") if "CI" not in os.environ else None
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if executable is None:
        advice = "Put Chromium on PATH to run the browser tests (Debian: apt install chromium)."
        (pytest.skip if playwright else pytest.fail)(advice)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=executable, args=["--disable-gpu"])


class Visit:
    """An open page, and ways to read its figures as a user can: by downloading them."""

    def __init__(self, page):
        self.page = page
        self.faults = []

    @classmethod
    def open(cls, browser, url, state, **options):
        options = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"} | options
        tab = cls(browser.new_context(offline=url.startswith("file:"), **options).new_page())
        tab.page.set_default_timeout(PATIENCE_MS)
        tab.page.on("pageerror", lambda error: tab.faults.append(error.stack))
        own = (url, "data:", "blob:")
        tab.page.on("request", lambda r: r.url.startswith(own) or tab.faults.append(r.url))
        tab.page.goto(f"{url}#{state}")
        return tab

    def go(self, state):
        self.page.mouse.move(0, 0)
        self.page.evaluate(
            """(state) => {
                document.activeElement.blur();
                history.replaceState(null, "", `#${state}`);
                dispatchEvent(new HashChangeEvent("hashchange"));
            }""",
            state,
        )
        return self.settle()

    def settle(self):
        self.page.wait_for_function(
            """() => document.title !== "wordfield" && ![
                ...document.querySelectorAll("[aria-busy=true]:not([hidden])"),
                ...document.querySelectorAll("#field-waiting span:empty"),
            ].some((node) => node.parentElement.checkVisibility())"""
        )
        return self

    def click(self, selector):
        self.page.click(selector)
        return self.settle()

    def type(self, selector, text):
        self.page.fill(selector, text)
        self.page.press(selector, "Enter")
        return self.settle()

    def switch(self, name):
        self.page.get_by_role("checkbox", name=name, exact=True).click()
        return self.settle()

    def text(self, selector):
        return self.settle().page.inner_text(selector)

    def texts(self, selector):
        return self.settle().page.locator(selector).all_inner_texts()

    def download(self, kind):
        with self.page.expect_download() as pending:
            self.page.dispatch_event(f"#save-{kind}", "click")
        return pending.value.path().read_bytes().decode()

    def rows(self):
        return list(csv.DictReader(io.StringIO(self.settle().download("csv").lstrip("\ufeff"))))

    def places(self):
        """Each word of the map that is in sight, with its coordinates."""
        return {r["word"]: (float(r["component_2"]), float(r["component_3"])) for r in self.rows()}

    def shapes(self, tag):
        return list(ElementTree.fromstring(self.settle().download("svg")).iter(SVG + tag))

    def label(self, canvas, text):
        """Where on the screen a figure has written `text`."""
        [shape] = [
            s for s in self.shapes("text") if s.text == text and s.get("text-anchor") == "middle"
        ]
        box = self.page.locator(canvas).bounding_box()
        return box["x"] + float(shape.get("x")), box["y"] + float(shape.get("y")) - 4


@pytest.fixture(scope="module")
def open_tabs():
    return {}


@pytest.fixture
def visit(browser, open_tabs):
    """Open an address. A script error, or a request to anywhere else, fails the test.

    Loading is slow, so tests share a tab and change only the state in its address. With `fresh`,
    or with options for the browser, a test gets a tab of its own.
    """
    own_tabs = []

    def visit(url, state="", fresh=False, **options):
        if fresh or options:
            own_tabs.append(Visit.open(browser, url, state, **options))
            return own_tabs[-1].settle()
        if url in open_tabs:
            return open_tabs[url].go(state)
        open_tabs[url] = Visit.open(browser, url, state)
        return open_tabs[url].settle()

    yield visit
    for tab in own_tabs:
        tab.page.context.close()
    faults = [tab.faults.pop() for tab in [*own_tabs, *open_tabs.values()] if tab.faults]
    assert not faults
