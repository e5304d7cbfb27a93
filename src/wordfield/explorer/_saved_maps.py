"""The map's states as a saved page holds them. `assets/data/saved-map.js` reads this."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from .._errors import WordfieldError
from .._progress import Progress, Report
from ..corpus import Corpus
from ..markov import WEIGHTINGS, MapView
from ._map_answers import MapAnswers, evenly, points
from ._wire import Answer, Books, group_books, naturals, quoted, rounded

_MOST_WORDS = 10_000
_MOST_GROUPS_COMBINED, _MOST_GROUPS_ALONE = 3, 12
_LISTED = 6
_WALKS = 2
_PASSAGE_WIDTH = 9
_STEPS = 32_000  # from 0 to the furthest point: two bytes a coordinate


def selections(corpus: Corpus) -> list[Books]:
    """All books; then every combination of a few groups, or each of several groups alone."""
    groups = group_books(corpus)
    sizes = {len(groups)}
    if len(groups) <= _MOST_GROUPS_ALONE:
        sizes |= set(range(1, len(groups))) if len(groups) <= _MOST_GROUPS_COMBINED else {1}
    return [
        tuple(sorted(book for group in chosen for book in group))
        for size in sorted(sizes, reverse=True)
        for chosen in combinations(groups, size)
    ]


def saved_maps(maps: MapAnswers, orders: list[int], passages: int, progress: Report) -> Answer:
    """Every state of the map, for the most frequent words."""
    corpus, held = maps.corpus, selections(maps.corpus)
    word_ids = np.arange(min(len(corpus.vocabulary), _MOST_WORDS))
    shared: list[Answer] = []
    states, neighbours, following, walks = {}, {}, {}, {}
    for done, (order, weighting) in enumerate(product(orders, WEIGHTINGS)):
        progress(Progress("Mapping", done, len(orders) * len(WEIGHTINGS)))
        state = f"{order} {weighting}"
        states[state] = [_state(maps, books, order, weighting, shared) for books in held]
        table = maps.cache.neighbour_table(word_ids, None, order, weighting, _LISTED)
        neighbours[state] = _table(*table, step=0.01)
        if order not in following:
            table = maps.cache.next_word_table(word_ids, None, order, _LISTED)
            following[order] = _table(*table, step=0.001)
            # A walk quotes the books, so it goes only where passages may.
            walks[order] = [_walks(maps, books, order) if passages else [] for books in held]
    return {
        "size": len(word_ids),
        "listed": _LISTED,
        "points": shared,
        "states": states,
        "neighbours": neighbours,
        "next": following,
        "walks": walks,
        "ladders": [maps.ladder(books) for books in held],
        "counts": _group_counts(corpus, len(word_ids)),
        "passages": _passages(corpus, len(word_ids), passages),
    }


def _state(
    maps: MapAnswers, books: Books, order: int, weighting: str, shared: list[Answer]
) -> Answer:
    """Most states of the same books differ only in places, and share an entry of `shared`."""
    view = _most_frequent(maps.cache.view([maps.corpus.books[b] for b in books], order, weighting))
    if (described := points(view)) not in shared:
        shared.append(described)
    return {
        "points": shared.index(described),
        "xy": rounded(view.xy, float(np.abs(view.xy).max(initial=1e-9)) / _STEPS),
        "axes": view.axes,
        "frame": maps.frame(order, weighting),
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


def _walks(maps: MapAnswers, books: Books, order: int) -> list[Answer]:
    try:
        return [maps.walk(books, order, seed + 1) for seed in range(_WALKS)]
    except WordfieldError:  # the books are shorter than the order
        return []


def _group_counts(corpus: Corpus, n_words: int) -> Answer:
    """Each word's count in each group, as compressed sparse rows."""
    by_book = corpus.book_counts()[:, :n_words]
    rows = [csr_array(by_book[books].sum(axis=0)[None]) for books in group_books(corpus)]
    counts = vstack(rows).T.tocsr()
    parts = {"starts": counts.indptr, "groups": counts.indices, "values": counts.data}
    return {name: naturals(part) for name, part in parts.items()}


def _passages(corpus: Corpus, n_words: int, most: int) -> list[list[Answer]]:
    """For each word, at most `most` passages, evenly spread over its occurrences."""
    positions, bounds = corpus._index.by_word
    spread = positions[bounds[:n_words, None] + evenly(corpus.vocabulary.counts[:n_words], most)]
    chosen = [sorted(set(row)) for row in spread.tolist()]
    found = iter(quoted(corpus.passages([p for row in chosen for p in row], _PASSAGE_WIDTH)))
    return [[next(found) for _ in row] for row in chosen]
