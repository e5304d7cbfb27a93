"""How fast the map answers, against one plain `svds` on the same matrix, on the sample books.

Every time includes counting, the SVDs of any states that the new one is aligned through, the
alignment and the labels. The peer's time is that of the SVD alone.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from _common import report
from scipy.linalg import orthogonal_procrustes
from scipy.sparse.linalg import svds

import wordfield as wf
from wordfield.markov import WEIGHTINGS, MapCache, Text, entropy_ladder, traced_walk, weighted

ORDERS = (1, 2, 8)
CHECKED_ORDER = 3


def seconds(job: Callable[[], object], clock: Callable[[], float]) -> float:
    start = clock()
    job()
    return clock() - start


def clicks(
    corpus: wf.Corpus, order: int, weighting: str
) -> dict[str, tuple[list[tuple], list[str] | None]]:
    """For each kind of click, the states seen before it and the books that it leaves enabled."""
    most = [book for book in corpus.books if book != "Hamlet"]
    other = WEIGHTINGS[WEIGHTINGS.index(weighting) - 1]
    kinds = {
        "one book off": ([(None, order, weighting)], most),
        "one group off": ([(None, order, weighting)], ["Bible"]),
        "weighting switched": ([(None, order, other)], None),
        "nothing cached": ([], None),
    }
    if order > 1:
        kinds["order up"] = ([(None, order - 1, weighting)], None)
        kinds["order up, one book off"] = ([(most, order - 1, weighting)], most)
    return kinds


def measure(corpus: wf.Corpus, order: int, weighting: str, clock: Callable[[], float]) -> None:
    peers: dict[str, float] = {}
    for kind, (seen, books) in clicks(corpus, order, weighting).items():
        if str(books) not in peers:
            matrix = weighted(wf.Markov(corpus, order, books).counts, weighting)
            peers[str(books)] = seconds(partial(svds, matrix, 32, rng=0), clock)
        cache = MapCache(corpus)
        for state in seen:
            cache.view(*state)
        ours, peer = seconds(partial(cache.view, books, order, weighting), clock), peers[str(books)]
        figure = f"{ours:.3f} s, {ours / peer:.2f} of svds ({peer:.3f} s)"
        report(f"{weighting}, order {order}, {kind}", figure, "at most 1", ours <= peer)


def precision(corpus: wf.Corpus, weighting: str) -> float:
    """How far the quick picture at one order is from the one that exact SVDs give."""
    exact = np.zeros((len(corpus.vocabulary), 31))
    for order in range(1, CHECKED_ORDER + 1):
        chain, points = wf.Markov(corpus, order), np.zeros_like(exact)
        rows = [corpus.vocabulary.index[word] for word in chain.words]
        points[rows] = chain.embed(32, weighting)[:, 1:]
        exact = points @ orthogonal_procrustes(points, exact)[0] if order > 1 else points
    view = MapCache(corpus).view(None, CHECKED_ORDER, weighting)
    return np.linalg.norm(view.xy - exact[view.word_ids, :2]) / np.linalg.norm(view.xy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not needed: the sample is bundled")
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, on a busy machine")
    clock = time.process_time if parser.parse_args().cpu else time.perf_counter
    corpus = wf.sample()
    cache = MapCache(corpus)
    cache.view()  # loads the compiled kernels
    for weighting in WEIGHTINGS:
        for order in ORDERS:
            measure(corpus, order, weighting, clock)
        report(f"{weighting}, error against exact SVDs", f"{precision(corpus, weighting):.2%}")
    report("a state seen before", f"{seconds(cache.view, clock) * 1e3:.2f} ms")
    report("entropy ladder", f"{seconds(partial(entropy_ladder, corpus), clock):.3f} s")
    report("walk of 50 words", f"{seconds(lambda: traced_walk(Text(corpus)), clock):.3f} s")


if __name__ == "__main__":
    main()
