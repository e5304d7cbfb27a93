"""Reading against another checkout, the cost of metadata as it grows, and of regrouping.

Times are CPU seconds. The two checkouts read in turn, so that both meet the same load.
"""

import lzma
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from _common import arguments, report, wiki_files

import wordfield as wf

_TURNS = 7
_READER = """
import sys, time, warnings, wordfield as wf
warnings.simplefilter("ignore")
for line in sys.stdin:
    start = time.process_time()
    wf.read(line.strip(), threads=1) if line.strip() else wf.sample(threads=1)
    print(time.process_time() - start, flush=True)
"""


def cpu(job: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return job(), time.process_time() - start


def plain_text(data: Path, other: Path, folder: Path) -> None:
    with lzma.open(wiki_files(data)[0]) as packed:
        (folder / "wiki.txt").write_bytes(b"".join(packed.readlines(15_000_000)))
    russian = (data / "texts" / "ru-palata-6.utf8.txt").read_bytes()
    (folder / "russian.txt").write_bytes(russian * 60)
    texts = {"the sample": "", "Wikipedia": folder / "wiki.txt", "Russian": folder / "russian.txt"}
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command, theirs = (
        [sys.executable, "-c", _READER],
        os.environ | {"PYTHONPATH": str(other / "src")},
    )

    def seconds(reader: Any, path: object) -> float:
        print(path, file=reader.stdin, flush=True)
        return float(reader.stdout.readline())

    with (
        subprocess.Popen(command, **pipes) as a,
        subprocess.Popen(command, env=theirs, **pipes) as b,
    ):
        for name, path in texts.items():
            turns = [(seconds(a, path), seconds(b, path)) for _ in range(_TURNS + 1)][1:]
            ratio = median(ours / peer for ours, peer in turns)
            figure = f"{median(ours for ours, _ in turns):.2f} s, {ratio:.2f} of the other's"
            report(f"Read {name}", figure, "at most 1.1", ratio <= 1.1)


def rows_and_groups(folder: Path) -> None:
    """Four times the rows and the groups should cost about four times as much."""
    costs = []
    for rows in (10_000, 40_000):
        words = np.random.default_rng(0).integers(5000, size=(rows, 10))
        lines = (
            f"a{k // 2},{1800 + k % 200},w{' w'.join(map(str, w))}" for k, w in enumerate(words)
        )
        (path := folder / f"{rows}.csv").write_text("\n".join(["author,year,text", *lines]))

        def job(path: Path = path) -> None:
            corpus = wf.read(path, group_by="author")
            wf.corpus.report(corpus.regrouped(["author", "year"], "year >= 1810", 10))

        seconds = min(cpu(job)[1] for _ in range(2))
        tracemalloc.start()
        job()
        costs.append((seconds, tracemalloc.get_traced_memory()[1] / 1e6))
        tracemalloc.stop()
    for name, unit, (few, many) in zip(
        ("Time", "Memory"), ("s", "MB"), zip(*costs, strict=True), strict=True
    ):
        figure = f"{many:.1f} {unit}, {many / few:.1f} times that of a quarter as many"
        report(f"{name} for 40,000 rows in 20,000 groups", figure, "at most 5", many <= 5 * few)


def regrouping(data: Path, threads: int) -> None:
    model, build = cpu(lambda: wf.build(wf.read(data / "sotu.csv.xz"), threads=threads))
    _, seconds = cpu(lambda: model.regroup(["party", "year"], "year >= 1900", 20).corpus.counts)
    figure = f"{seconds:.3f} s, {seconds / build:.4f} of the build's {build:.1f} s"
    report("Regroup and filter the addresses", figure, "at most 0.05", seconds <= build / 20)


if __name__ == "__main__":
    parser = arguments(__doc__, model=False)
    parser.add_argument("--against", type=Path, help="another checkout, to compare reading with")
    parser.add_argument("--only", choices=["text", "rows", "regroup"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.against and options.only in (None, "text"):
            plain_text(options.data, options.against, Path(scratch))
        if options.only in (None, "rows"):
            rows_and_groups(Path(scratch))
    if options.only in (None, "regroup"):
        regrouping(options.data, options.threads)
