"""Real servers on loopback, and real browsers to drive their pages.

Every test runs in Chromium, and those marked `everywhere` in Firefox and WebKit too.
WORDFIELD_BROWSERS=firefox,webkit runs them all in the browsers that it names.
"""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import pytest
from browsing import PATIENCE_S, PlaywrightVisit, WebDriverVisit
from serving import RUNNING, serving, untrained

import wordfield as wf
from wordfield.cli import main

ATTACK = "<img src=x onerror=window.attacked=1></script><script>window.attacked=1</script>"
ODD_WORDS = ["constructor", "__proto__", "nan", "null", "007", "=1+1", "<b>bold</b>", "dtype"]

# Chromium draws its own toolbar as web pages, at nearly the cost of ours, for every new tab.
# This list replaces Playwright's, so it also names what would go to the network.
UNWANTED = (
    "InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,WebUIOmniboxAimPopup,"
    "WebUIOmniboxFullPopup,WebUIOmniboxPopup,WebUIReloadButton,AimEnabled,HttpsUpgrades,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch"
)


def pytest_generate_tests(metafunc):
    if "browser" in metafunc.fixturenames:
        others = ",firefox,webkit" * bool(metafunc.definition.get_closest_marker("everywhere"))
        names = os.environ.get("WORDFIELD_BROWSERS", f"chromium{others}").split(",")
        metafunc.parametrize("browser", names, indirect=True)


@pytest.fixture
def serve():
    """Start an explorer of a corpus or a model, and give its address."""
    with ExitStack() as servers:
        yield lambda texts, **options: servers.enter_context(serving(texts, **options))


@pytest.fixture
def no_training():
    with untrained():
        yield


@pytest.fixture(scope="package")
def live(planted_model):
    with serving(planted_model) as url:
        yield url


@pytest.fixture(scope="session")
def saved(planted_file, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "page.html"
    with pytest.raises(SystemExit, match="0"):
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


def program(*names):
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        advice = (
            f"Put {names[0]} on PATH to run this test: docs/development.md says where to get it."
        )
        (pytest.fail if "CI" in os.environ else pytest.skip)(advice)
    return found


@contextmanager
def chromium():
    executable = program("chromium", "chromium-browser", "google-chrome", "chrome")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        options = ["--disable-gpu", f"--disable-features={UNWANTED}"]
        browser = driver.chromium.launch(executable_path=executable, args=options)
        yield lambda *place, **options: PlaywrightVisit.open(browser, *place, **options)


@contextmanager
def driven(driver):
    with driver:
        driver.set_script_timeout(PATIENCE_S)
        yield lambda *place, **options: WebDriverVisit.open(driver, *place, **options)


def firefox():
    executable, driver = program("firefox-esr", "firefox"), program("geckodriver")
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = executable
    options.add_argument("-headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    options.set_preference("focusmanager.testmode", True)
    return driven(webdriver.Firefox(options, webdriver.FirefoxService(driver)))


@contextmanager
def webkit():
    """WebKitGTK has no headless mode, so it gets a screen in memory."""
    driver, screen = program("WebKitWebDriver"), program("Xvfb")
    from selenium import webdriver

    command = [screen, "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            display = f":{server.stdout.readline().strip()}"
            settings = {"DISPLAY": display, "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
            service = webdriver.WebKitGTKService(driver, env=os.environ | settings)
            with driven(webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)) as opener:
                yield opener
        finally:
            server.terminate()


@pytest.fixture(scope="package")
def browsers():
    """Not for the session: while Playwright is open, this thread can run no other event loop."""
    with ExitStack() as started:
        yield started, {}


@pytest.fixture
def browser(request, browsers):
    """The function that opens a tab, and the tabs that tests share, by address."""
    started, running = browsers
    if request.param not in running:
        start = {"chromium": chromium, "firefox": firefox, "webkit": webkit}[request.param]
        running[request.param] = started.enter_context(start()), {}
    return running[request.param]


@pytest.fixture
def visit(browser):
    """Open an address. A script error, or a request to anywhere else, fails the test.

    Loading is slow, so tests share a tab and change only the state in its address. With `fresh`,
    or with options for the browser, a test gets a tab of its own.
    """
    (open_tab, shared), own = browser, []
    for url in [url for url in shared if url.startswith("http") and url not in RUNNING]:
        shared.pop(url).close()

    def visit(url, state="", fresh=False, **options):
        if fresh or options:
            own.append(open_tab(url, state, **options))
            return own[-1].settle()
        if url in shared:
            return shared[url].go(state)
        shared[url] = open_tab(url, state)
        return shared[url].settle()

    yield visit
    faults = [fault for tab in [*own, *shared.values()] for fault in tab.faults()]
    for tab in own:
        tab.close()
    assert not faults
