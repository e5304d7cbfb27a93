"""What the benchmarks share: their arguments, the peer, and the form of a result."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import wordfield as wf
from wordfield._workers import thread_count

WORDFIELD = [sys.executable, "-m", "wordfield"]
_WORDS_A_LINE = 1000  # gensim drops what follows the 10,000th word of a line


def arguments(description: str | None, model: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds wiki/ and benchmarks/")
    if model:
        parser.add_argument("--model", type=Path, help="a wiki-20M model, in place of a new one")
    parser.add_argument("--threads", type=int, default=thread_count())
    return parser


def wiki_files(data: Path, count: int = 4) -> list[Path]:
    """Files of five million words each. The first four are wiki-20M."""
    return [data / "wiki" / f"wiki-{number:02}.txt.xz" for number in range(count)]


def wiki_model(options: argparse.Namespace) -> wf.Model:
    if options.model:
        return wf.load(options.model)
    corpus = wf.read(wiki_files(options.data), min_count=10, threads=options.threads)
    return wf.build(corpus, threads=options.threads)


def timed(job: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def run(command: list[Any], threads: int) -> tuple[float, int]:
    """The seconds and the peak memory, in bytes, of a new process."""
    environment = os.environ | {"WORDFIELD_THREADS": str(threads)}
    start, memory = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(list(map(str, command)), env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                memory = max(memory, process.memory_info().rss)
            time.sleep(0.005)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(log.read().decode())
    return time.perf_counter() - start, memory


def train_gensim(corpus: wf.Corpus, threads: int, dim: int = 50) -> tuple[Any, float, float]:
    """The peer's vectors from the corpus's tokens, and its training's seconds and CPU seconds."""
    from gensim.models import Word2Vec

    types = np.array(corpus.vocabulary.types, dtype=object)
    peer = Word2Vec(
        sg=1,
        vector_size=dim,
        window=5,
        negative=5,
        sample=1e-4,
        min_count=min(corpus.counts.values()),
        workers=threads,
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "tokens.txt"
        with path.open("w", encoding="utf-8") as file:
            for start, stop in corpus.spans():
                for at in range(start, stop, _WORDS_A_LINE):
                    print(*types[corpus.ids[at : min(at + _WORDS_A_LINE, stop)]], file=file)
        peer.build_vocab(corpus_file=str(path))
        start = time.process_time()
        job = {"corpus_file": str(path), "total_words": corpus.n_tokens, "epochs": 5}
        _, seconds = timed(lambda: peer.train(**job))
    return peer.wv, seconds, time.process_time() - start


def report(name: str, figure: str, target: str = "", met: bool | None = None) -> None:
    """Print one result, and beside it the target if it has one."""
    verdict = "" if met is None else f"  [{'met' if met else 'MISSED'}: {target}]"
    print(f"{name}: {figure}{verdict}", flush=True)
