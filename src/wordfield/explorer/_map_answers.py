"""Answers for the map view. They need only the corpus, so they do not wait for training."""

from dataclasses import asdict
from functools import lru_cache
from threading import Event

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from ..corpus import Corpus
from ..markov import MAX_ORDER, WEIGHTINGS, MapCache, MapView, Text, entropy_ladder, traced_walk
from ..plots import GROUP_COLOURS
from ._study import Quotes
from ._wire import Answer, BookNames, by_group, floats, naturals

_LISTED, _PASSAGES, _WALK_LENGTH = 8, 6, 40
_WAIT_S = 3
_MARGIN = 0.04
_MOST_SKIPPED = 20


class Maps:
    """The texts under one grouping, with the maps that have been made of them."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.cache, self.fetched = corpus, MapCache(corpus), Event()
        self.text = lru_cache(1)(lambda books: Text(corpus, books))

    def prepare(self) -> None:
        """Work out the map that the page opens with, and give the page a moment to fetch it.

        What follows is compiling, which holds the GIL and would slow the page's every request.
        """
        self.cache.view()
        self.fetched.wait(_WAIT_S)
        self.cache.view(self.corpus.books[:1], order=2)  # compiles the kernels of any click

    def frame(self, xy: NDArray[np.float32], order: int, weighting: str) -> NDArray[np.float64]:
        """The corners to show: around this map and that of all books, so that few points move."""
        xy = np.vstack([xy, self.cache.view(None, order, weighting).xy])
        if not len(xy):
            return np.zeros((2, 2))
        low, high = xy.min(axis=0), xy.max(axis=0)
        return np.array([low - _MARGIN * (high - low), high + _MARGIN * (high - low)], np.float64)


def summary(corpus: Corpus) -> Answer:
    described, sizes = corpus.describe(), corpus.book_sizes.tolist()
    skipped, fewest = described["skipped"], described["settings"]["min_count"]
    left_out = [f"{entry['file']}: {entry['reason']}" for entry in skipped[:_MOST_SKIPPED]]
    # When the colours run out, the last one stands for all the remaining groups.
    colours = [*GROUP_COLOURS, *GROUP_COLOURS[-1:] * len(corpus.groups)]
    return {
        "books": [{"name": b, "tokens": n} for b, n in zip(corpus.books, sizes, strict=True)],
        "groups": [
            {"name": name, "colour": colour, "books": corpus.select(books)}
            for (name, books), colour in zip(corpus.groups.items(), colours, strict=False)
        ],
        "words": corpus.vocabulary.words,
        "spelling": asdict(corpus.vocabulary.tokenizer) | {"min_count": fewest},
        "orders": list(range(1, MAX_ORDER + 1)),
        "weightings": WEIGHTINGS,
        "colours": GROUP_COLOURS,
        "columns": [
            {"name": name, "type": kind, "missing": corpus.metadata.missing[name]}
            for name, kind in corpus.metadata.types.items()
        ],
        "leftOut": {"count": len(skipped), "reasons": left_out},
        "saved": None,
    }


def word_map(maps: Maps, books: BookNames, order: int, weighting: str) -> Answer:
    view = maps.cache.view(_some(books), order, weighting)
    if not len(view.word_ids):
        raise WordfieldError("These books are too short for a map. Switch on more of them.")
    maps.fetched.set()
    frame = maps.frame(view.xy, order, weighting)
    return points(view) | {"xy": floats(view.xy), "axes": view.axes, "frame": frame}


def points(view: MapView, count: int | None = None) -> Answer:
    """All that the page knows of the first points, but their places."""
    return {
        "ids": naturals(view.word_ids[:count]),
        "counts": naturals(view.counts[:count]),
        "source": naturals(view.source[:count]),
        "lean": naturals(np.round(255 * view.lean[:count])),
        "rank": naturals(view.label_rank[:count].argsort().argsort()),
    }


def word_card(maps: Maps, word: str, books: BookNames, order: int, weighting: str) -> Answer:
    corpus = maps.corpus
    word_id = corpus.vocabulary.lookup(word)
    uses = corpus.positions(word_id)
    uses = uses[np.isin(corpus.books_of(uses), corpus.select(books))]
    return {
        "word": corpus.vocabulary.words[word_id],
        "id": word_id,
        "counts": by_group(np.bincount(corpus.book_groups[corpus.books_of(uses)])),
        "next": maps.cache.next_words(word_id, books, order, _LISTED),
        "neighbours": maps.cache.neighbours(word_id, books, order, weighting, _LISTED),
        "passages": Quotes(corpus).spread(uses, _PASSAGES),
    }


def ladder(maps: Maps, books: BookNames) -> list[Answer]:
    return [asdict(rung) for rung in entropy_ladder(maps.corpus, _some(books))]


def walk(maps: Maps, books: BookNames, order: int, seed: int) -> Answer:
    return asdict(traced_walk(maps.text(_some(books)), order, _WALK_LENGTH, seed))


def _some(books: BookNames) -> BookNames:
    if not books:
        raise WordfieldError("Every book is off. Switch one on to see its words.")
    return books
