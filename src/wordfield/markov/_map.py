"""The map for any books, order and weighting, aligned so that only real shifts move."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from threading import RLock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._query import best
from .._workers import one_thread, ranges
from ..corpus import Books, Corpus
from ._chain import WEIGHTINGS, check_weighting, order_counts, weighted
from ._svd import WIDTH, Block, signs, truncated_svd
from ._text import Text, check_order

WordIds = NDArray[np.intp]
TopEntries = tuple[WordIds, NDArray[np.float64]]  # -1 for no word; and their values
Ends = tuple[list[str], list[str]]
_Enabled = tuple[int, ...]

_ROWS_REMEMBERED = 1_000_000  # over all states: about 300 MB
_TOKENS_REMEMBERED = 20_000_000  # over all matrices of counts: about 200 MB
_TOLERANCE = 0.02  # of the SVD: enough for a picture
_ROWS_AT_ONCE = 64
_WORDS_AN_END = 4
_WEAKEST_LOADING = 0.15  # of the strongest on its axis


@dataclass(frozen=True, eq=False)
class MapView:
    """The words that are on the map in one state, most frequent in the corpus first."""

    word_ids: WordIds
    xy: Block  # components 2 and 3, after alignment
    counts: NDArray[np.int64]  # in the enabled books
    groups: NDArray[np.intp]  # those that have an enabled book
    source: NDArray[np.intp]  # the group that uses each word at the highest rate
    lean: NDArray[np.float64]  # (1 - the next group's rate over that)^2: the saturation of its hue
    label_rank: NDArray[np.intp]  # 0 for the highest tf-idf, which is the first word to label
    axes: tuple[Ends, Ends]  # for x and y, the next words of the lowest and the highest loadings


class _Solution(NamedTuple):
    view: MapView
    basis: Block  # V, as the SVD gave it
    points: Block  # U Sigma without component 1, aligned; zero for a word that is absent


class MapCache:
    """Every map of one corpus. Threads may share it.

    Some books are aligned onto all books at the same order, and all books onto the order below.
    A picture thus depends on its state alone, and not on the states that were asked for before.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._words, self._text = corpus, corpus.vocabulary.words, Text(corpus)
        self._all: _Enabled = tuple(corpus.select(None))
        matrices = max(4, min(16, _TOKENS_REMEMBERED // corpus.n_tokens))
        self._counts = lru_cache(matrices)(self._count)
        self._solved = lru_cache(max(32, _ROWS_REMEMBERED // len(self._words)))(self._solve)
        self._solving = {weighting: RLock() for weighting in WEIGHTINGS}

    def view(self, books: Books = None, order: int = 1, weighting: str = "probability") -> MapView:
        """The map of one state. With no book enabled it has no words."""
        return self._solution(books, order, weighting).view

    def next_words(
        self, word_id: int, books: Books, order: int, topn: int = 10
    ) -> list[tuple[str, float]]:
        """The likeliest next words, each with its share of all that follow; none if absent."""
        return self._named(self.next_word_table(np.array([word_id]), books, order, topn))

    def neighbours(
        self, word_id: int, books: Books, order: int, weighting: str, topn: int = 10
    ) -> list[tuple[str, float]]:
        """The nearest words, by cosine in all components but the first; none if it is absent."""
        return self._named(self.neighbour_table(np.array([word_id]), books, order, weighting, topn))

    def next_word_table(self, words: WordIds, books: Books, order: int, topn: int) -> TopEntries:
        """`next_words` for many words, as two arrays of (words, topn)."""
        corpus, enabled = self._corpus, self._corpus.select(books)
        check_order(order, lowest=1)
        counts = self._counts(tuple(enabled), order)
        ids, observed = _largest(lambda rows: counts[rows].toarray(), words, topn, nothing=0)
        # Words too rare for the map have no column, and still take their share. So each use has
        # `order` followers, less those that would lie past the end of its document.
        totals = order * corpus.book_counts()[enabled].sum(axis=0)
        starts, stops = corpus.spans(enabled).T
        for back in range(1, order + 1):
            last = corpus.ids[stops[stops - starts >= back] - back]
            np.subtract.at(totals, last[last < len(totals)], order + 1 - back)
        return ids, observed / np.maximum(totals[words], 1)[:, None]

    def neighbour_table(
        self, words: WordIds, books: Books, order: int, weighting: str, topn: int
    ) -> TopEntries:
        """`neighbours` for many words, as two arrays of (words, topn)."""
        points = self._solution(books, order, weighting).points
        lengths = np.linalg.norm(points, axis=1)
        units, absent = points.T / np.where(lengths, lengths, 1), np.flatnonzero(lengths == 0)

        def cosines(rows: WordIds) -> Block:
            table = units[:, rows].T @ units
            table[:, absent] = table[lengths[rows] == 0] = table[range(len(rows)), rows] = -np.inf
            return table

        with one_thread():
            ids, values = _largest(cosines, words, topn, nothing=-np.inf)
        return ids, np.minimum(values, 1)

    def _named(self, table: TopEntries) -> list[tuple[str, float]]:
        pairs = zip(table[0][0].tolist(), table[1][0].tolist(), strict=True)
        return [(self._words[word], value) for word, value in pairs if word >= 0]

    def _count(self, books: _Enabled, order: int) -> csr_array:
        corpus, off = self._corpus, sorted(set(self._all) - set(books))
        if not off:  # The first map waits for no kernel, and each order adds one distance.
            farthest = self._text.pair_counts(order)
            return self._counts(books, order - 1) + farthest if order > 1 else farthest
        if 2 * corpus.book_sizes[off].sum() < corpus.book_sizes.sum():
            return self._counts(self._all, order) - order_counts(corpus, off, order)
        return order_counts(corpus, books, order)

    def _solution(self, books: Books, order: int, weighting: str) -> _Solution:
        """Whoever asks for a state that is being worked out waits, and does not repeat it."""
        check_order(order, lowest=1)
        check_weighting(weighting)
        with self._solving[weighting]:
            return self._solved(tuple(self._corpus.select(books)), order, weighting)

    def _solve(self, books: _Enabled, order: int, weighting: str) -> _Solution:
        below = order - 1 if books == self._all else order
        reference = self._solution(None, below, weighting) if below else None
        matrix = weighted(self._counts(books, order), weighting, np.float32)
        with one_thread():
            if reference is None:
                basis = truncated_svd(matrix, WIDTH, _TOLERANCE)[1]
                points = (matrix @ basis)[:, 1:]
                rotation = np.diag(signs(points))
            else:
                from ._products import gram, multiply

                guess = reference.basis
                basis = truncated_svd(matrix, WIDTH, _TOLERANCE, guess=guess, gram=gram)[1]
                points = multiply(matrix, basis)[:, 1:]
                # Orthogonal Procrustes. A word that either state lacks is zero, and takes no part.
                left, _, right = np.linalg.svd(points.T @ reference.points)
                rotation = left @ right
            points, loadings = points @ rotation, basis[:, 1:] @ rotation[:, :2]
        present = np.flatnonzero(np.diff(matrix.indptr))
        return _Solution(self._view(list(books), present, points, loadings), basis, points)

    def _view(self, books: list[int], words: WordIds, points: Block, loadings: Block) -> MapView:
        corpus = self._corpus
        counts, groups = corpus.book_counts()[books][:, words], corpus.book_groups[books]
        source, lean = _highest_rates(counts, groups, corpus.book_sizes[books])
        totals, books_with = counts.sum(axis=0), np.bincount(counts.indices)
        tf_idf = totals * np.log((len(books) + 1) / books_with)
        ranks = np.argsort(-tf_idf, kind="stable").argsort()
        x, y = ((self._strongest(-axis), self._strongest(axis)) for axis in loadings.T)
        xy = points[words, :2]
        return MapView(words, xy, totals, np.unique(groups), source, lean, ranks, (x, y))

    def _strongest(self, loadings: Block) -> list[str]:
        weakest = _WEAKEST_LOADING * np.abs(loadings).max()
        return [self._words[w] for w in best(loadings, _WORDS_AN_END) if loadings[w] > weakest]


def _highest_rates(
    counts: csr_array, groups: NDArray[np.intp], sizes: NDArray[np.int64]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """For each word, the group with its highest rate, and (1 - the runner-up's over that)^2.

    `counts` is (books, words), and the books have these `groups` and `sizes`. Rates, unlike
    counts, do not favour the larger group.
    """
    if not counts.nnz:
        return np.zeros(0, np.intp), np.zeros(0)
    per_token = 1 / np.maximum(np.bincount(groups, sizes)[groups], 1)
    rates = (csr_array((per_token, (groups, np.arange(len(groups))))) @ counts).tocsc()
    firsts = rates.indptr[:-1]
    top = np.maximum.reduceat(rates.data, firsts)
    highest = np.flatnonzero(rates.data == top.repeat(np.diff(rates.indptr)))
    winners = highest[highest.searchsorted(firsts)]
    rates.data[winners] = 0
    runner_up = np.maximum.reduceat(rates.data, firsts)
    return rates.indices[winners].astype(np.intp), (1 - runner_up / top) ** 2


def _largest(
    rows_of: Callable[[WordIds], NDArray[Any]], words: WordIds, topn: int, nothing: float
) -> TopEntries:
    """Each word's largest entries, and of equal ones the first. An entry of `nothing` is none."""
    columns, values = np.empty((len(words), topn), np.intp), np.empty((len(words), topn))
    for start, stop in ranges(len(words), _ROWS_AT_ONCE):
        table, rows = rows_of(words[start:stop]), np.arange(stop - start)
        for rank in range(topn):
            columns[start:stop, rank] = found = table.argmax(axis=1)
            values[start:stop, rank] = table[rows, found]
            table[rows, found] = nothing
    return np.where(values == nothing, -1, columns), np.where(values == nothing, 0, values)
