"""Answers for the map view. They need only the corpus, so they do not wait for training."""

from dataclasses import asdict
from threading import Event, Lock

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from ..corpus import Corpus
from ..markov import MAX_ORDER, WEIGHTINGS, MapCache, MapView, entropy_ladder, traced_walk
from ..plots._style import GROUP_COLOURS
from ._wire import Answer, Books, book_names, floats, group_books, group_counts, naturals, quoted

_LISTED = 8
_PASSAGES = 6
_WALK_LENGTH = 40
_PATIENCE_S = 3
# A map is first shown as far as its stragglers, but no further from its core than the core is wide.
_STRAGGLERS, _CORE, _MARGIN = 0.0005, 0.02, 0.06


class MapAnswers:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.cache = MapCache(corpus)
        # Whoever asks for a state that is being worked out waits for it, and does not repeat it.
        self._solving = Lock()
        self._fetched = Event()

    def prepare(self) -> None:
        """Work out the map that the page opens with, and give the page a moment to fetch it.

        What follows is compiling, which holds the GIL and would slow the page's every request.
        """
        with self._solving:
            self.cache.view()
        self._fetched.wait(_PATIENCE_S)
        self.cache.next_words(0, [], 1)  # counts no book, but compiles the counting of any click

    def summary(self) -> Answer:
        corpus = self.corpus
        sizes = np.diff(corpus.book_starts).tolist()
        # When the colours run out, the last one stands for all the remaining groups.
        colours = [*GROUP_COLOURS, *GROUP_COLOURS[-1:] * len(corpus.groups)]
        groups = zip(corpus.groups, colours, group_books(corpus), strict=False)
        return {
            "books": [{"name": b, "tokens": n} for b, n in zip(corpus.books, sizes, strict=True)],
            "groups": [{"name": g, "colour": c, "books": books} for g, c, books in groups],
            "words": corpus.vocabulary.words,
            "orders": list(range(1, MAX_ORDER + 1)),
            "weightings": list(WEIGHTINGS),
            "saved": None,
        }

    def map(self, books: Books, order: int, weighting: str) -> Answer:
        view = self.view(books, order, weighting)
        self._fetched.set()
        return points(view) | {
            "xy": floats(view.xy),
            "axes": view.axes,
            "frame": self.frame(order, weighting),
        }

    def view(self, books: Books, order: int, weighting: str) -> MapView:
        with self._solving:
            view = self.cache.view(self._names(books), order, weighting)
        if not len(view.word_ids):
            raise WordfieldError("These books are too short for a map. Switch on more of them.")
        return view

    def frame(self, order: int, weighting: str) -> NDArray[np.float64]:
        """The corners to show. All books set them, so that a toggle moves only what changed."""
        xy = self.cache.view(None, order, weighting).xy
        if not len(xy):
            return np.zeros((2, 2))
        shares = [_STRAGGLERS, _CORE, 1 - _CORE, 1 - _STRAGGLERS]
        low, first, last, high = np.quantile(xy, shares, axis=0, method="nearest")
        low, high = np.maximum(low, 2 * first - last), np.minimum(high, 2 * last - first)
        return np.array([low - _MARGIN * (high - low), high + _MARGIN * (high - low)], np.float64)

    def word(self, word: str, books: Books, order: int, weighting: str) -> Answer:
        corpus, names = self.corpus, book_names(self.corpus, books)
        word_id = corpus.vocabulary.lookup(word)
        positions = corpus.positions(word_id)
        enabled = positions[np.isin(corpus.book_starts.searchsorted(positions, "right") - 1, books)]
        shown = enabled[np.unique(evenly(len(enabled), _PASSAGES))] if len(enabled) else enabled
        return {
            "word": corpus.vocabulary.words[word_id],
            "id": word_id,
            "counts": group_counts(corpus, positions, books),
            "next": self.cache.next_words(word_id, names, order, _LISTED),
            "neighbours": self.cache.neighbours(word_id, names, order, weighting, _LISTED),
            "passages": quoted(corpus.passages(shown)),
        }

    def ladder(self, books: Books) -> list[Answer]:
        return [asdict(rung) for rung in entropy_ladder(self.corpus, self._names(books))]

    def walk(self, books: Books, order: int, seed: int) -> Answer:
        return asdict(traced_walk(self.corpus, self._names(books), order, _WALK_LENGTH, seed))

    def _names(self, books: Books) -> list[str]:
        if not books:
            raise WordfieldError("Every book is off. Switch one on to see its words.")
        return book_names(self.corpus, books)


def points(view: MapView) -> Answer:
    """All that the page knows of each point but its place."""
    return {
        "ids": naturals(view.word_ids),
        "counts": naturals(view.counts),
        "source": naturals(view.source),
        "lean": naturals(np.round(255 * view.lean)),
        "rank": naturals(view.label_rank),
    }


def evenly(counts: int | NDArray[np.int64], most: int) -> NDArray[np.int64]:
    """For each count, the middles of `most` equal parts of it. Small counts give repeats."""
    return np.multiply.outer(counts, 2 * np.arange(most) + 1) // (2 * most)
