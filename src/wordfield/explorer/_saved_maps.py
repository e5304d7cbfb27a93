"""The map's states as a saved page holds them. `assets/data/saved-map.js` reads this."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._errors import WordfieldError
from .._progress import Progress, Report
from .._workers import thread_count
from ..corpus import Corpus, position_index
from ..markov import WEIGHTINGS, MapView
from ._map_answers import MapAnswers, evenly, points
from ._quotes import SavedQuotes, hits_at
from ._wire import Answer, Books, group_books, naturals, rounded

_MOST_WORDS = 10_000
_MOST_GROUPS_COMBINED, _MOST_GROUPS_ALONE = 3, 12
_LISTED = 6
_WALKS = 2
_SWITCH_S = 1e-4
_STEPS = 32_000  # from 0 to the furthest point: two bytes a coordinate


def switches(corpus: Corpus) -> str:
    """Whether the page can show "any" set of groups, all or "one", or has "none" to switch."""
    if not 1 < len(corpus.groups) <= _MOST_GROUPS_ALONE:
        return "none"
    return "any" if len(corpus.groups) <= _MOST_GROUPS_COMBINED else "one"


def selections(corpus: Corpus) -> list[Books]:
    """All books, and then the other sets of books that the switches lead to."""
    groups = group_books(corpus)
    fewer = {"any": range(len(groups) - 1, 0, -1), "one": range(1, 2), "none": range(0)}
    return [
        tuple(sorted(book for group in chosen for book in group))
        for size in [len(groups), *fewer[switches(corpus)]]
        for chosen in combinations(groups, size)
    ]


@contextmanager
def saved_maps(
    maps: MapAnswers, orders: list[int], quotes: SavedQuotes, progress: Report
) -> Iterator[Callable[[], Answer]]:
    """Start on every state of the map, and give the function that waits for the result."""
    corpus, held = maps.corpus, selections(maps.corpus)
    word_ids = np.arange(min(len(corpus.vocabulary), _MOST_WORDS))
    pool = ThreadPoolExecutor(thread_count(), thread_name_prefix="wordfield")
    # Each order is aligned onto the one below, so only the weightings can run side by side.
    jobs = {
        (order, weighting): pool.submit(_states, maps, held, word_ids, order, weighting)
        for order, weighting in product(orders, WEIGHTINGS)
    }
    ladders = [pool.submit(maps.ladder, books) for books in held]

    def finish() -> Answer:
        passages = _passages(corpus, len(word_ids), quotes)
        walks = [[_walks(maps, books, order, quotes) for order in orders] for books in held]
        shared: list[Answer] = []  # most states of the same books differ only in places
        following: dict[int, Answer] = {}
        states, neighbours = {}, {}
        for done, ((order, weighting), job) in enumerate(jobs.items()):
            progress(Progress("Mapping", done, len(jobs)))
            name = f"{order} {weighting}"
            states[name], neighbours[name], next_words = job.result()
            following[order] = next_words or following[order]
            for state in states[name]:
                if state["points"] not in shared:
                    shared.append(state["points"])
                state["points"] = shared.index(state["points"])
        return {
            "size": len(word_ids),
            "listed": _LISTED,
            "points": shared,
            "states": states,
            "neighbours": neighbours,
            "next": following,
            "walks": walks,
            "ladders": [job.result() for job in ladders],
            "counts": _group_counts(corpus, len(word_ids)),
            "passages": passages,
        }

    # The solvers need the interpreter thousands of times, for a moment each. While the caller runs
    # Python, each would otherwise wait 5 ms for it.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(min(interval, _SWITCH_S))
    try:
        yield finish
    finally:
        sys.setswitchinterval(interval)
        pool.shutdown(cancel_futures=True)


def _states(
    maps: MapAnswers, held: list[Books], word_ids: NDArray[np.intp], order: int, weighting: str
) -> tuple[list[Answer], Answer, Answer | None]:
    """Each selection's map, the neighbours, and with an order's first weighting the next words."""
    cache, following = maps.cache, None
    states = [_state(maps, books, order, weighting) for books in held]
    neighbours = _table(*cache.neighbour_table(word_ids, None, order, weighting, _LISTED), 0.01)
    if weighting == WEIGHTINGS[0]:
        following = _table(*cache.next_word_table(word_ids, None, order, _LISTED), 0.0001)
    return states, neighbours, following


def _state(maps: MapAnswers, books: Books, order: int, weighting: str) -> Answer:
    view = _most_frequent(maps.cache.view([maps.corpus.books[b] for b in books], order, weighting))
    return {
        "points": points(view),
        "xy": rounded(view.xy, float(np.abs(view.xy).max(initial=1e-9)) / _STEPS),
        "axes": view.axes,
        "frame": maps.frame(view, order, weighting),
    }


def _most_frequent(view: MapView) -> MapView:
    kept = view.word_ids < _MOST_WORDS
    return replace(
        view,
        word_ids=view.word_ids[kept],
        xy=view.xy[kept],
        counts=view.counts[kept],
        source=view.source[kept],
        lean=view.lean[kept],
        label_rank=view.label_rank[kept].argsort().argsort(),
    )


def _table(ids: NDArray[np.intp], values: NDArray[np.float64], step: float) -> Answer:
    """Ids are raised by one, so that 0 is no word. Values keep the digits that the page shows."""
    return {"ids": naturals(ids + 1), "values": rounded(values, step)}


def _walks(maps: MapAnswers, books: Books, order: int, quotes: SavedQuotes) -> list[Answer]:
    """A walk quotes the books, so it goes only where passages may."""
    try:
        seeds = range(1, 1 + _WALKS) if quotes.most else []
        return quotes.walks([maps.walk(books, order, seed) for seed in seeds])
    except WordfieldError:  # the books are shorter than the order
        return []


def _group_counts(corpus: Corpus, n_words: int) -> Answer:
    """Each word's count in each group, as compressed sparse rows."""
    groups = corpus.book_groups
    members = csr_array((np.ones(len(groups), np.int64), (np.arange(len(groups)), groups)))
    counts = (corpus.book_counts()[:, :n_words].T @ members).tocsr().sorted_indices()
    parts = {"starts": counts.indptr, "groups": counts.indices, "values": counts.data}
    return {name: naturals(part) for name, part in parts.items()}


def _passages(corpus: Corpus, n_words: int, quotes: SavedQuotes) -> list[list[Answer]]:
    """For each word, passages that are evenly spread over its occurrences."""
    positions, bounds = position_index(corpus).by_word
    shown = corpus.included(positions)
    positions, bounds = positions[shown], np.r_[0, shown.cumsum()][bounds[: n_words + 1]]
    counts = np.diff(bounds)
    spread = positions.take(bounds[:-1, None] + evenly(counts, quotes.most), mode="clip")
    rows = zip(spread.tolist(), counts, strict=True)
    return [quotes(hits_at(sorted(set(row)) if count else [])) for row, count in rows]
