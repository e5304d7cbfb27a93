"""Answers for the map view. They need only the corpus, so they do not wait for training."""

from dataclasses import asdict
from functools import lru_cache
from threading import Event

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from ..corpus import Corpus
from ..markov import MAX_ORDER, WEIGHTINGS, MapCache, MapView, Text, entropy_ladder, traced_walk_of
from ..plots import GROUP_COLOURS
from ._quotes import Quotes, hits_at
from ._wire import Answer, Books, book_names, floats, group_books, group_counts, in_books, naturals

_LISTED = 8
_PASSAGES = 6
_WALK_LENGTH = 40
_PATIENCE_S = 3
_MARGIN = 0.04
_MOST_SKIPPED = 20


class MapAnswers:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.cache = MapCache(corpus)
        self._fetched = Event()
        self._text = lru_cache(1)(lambda books: Text(corpus, corpus.spans(books)))

    def prepare(self) -> None:
        """Work out the map that the page opens with, and give the page a moment to fetch it.

        What follows is compiling, which holds the GIL and would slow the page's every request.
        """
        self.cache.view()
        self._fetched.wait(_PATIENCE_S)
        self.cache.view(order=2)  # compiles the kernels of any click

    def summary(self) -> Answer:
        corpus = self.corpus
        sizes = corpus.book_sizes.tolist()
        described = corpus.describe()
        skipped, fewest = described["skipped"], described["settings"]["min_count"]
        left_out = [f"{entry['file']}: {entry['reason']}" for entry in skipped[:_MOST_SKIPPED]]
        # When the colours run out, the last one stands for all the remaining groups.
        colours = [*GROUP_COLOURS, *GROUP_COLOURS[-1:] * len(corpus.groups)]
        groups = zip(corpus.groups, colours, group_books(corpus), strict=False)
        return {
            "books": [{"name": b, "tokens": n} for b, n in zip(corpus.books, sizes, strict=True)],
            "groups": [{"name": g, "colour": c, "books": books} for g, c, books in groups],
            "words": corpus.vocabulary.words,
            "spelling": asdict(corpus.vocabulary.tokenizer) | {"min_count": fewest},
            "orders": list(range(1, MAX_ORDER + 1)),
            "weightings": list(WEIGHTINGS),
            "colours": GROUP_COLOURS,
            "columns": [
                {"name": name, "type": kind, "missing": corpus.metadata.missing[name]}
                for name, kind in corpus.metadata.types.items()
            ],
            "leftOut": {"count": len(skipped), "reasons": left_out},
            "saved": None,
        }

    def map(self, books: Books, order: int, weighting: str) -> Answer:
        view = self.view(books, order, weighting)
        self._fetched.set()
        return points(view) | {
            "xy": floats(view.xy),
            "axes": view.axes,
            "frame": self.frame(view, order, weighting),
        }

    def view(self, books: Books, order: int, weighting: str) -> MapView:
        view = self.cache.view(self._names(books), order, weighting)
        if not len(view.word_ids):
            raise WordfieldError("These books are too short for a map. Switch on more of them.")
        return view

    def frame(self, view: MapView, order: int, weighting: str) -> NDArray[np.float64]:
        """The corners to show: around this map and that of all books, so that few points move."""
        xy = np.vstack([view.xy, self.cache.view(None, order, weighting).xy])
        if not len(xy):
            return np.zeros((2, 2))
        low, high = xy.min(axis=0), xy.max(axis=0)
        return np.array([low - _MARGIN * (high - low), high + _MARGIN * (high - low)], np.float64)

    def word(self, word: str, books: Books, order: int, weighting: str) -> Answer:
        corpus, names = self.corpus, book_names(self.corpus, books)
        word_id = corpus.vocabulary.lookup(word)
        positions = corpus.positions(word_id)
        enabled = positions[in_books(corpus, positions, books)]
        shown = enabled[np.unique(evenly(len(enabled), _PASSAGES))] if len(enabled) else enabled
        return {
            "word": corpus.vocabulary.words[word_id],
            "id": word_id,
            "counts": group_counts(corpus, enabled),
            "next": self.cache.next_words(word_id, names, order, _LISTED),
            "neighbours": self.cache.neighbours(word_id, names, order, weighting, _LISTED),
            "passages": Quotes(corpus)(hits_at(shown)),
        }

    def ladder(self, books: Books) -> list[Answer]:
        return [asdict(rung) for rung in entropy_ladder(self.corpus, self._names(books))]

    def walk(self, books: Books, order: int, seed: int) -> Answer:
        self._names(books)
        return asdict(traced_walk_of(self.corpus, self._text(books), order, _WALK_LENGTH, seed))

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
