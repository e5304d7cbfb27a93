"""The explorer on the sample books, timed in Chromium: starting, clicking, typing and zooming.

A click is timed until its map is in the page, against one plain `svds` on the same matrix.
Senses are by `counts`, since `encoder.py` times the pretrained encoder.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tracemalloc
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
from wordfield.explorer._map_answers import Maps, summary, word_map
from wordfield.explorer._wire import to_json
from wordfield.markov import weighted

RELEASE = [5.6, 4.4]  # the best starts of release 1.0 on two cores, unless --release measures them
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
    const named = (label) => label.textContent === control;
    const node = [...document.querySelectorAll("#book-list label")].find(named)?.firstChild
        ?? document.querySelector(control);
    const start = performance.now();
    if (text === null) node.click();
    else Object.assign(node, { value: text }).dispatchEvent(new Event("input"));
    for (const busy of [figure].flat().map((id) => document.getElementById(id))) {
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
def exploring(page: Page, cache: str, release: Path | None = None) -> Iterator[float]:
    """Run `wordfield explore`, and give the seconds until its first map is drawn."""
    command = [sys.executable, "-m", "wordfield", "explore", "--no-browser", "--port", "0"]
    settings = dict.fromkeys(["WORDFIELD_CACHE", "NUMBA_CACHE_DIR", "XDG_DATA_HOME"], cache)
    settings |= {"PYTHONPATH": str(release)} if release else {}
    page.goto("about:blank")
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=os.environ | settings
    ) as server:
        try:
            page.goto(server.stdout.readline().decode().strip())
            page.wait_for_function(DRAWN)
            yield time.perf_counter() - start
        finally:
            server.kill()


def starts(page: Page, cache: str, release: Path | None = None) -> list[float]:
    """The first map with empty caches, and again once the model is trained."""
    with exploring(page, cache, release) as first:
        while not page.evaluate("fetch('api/status').then((reply) => reply.json())")["ready"]:
            time.sleep(1)
    with exploring(page, cache, release) as second:
        return [first, second]


def clicks(page: Page, corpus: wf.Corpus) -> None:
    """Five books of all sizes, each switched off alone, in three states; then other clicks."""

    def ratio(control: str, books: list[str] | None, order: int, weighting: str) -> list[float]:
        matrix = weighted(wf.Markov(corpus, order, books).counts, weighting)
        page.wait_for_function(SETTLED)
        peer = timed(partial(svds, matrix, 32, rng=0))[1]
        ours = page.evaluate(ANSWERED, [control, None, "map-figure"])
        return [ours, ours / peer]

    for order, weighting in [(1, "probability"), (3, "probability"), (2, "ppmi")]:
        times = []
        for book in ("Hamlet", "Psalms", "Ruth", "Macbeth", "Genesis"):
            page.evaluate(f"location.hash = 'order={order}&weighting={weighting}'")
            rest = [other for other in corpus.books if other != book]
            times.append(ratio(book, rest, order, weighting))
        seconds, share = np.median(times, axis=0)
        figure = f"{seconds * 1e3:.0f} ms, {share:.2f} of svds"
        report(f"click on a book, order {order}, {weighting}", figure, "0.15", share <= 0.15)
    page.evaluate("location.hash = 'order=3'")
    for name, control, books, order in [
        ("a group", "Bible", ["Shakespeare"], 3),
        ("the order, with a group off", "#order-up", ["Shakespeare"], 4),
    ]:
        seconds, share = ratio(control, books, order, "probability")
        report(f"click on {name}", f"{seconds * 1e3:.0f} ms, {share:.2f} of svds")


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
    maps = Maps(wf.from_texts(texts, groups={"A": ["a"], "B": ["b"]}, min_count=1))
    answers = {
        "summary": summary(maps.corpus) | {"grouping": {"by": [], "bin": "", "where": ""}},
        "map": word_map(maps, ("a", "b"), 1, "ppmi"),
    }
    stamp = {"Wordfield-Stamp": page.request.get(page.url).headers["wordfield-stamp"]}
    for name, answer in answers.items():
        page.route(
            f"**/api/{name}?*", lambda r, _, a=answer: r.fulfill(body=to_json(a), headers=stamp)
        )
    page.goto(page.url.partition("#")[0])
    page.wait_for_selector(f"#map-caption:has-text('{n_words:,} words')")
    page.wait_for_function(SETTLED)
    frame = np.mean(page.evaluate(FRAMES))
    report(f"zooming {n_words:,} words", f"{1 / frame:.0f} frames a second", "55", frame <= 1 / 55)
    page.unroute_all()


def saved_page(page: Page, path: Path) -> None:
    wf.build(wf.sample(), effort=0.01).to_html(0)  # neither is timed with its compiling
    model, build = timed(lambda: wf.build(wf.sample()))
    text, seconds = timed(model.to_html)
    figure = f"{seconds:.1f} s, {seconds / build:.2f} of build ({build:.1f} s)"
    report("making the saved page", figure, "1.5", seconds <= 1.5 * build)
    size = path.write_bytes(text.encode()) / 1e6
    report("its size", f"{size:.1f} MB", "under 15 MB", size < 15)
    _, seconds = timed(lambda: (page.goto(path.as_uri()), page.wait_for_function(DRAWN)))
    report("saved page, first map", f"{seconds:.1f} s")
    typing(page, "saved page")


def many_groups(n_words: int = 400_000, n_groups: int = 20_000) -> None:
    """The memory that a map takes, with each row of a table as its own group and with one group."""
    words = np.random.default_rng(0).zipf(1.1, (n_groups, n_words // n_groups)) % 30_000
    texts = {f"row {n}": [f"w{word}" for word in row] for n, row in enumerate(words)}
    peaks = []
    for groups in ({"all": list(texts)}, {name.upper(): [name] for name in texts}):
        corpus = wf.from_texts(texts, groups=groups, min_count=1)
        tracemalloc.start()
        maps = Maps(corpus)
        to_json([summary(corpus), word_map(maps, tuple(texts), 1, "probability")])
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    figure = f"{peaks[1]:.0f} MB, against {peaks[0]:.0f} MB ungrouped"
    report(f"map of {n_groups:,} groups", figure, "under twice", peaks[1] < 2 * peaks[0])


def main() -> None:
    os.environ["WORDFIELD_ENCODER"] = "counts"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, help="the src/ of release 1.0, to time its starts")
    parser.add_argument("--only", choices=["served", "saved"], help="run half of it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        chromium = shutil.which("chromium") or shutil.which("google-chrome")
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1440, "height": 860})
        page.set_default_timeout(120_000)
        if options.only != "saved":
            before = starts(page, f"{folder}/old", options.release) if options.release else RELEASE
            names = "with empty caches", "at a second start"
            for name, now, was in zip(names, starts(page, folder), before, strict=True):
                figure = f"{now:.1f} s, {now / was:.2f} of release 1.0 ({was:.1f} s)"
                report(f"first map {name}", figure, "0.5", now <= was / 2)
            with exploring(page, folder):
                page.wait_for_timeout(6000)  # kernels are loaded behind the first map
                clicks(page, wf.sample())
                typing(page, "served")
                zooming(page)
            many_groups()
        if options.only != "served":
            saved_page(page, Path(folder) / "page.html")


if __name__ == "__main__":
    main()
