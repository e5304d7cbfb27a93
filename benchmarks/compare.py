"""Does a comparison find planted changes, stay quiet without them, and finish in time?"""

import lzma
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from _common import arguments, report, timed, wiki_files, wiki_model

import wordfield as wf

PLANTED, TOP = 30, 60
COUNTS = (200, 5000)  # of a planted word, in both halves together


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--more", action="store_true", help="also try small and unequal groups")
    options = parser.parse_args()
    threads = options.threads
    model = wiki_model(options)
    books = model.corpus.books
    halves = books[:2], books[2:]

    result, seconds = timed(lambda: wf.compare(model, *halves, threads=threads))
    report("Comparing the halves of a wiki-20M model", f"{seconds:.1f} s")
    report_null("Nothing planted, halves", list(result))
    planted(model.corpus, halves, threads)
    if options.more:
        unequal = wf.compare(model, books[-1:], books[:-1], threads=threads)
        report_null("Nothing planted, one file against three", list(unequal))
        rows = small(wiki_files(options.data)[0], threads)
        report_null("Nothing planted, 10 splits of 150 articles", rows)
        report_null("Nothing planted, 10 splits of the sample's books", sample(threads))
    speed(threads)


def report_null(name: str, rows: list) -> None:
    flagged = sum(row.significant for row in rows)
    p = np.array([row.p for row in rows])
    figure = (
        f"{flagged} of {len(rows):,} flagged; p < 0.05 for {np.mean(p < 0.05):.1%}, "
        f"p < 0.01 for {np.mean(p < 0.01):.2%}"
    )
    report(name, figure, "under 1% flagged", flagged < 0.01 * len(rows))


def small(path: Path, threads: int) -> list:
    """Pairs of books, each of 75 whole articles."""
    articles = lzma.decompress(path.read_bytes()).decode().split("\n\n")
    books = ["\n\n".join(articles[start : start + 75]) for start in range(0, 1500, 75)]
    pairs = (wf.from_texts(books[start : start + 2]) for start in range(0, 20, 2))
    return [row for pair in pairs for row in wf.compare(pair, *pair.books, threads=threads)]


def sample(threads: int) -> list:
    model = wf.build(wf.sample(), threads=threads)
    rows = []
    for seed in range(10):
        books = np.random.default_rng(seed).permutation(model.corpus.books).tolist()
        rows += wf.compare(model, books[::2], books[1::2], threads=threads)
    return rows


def planted(corpus: wf.Corpus, halves: tuple[list[str], list[str]], threads: int) -> None:
    """Swap pairs of words, drawn at random, in the second half."""
    counts = corpus.vocabulary.counts
    eligible = np.flatnonzero((COUNTS[0] <= counts) & (counts <= COUNTS[1]))
    chosen = np.random.default_rng(0).choice(eligible, PLANTED, replace=False)
    types = np.array(corpus.vocabulary.types, dtype=object)
    swapped = types.copy()
    swapped[chosen] = types[chosen[::-1]]
    texts = {
        book: (swapped if book in halves[1] else types)[corpus.ids[start:stop]]
        for book, (start, stop) in zip(corpus.books, corpus.spans(), strict=True)
    }
    result = wf.compare(wf.from_texts(texts, min_count=10), *halves, threads=threads)
    words = set(types[chosen])
    found = sum(row.word in words for row in result[:TOP])
    name = f"Swapped words (counts {COUNTS[0]} to {COUNTS[1]:,}) in the top {TOP}"
    report(name, f"{found} of {PLANTED}", "27 of 30", found >= 27)
    flagged = {row.word for row in result if row.significant}
    report("Flagged", f"{len(flagged & words)} swapped words and {len(flagged - words)} others")


def speed(threads: int) -> None:
    """Whole processes, each the best of two runs, so that the kernels are cached."""

    def seconds(*command: object) -> float:
        line = [sys.executable, "-m", "wordfield", *map(str, command), "--threads", str(threads)]
        start = time.perf_counter()
        subprocess.run(line, check=True, capture_output=True)
        return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as folder:
        build = min(seconds("build", "-o", Path(folder) / f"{n}.wordfield") for n in range(2))
    compare = min(seconds("compare") for _ in range(2))
    figure = f"{compare:.1f} s, {compare / build:.2f} builds of the sample ({build:.1f} s)"
    report("Shakespeare against the Bible", figure, "at most 2 builds", compare <= 2 * build)


if __name__ == "__main__":
    main()
