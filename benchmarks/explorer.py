"""The explorer on the sample books, timed in Chromium: starting, clicking, typing and zooming.

A click is timed until its map is in the page, against one plain `svds` on the same matrix.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from _common import report, timed
from playwright.sync_api import Page, sync_playwright
from scipy.sparse.linalg import svds

import wordfield as wf
from wordfield.explorer._cache import model_path
from wordfield.explorer._map_answers import MapAnswers
from wordfield.explorer._wire import to_json
from wordfield.markov._weighting import weighted

TYPED = {
    "a word": ["host", "grave", "light", "king", "rose"],
    "a sum": ["sword + battle", "river + gold", "king - man + woman"],
    "a sentence": ["the king went up to the house of the lord", "love is a smoke made of sighs"],
}
# Asked at every frame. `wait_for_selector` would ask only twice a second.
DRAWN = "() => document.querySelector('#map-caption b')"
SETTLED = """() => document.title !== "wordfield" && ![
    ...document.querySelectorAll("[aria-busy=true]:not([hidden])"),
].some((node) => node.parentElement.checkVisibility())"""
# Seconds from a click on a control, or a text typed into it, until the figure is up to date.
ANSWERED = """async ([control, text, figure]) => {
    const [node, start] = [document.querySelector(control), performance.now()];
    if (text === null) node.click();
    else Object.assign(node, { value: text }).dispatchEvent(new Event("input"));
    for (const busy of figure.map((id) => document.getElementById(id))) {
        while (busy.ariaBusy === "true") {
            await new Promise((go) => new MutationObserver(go).observe(busy, { attributes: true }));
        }
    }
    return (performance.now() - start) / 1000;
}"""
FRAMES = """async () => {
    const [canvas, times] = [document.getElementById("map"), []];
    const { x, y, width, height } = canvas.getBoundingClientRect();
    const wheel = { deltaY: -15, clientX: x + width / 2, clientY: y + height / 2 };
    for (let frame = 0; frame < 90; frame++) {
        const start = performance.now();
        canvas.dispatchEvent(new WheelEvent("wheel", wheel));
        await new Promise(requestAnimationFrame);
        times.push((performance.now() - start) / 1000);
    }
    return times;
}"""


@contextmanager
def exploring(page: Page) -> Iterator[float]:
    """Run `wordfield explore`, and give the seconds until its first map is drawn."""
    command = [sys.executable, "-m", "wordfield", "explore", "--no-browser", "--port", "0"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            page.goto(server.stdout.readline().decode().strip())
            page.wait_for_function(DRAWN)
            yield time.perf_counter() - start
        finally:
            server.kill()


def clicks(page: Page, corpus: wf.Corpus) -> None:
    most = [book for book in corpus.books if book != "Hamlet"]
    plays = [book for book in corpus.groups["Shakespeare"] if book != "Hamlet"]
    bible = "[title=Bible] input"
    steps = {
        "order 2": ("#order-up", None, 2, "probability"),
        "order 3": ("#order-up", None, 3, "probability"),
        "one book off": ("[title=Hamlet] input", most, 3, "probability"),
        "one group off": (bible, plays, 3, "probability"),
        "order 4, some books off": ("#order-up", plays, 4, "probability"),
    }
    for name, (control, books, order, weighting) in steps.items():
        matrix = weighted(wf.Markov(corpus, order, books).counts, weighting)
        page.wait_for_function(SETTLED)
        peer = median(timed(partial(svds, matrix, 32, rng=0))[1] for _ in range(3))
        ours = page.evaluate(ANSWERED, [control, None, ["map-figure"]])
        figure = f"{ours:.2f} s, {ours / peer:.2f} of svds ({peer:.2f} s)"
        report(f"click, {name}", figure, "at most 1", ours <= peer)
    page.wait_for_function(SETTLED)
    again = page.evaluate(ANSWERED, ["#order-down", None, ["map-figure"]])
    report("click, a state seen before", f"{again * 1e3:.0f} ms", "under 100 ms", again < 0.1)


def typing(page: Page, where: str) -> None:
    page.click("#field-tab")
    page.fill("#field-input", "word")
    page.wait_for_selector("#nearest .word")
    for kind, texts in TYPED.items():
        times = []
        for text in texts:
            page.wait_for_function(SETTLED)
            times.append(
                page.evaluate(ANSWERED, ["#field-input", text, ["field-figure", "field-canvas"]])
            )
        figure = f"{median(times) * 1e3:.0f} ms"
        report(f"{where}, field of {kind}", figure, "under 250 ms", median(times) < 0.25)


def zooming(page: Page, n_words: int = 50_000) -> None:
    """On the map of made-up text, given to the page in place of the server's."""
    rng = np.random.default_rng(0)
    ids = np.concatenate([np.arange(n_words), rng.zipf(1.2, 10 * n_words) % n_words])
    texts = {name: [f"w{i}" for i in rng.permutation(ids)] for name in "ab"}
    maps = MapAnswers(wf.from_texts(texts, groups={"A": ["a"], "B": ["b"]}, min_count=1))
    for name, answer in {"summary": maps.summary(), "map": maps.map((0, 1), 1, "ppmi")}.items():
        page.route(f"**/api/{name}?*", lambda route, _, a=answer: route.fulfill(body=to_json(a)))
    page.goto(page.url.partition("#")[0])
    page.wait_for_selector(f"#map-caption:has-text('{n_words:,} words')")
    page.wait_for_function(SETTLED)
    frame = median(page.evaluate(FRAMES))
    report(f"zooming {n_words:,} words", f"{1 / frame:.0f} frames a second", "30", frame < 1 / 29.5)
    page.unroute_all()


def saved_page(page: Page, model: wf.Model, path: Path) -> None:
    text, seconds = timed(model.to_html)
    size = path.write_bytes(text.encode()) / 1e6
    report("saved page", f"{size:.1f} MB, made in {seconds:.0f} s", "under 15 MB", size < 15)
    _, seconds = timed(lambda: (page.goto(path.as_uri()), page.wait_for_function(DRAWN)))
    report("saved page, first map", f"{seconds:.1f} s")
    typing(page, "saved page")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="the sample's model, in place of a new one")
    given = parser.parse_args().model
    corpus = wf.sample()
    model = wf.load(given) if given else wf.build(corpus)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        os.environ.update(WORDFIELD_CACHE=folder, NUMBA_CACHE_DIR=folder)
        chromium = shutil.which("chromium") or shutil.which("google-chrome")
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1440, "height": 860})
        page.set_default_timeout(120_000)
        with exploring(page) as seconds:
            report("first map, every cache empty", f"{seconds:.1f} s", "10 s", seconds <= 10)
        model.save(model_path(corpus.fingerprint, 0))
        with exploring(page) as seconds:
            report("first map, second start", f"{seconds:.1f} s")
            page.wait_for_timeout(8000)  # the fields' kernel is compiled behind the first map
            clicks(page, corpus)
            typing(page, "served")
            zooming(page)
        saved_page(page, model, Path(folder) / "page.html")


if __name__ == "__main__":
    main()
