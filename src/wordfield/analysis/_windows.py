"""The words in the windows round a query's hits, and their log-likelihood."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._workers import ranges
from ..corpus import Books, Corpus
from ._occurrences import Occurrences

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from ._design import Design

Array = NDArray[Any]

_CHUNK = 1 << 20
FEWEST = 3  # times in the windows, for a word to be gained or lost
BOUND, DIFFERENT = 10.83, 6.63  # G² at p = 0.001 and 0.01


class WindowCounts(NamedTuple):
    """What the scores need, for some words. The counts of several periods add up."""

    near: Array
    others: Array  # each word's uses outside the hits
    everywhere: Array
    inside: Array  # all the tokens in the windows
    total: Array  # all the tokens outside the hits
    hits: Array

    def signed(self) -> Array:
        """G², below 0 for a word that shuns the windows."""
        return _signed(self.near, self.inside, self.others, self.total)

    def bound(self) -> Array:
        """Which words are collocates beyond doubt."""
        return (self.near >= FEWEST) & (self.signed() >= BOUND)

    def above(self, other: "WindowCounts") -> Array:
        """Which words fill more of these windows than of the other's."""
        both = self.near + other.near, self.inside + other.inside
        return _signed(self.near, self.inside, *both) >= DIFFERENT


class Windows:
    """The tokens round the hits, and the `words` among them, which are no stop words."""

    def __init__(self, found: Occurrences, window: int, books: Books) -> None:
        corpus = self.corpus = found.corpus
        self.positions, self._documents = found.positions, corpus.spans(corpus.select(books))
        first, last = self._documents[self._document(found.positions)].T
        self.wide, self.own = (_spans(found, width, first, last) for width in (window, 0))
        near = _count(corpus, self.wide) - _count(corpus, self.own)
        types, stopped = corpus.vocabulary.types, corpus.vocabulary.stop_words
        self.words = np.array([w for w in np.flatnonzero(near) if types[w] not in stopped], int)
        self.names = [types[word] for word in self.words]

    def _document(self, positions: Array) -> Array:
        return self._documents[:, 0].searchsorted(positions, "right") - 1

    def count(self, design: "Design | None" = None, group: int = 0) -> WindowCounts:
        """In all the books, or in one group of a design."""
        chosen, text = np.ones(len(self.positions), bool), self._documents
        if design is not None:
            chosen = design.group_of(self.positions) == group
            text = text[design.group_of(text[:, 0]) == group]
        spans = self.wide[chosen], self.own[chosen], text
        wide, own, everywhere = (_count(self.corpus, each) for each in spans)
        parts = wide - own, everywhere - own, everywhere
        totals = parts[0].sum(), parts[1].sum(), chosen.sum()
        return WindowCounts._make([*(part[self.words] for part in parts), *totals])

    def by_cell(self, design: "Design") -> "csr_array":
        """(cells, all types): the tokens in the windows of each cell's hits."""
        from scipy.sparse import csr_array

        cell, ids = design.cell_of(self.positions), self.corpus.ids
        shape = len(design.tokens), len(self.corpus.vocabulary.types)
        total = csr_array(shape, dtype=np.int64)
        for sign, spans in ((1, self.wide), (-1, self.own)):
            for span, places in _tokens(spans[cell >= 0]):
                pairs = cell[cell >= 0][span], ids[places]
                total += csr_array((np.full(len(span), sign), pairs), shape)
        return total


def pooled(counts: list[WindowCounts]) -> WindowCounts:
    return WindowCounts._make(map(sum, zip(*counts, strict=True)))


def log_likelihood(observed: Array, inside: Any, frequency: Array, total: Any) -> Array:
    """Dunning's G² = 2 Σ O ln(O / E), over the four cells of (word, others) by (inside, not)."""
    cells = np.array(
        [
            [observed, inside - observed],
            [frequency - observed, total - inside - frequency + observed],
        ],
        float,
    )
    expected = cells.sum(axis=1, keepdims=True) * cells.sum(axis=0) / max(total, 1)
    ratio = np.divide(cells, expected, out=np.ones_like(cells), where=cells > 0)
    return np.maximum(2 * (cells * np.log(ratio)).sum(axis=(0, 1)), 0)


def _signed(observed: Array, inside: Any, frequency: Array, total: Any) -> Array:
    surplus = observed - frequency * (inside / max(total, 1))
    return np.copysign(log_likelihood(observed, inside, frequency, total), surplus)


def _spans(found: Occurrences, window: int, first: Array, last: Array) -> Array:
    """The hits with `window` tokens on each side, cut so that no token is in two spans."""
    stops = np.maximum.accumulate(np.minimum(found.positions + found.lengths + window, last))
    starts = np.maximum(found.positions - window, first)
    starts[1:] = np.maximum(starts[1:], stops[:-1])
    return np.column_stack([starts, stops])


def _tokens(spans: Array) -> Iterator[tuple[Array, Array]]:
    """A chunk at a time: the span and the position of each token in these spans."""
    ends = np.cumsum(spans[:, 1] - spans[:, 0])
    for start, stop in ranges(int(ends.max(initial=0)), _CHUNK):
        numbers = np.arange(start, stop)
        span = ends.searchsorted(numbers, "right")
        yield span, numbers + (spans[:, 1] - ends)[span]


def _count(corpus: Corpus, spans: Array) -> Array:
    """How often each type occurs in these spans, which do not overlap."""
    counts = corpus.vocabulary.type_counts
    if np.diff(spans).sum() == len(corpus.ids):
        return counts
    parts = (np.bincount(corpus.ids[at], minlength=len(counts)) for _, at in _tokens(spans))
    return sum(parts, np.zeros_like(counts))
